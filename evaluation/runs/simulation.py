"""A simulation is a run that writes its own corpus as it goes: what its users meant to say."""

from collections.abc import Callable
from functools import lru_cache
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction
from msgspec.structs import replace

from dialogue_engine.corpora.corpus import Corpus as ReadCorpus
from dialogue_engine.errors import InputError
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.schema import settable
from dialogue_engine.users.borrowing import Wordings
from dialogue_engine.users.served import PERSONAS
from dialogue_engine.users.session import TRIAL, Users, converse, task_key
from dialogue_engine.users.synthetic import CREDIT
from evaluation.catalog.models import MADE_HERE, SIMULATED, Corpus, LanguageModel, Pack, Pin
from evaluation.catalog.services import add_corpus, dialogue_row, summarise
from evaluation.conversations.models import Conversation
from evaluation.metrics.outcomes import MOST_TRIALS
from evaluation.runs.models import Chunk, Run, Setup
from evaluation.runs.storage import Stored

MAX_DIALOGUES = 100_000

_CHUNK_DIALOGUES = 64
# A stopped run keeps its finished chunks, so a small one has several too.
_LEAST_CHUNKS, _LEAST_DIALOGUES = 4, 16
# For the progress bar, until the real number is known.
_USUAL_TURNS = 11


def usual_wording(pack: Pack) -> Corpus | None:
    """Return the corpus of real dialogues with the most dev turns on the pack's slots, if any."""
    real = Corpus.objects.exclude(layout__in=MADE_HERE).order_by("pk")
    fitting = [c for c in real if "dev" in c.splits and set(settable(c.schema)) & set(pack.slots)]
    return max(fitting, key=_worth, default=None)


def _worth(corpus: Corpus) -> tuple[int, int]:
    labels = corpus.splits["dev"].labels
    return labels["user acts"], labels["states"]


@lru_cache(maxsize=2)
def _wordings(corpus: Corpus, pin: Pin, pack: Pack) -> Wordings:
    seen = {mark for checkpoint in pin.checkpoints() for mark in checkpoint.trained_on()}
    rows = corpus.dialogues.filter(split="dev").order_by("key").values_list("fingerprint", "record")
    return Wordings((record for mark, record in rows if mark not in seen), pack.load())


def check_simulation(run: Run) -> None:
    assert run.system and run.pack
    run.system.check_serves_pack(run.pack)
    Run.objects.check_room()
    setup = run.setup or Setup()
    if run.wording:
        run.wording.check_split("dev")
    if setup.user:
        LanguageModel.named(setup.user)
    if setup.persona and not (setup.user and setup.persona in PERSONAS):
        raise InputError(f"users that a model plays can have a persona: {', '.join(PERSONAS)}")
    if setup.trials > MOST_TRIALS or run.dialogues * setup.trials > MAX_DIALOGUES:
        raise InputError(
            f"a simulation has at most {MOST_TRIALS} trials, and {MAX_DIALOGUES:,} dialogues in all"
        )


def with_opening(setup: Setup, number: int | None, turns: int | None, pack: Pack) -> Setup | None:
    """Return a set-up that starts after some turns of a stored conversation, or after all."""
    if number is None and turns:
        raise InputError("name the conversation whose turns are to be kept")
    if number is None:
        return None if setup == Setup() else setup
    stored = Conversation.objects.filter(pk=number, in_study=False).first()
    if stored is None:
        raise InputError(f"there is no conversation {number}")
    if stored.pack_id != pack.pk:
        raise InputError(f"the conversation {number} was not held on the pack {pack}")
    records = stored.turns.done().records()
    if not 0 < (turns or len(records)) <= len(records):
        raise InputError(f"the conversation {number} has {len(records)} turns")
    return replace(setup, opening=records[:turns], source=str(number))


@transaction.atomic
def plan_simulation(run: Run, user: User | None = None) -> Run:
    assert run.system and run.pack
    check_simulation(run)
    setup = run.setup or Setup()
    run.dialogues *= setup.trials
    run.wording = None if setup.user else run.wording
    empty = ReadCorpus(SIMULATED, "other", run.pack.load(run.created).schema, [], CREDIT)
    run.corpus = add_corpus(uuid4().hex, empty, run.pack)
    run.name, run.pin, run.created_by = run.system.name, run.system.pin(), user
    run.seed, run.turns = run.seed or 0, _USUAL_TURNS * run.dialogues
    run.save()
    run.corpus.name = f"simulation-{run.pk}"
    run.corpus.save(update_fields=["name"])
    numbers = list(range(1, run.dialogues + 1))
    size = min(_CHUNK_DIALOGUES, max(run.dialogues // _LEAST_CHUNKS, _LEAST_DIALOGUES))
    Chunk.objects.bulk_create(
        Chunk(run=run, dialogue_ids=numbers[start : start + size])
        for start in range(0, len(numbers), size)
    )
    return run


def simulate(chunk: Chunk, pipeline: Pipeline, after_step: Callable[[int], bool]) -> list[Stored]:
    """Return a chunk's dialogues, which are not yet saved. There are none if it was stopped."""
    run = chunk.run
    setup = run.setup or Setup()
    wordings = _wordings(run.wording, run.pin, run.pack) if run.wording else None
    model = LanguageModel.named(setup.user).served(stores_replies=True) if setup.user else None
    users = Users(wordings=wordings, model=model, persona=setup.persona, opening=setup.opening)
    keys = [key_of(run, number) for number in chunk.dialogue_ids]
    held = converse(pipeline, keys, run.split, after_step, users)  # type: ignore[arg-type]
    return [Stored(dialogue_row(run.corpus, dialogue), turns) for dialogue, turns in held or ()]


def key_of(run: Run, number: int) -> str:
    """Return the key, and so the seed, of a simulation's dialogue."""
    trials = run.setup.trials if run.setup else 1
    task, trial = divmod(number - 1, trials)
    return task_key(run.seed or 0, task + 1) + (f"{TRIAL}{trial + 1}" if trials > 1 else "")


def close_corpus(run: Run, dialogues: list[Stored]) -> None:
    summary = summarise([each.gold.record for each in dialogues])
    run.corpus.splits, run.turns = {run.split: summary}, summary.turns
    run.corpus.save(update_fields=["splits"])
    run.save(update_fields=["turns"])
