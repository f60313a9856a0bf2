"""A study's settled corrections as a corpus. Nothing from a test split gets into it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from django.db import transaction
from django.utils.text import slugify
from msgspec.structs import replace

from dialogue_engine import dialogue
from dialogue_engine import state as states
from dialogue_engine.context import Context
from dialogue_engine.corpora.corpus import Corpus as ReadCorpus
from dialogue_engine.errors import InputError
from dialogue_engine.values import normalise
from evaluation.annotation.questions import Answers
from evaluation.catalog.models import CORRECTED, Corpus
from evaluation.catalog.services import add_corpus, summarise
from evaluation.conversations.models import Conversation, Turn
from evaluation.studies.erasure import corpus_key
from evaluation.studies.models import Study, Version
from evaluation.studies.queue import lock
from evaluation.studies.ratings import ratings_of
from evaluation.training.leaks import HeldOut

# By conversation, and then by the turn's index.
Edits = dict[int, dict[int, Answers]]


def settled_corrections(study: Study) -> tuple[Edits, int]:
    """Return the corrections that can be trained on, and how many more are of a test split."""
    settled = ratings_of(study).corrections
    edits: Edits = defaultdict(dict)
    rows = study.items.exclude(turn=None).values_list("number", "conversation", "turn__index")
    for number, conversation, index in rows:
        if correction := settled.get(number):
            edits[conversation][index] = correction
    barred = _of_a_test_split(edits)
    usable = {pk: edits[pk] for pk in sorted(edits) if pk not in barred}
    return usable, sum(len(edits[pk]) for pk in barred)


def publish(study: Study) -> list[Version]:
    """Return a version for each pack that the corrections are on: a new one if any has changed."""
    edits, barred = settled_corrections(study)
    if barred and not edits:
        raise InputError("These corrections are all of a test split, which is never trained on.")
    if not edits:
        raise InputError("There are no settled corrections yet.")
    chats = Conversation.objects.select_related("gold", "pack", "run").in_bulk(edits)
    # Without a pack, the schema is that of the run's corpus.
    by_schema = defaultdict(list)
    for pk in edits:
        run = chats[pk].run
        by_schema[chats[pk].pack_id or (run and ("corpus", run.corpus_id))].append(pk)
    return [
        _version(
            study,
            chats[pks[0]],
            [_corrected(chats[pk], edits[pk]) for pk in pks],
            [edits[pk] for pk in pks],
        )
        for pks in by_schema.values()
    ]


def _of_a_test_split(conversations: Collection[int]) -> set[int]:
    """By their words too, as one dialogue can be in several corpora, or be typed into a chat."""
    chats = defaultdict(list)
    rows = Turn.objects.done().filter(conversation__in=conversations).order_by("index")
    for pk, record in rows.values_list("conversation", "record"):
        chats[pk].append(record)
    tests = HeldOut()
    replayed = Conversation.objects.filter(pk__in=conversations, gold__split="test")
    return {pk for pk, turns in chats.items() if tests.has(turns)} | set(
        replayed.values_list("pk", flat=True)
    )


@transaction.atomic
def _version(
    study: Study,
    like: Conversation,
    dialogues: list[dialogue.Dialogue],
    edits: Sequence[dict[int, Answers]],
) -> Version:
    lock(study)
    versions = study.versions.select_related("corpus").order_by("pk")
    schema = like.working_pack().schema
    alike = [v for v in versions.filter(corpus__pack=like.pack) if v.corpus.schema == schema]
    if (last := alike[-1] if alike else None) and last.corpus.splits["train"].digest == summarise(
        dialogues
    ).digest:
        return last
    stem, number = slugify(study.name)[:40].strip("-_") or "study", versions.count() + 1
    while Corpus.objects.filter(name=f"{stem}-v{number}").exists():
        number += 1
    credit = f"Annotators' corrections in the study {study.name}, of: {study.source}."
    credit += f" {like.run.corpus.credit}" if like.run else ""
    read = ReadCorpus(CORRECTED, "other", schema, dialogues, credit.strip())
    answers = [each for own in edits for each in own.values()]
    return study.versions.create(
        corpus=add_corpus(f"{stem}-v{number}", read, like.pack),
        states=sum(each.state is not None for each in answers),
        acts=sum(each.acts is not None for each in answers),
    )


def _corrected(chat: Conversation, edits: dict[int, Answers]) -> dialogue.Dialogue:
    turns: list[dialogue.Turn] = []
    for index, record in chat.turns.done().order_by("index").values_list("index", "record"):
        heard = chat.gold.record.turns[index] if chat.gold else record
        labels = {name: getattr(record, name) for name in ("type", "user_acts", "state", "intents")}
        turn = dialogue.Turn(record.utterance, response=heard.response, is_context=True, **labels)
        if edit := edits.get(index):
            state = record.state if edit.state is None else edit.state
            if turns and turns[-1].is_context:
                earlier = _inherited(Context(tuple(turns), record), state or {})
                turns[-1] = replace(turns[-1], state=states.update(turns[-1].state or {}, earlier))
            # No one has checked the user's acts, so they are unknown.
            turn = dialogue.Turn(
                record.utterance, "task", state=state, acts=edit.acts, response=heard.response
            )
        turns.append(turn)
    return dialogue.Dialogue(corpus_key(chat.pk), tuple(turns), "train")


def _inherited(context: Context, right: states.State) -> Iterator[states.Triple]:
    """Yield the corrections of earlier turns' mistakes, which this turn must not be taught."""
    now = normalise(f"{context.previous_response} {context.turn.utterance}")
    before = normalise(" ".join(f"{turn.utterance} {turn.response}" for turn in context.history))
    for service, slot, value in states.changes(context.state, right):
        is_old = states.get(context.previous_state, service, slot) == states.get(
            context.state, service, slot
        )
        if is_old and (not value or (normalise(value) in before and normalise(value) not in now)):
            yield service, slot, value
