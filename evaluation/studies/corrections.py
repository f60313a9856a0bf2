"""A study's settled corrections as a corpus. Nothing from a test split gets into it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db import transaction
from django.utils.text import slugify
from msgspec.structs import replace

from dialogue_engine import dialogue
from dialogue_engine import state as states
from dialogue_engine.context import Context
from dialogue_engine.corpora.corpus import Corpus as ReadCorpus
from dialogue_engine.errors import InputError
from dialogue_engine.values import normalise
from evaluation.catalog.models import CORRECTED, Corpus, CorpusDialogue
from evaluation.catalog.services import add_corpus, summarise
from evaluation.conversations.models import Conversation
from evaluation.studies.models import Study, Version
from evaluation.studies.questions import Answers
from evaluation.studies.queue import lock
from evaluation.studies.ratings import Ratings


def settled_corrections(ratings: Ratings) -> dict[int, Answers]:
    """Return them by their items' numbers."""
    settled = ((item.number, item.settled(ratings.study.overlap)) for item in ratings.judged)
    return {n: a for n, a in settled if a and (a.state is not None or a.acts is not None)}


def publish(study: Study) -> list[Version]:
    """Return a version for each pack that the corrections are on: a new one if any has changed."""
    corrections = settled_corrections(Ratings(study))
    edits: dict[int, dict[int, Answers]] = defaultdict(dict)
    for number, conversation, index in study.items.values_list(
        "number", "turn__conversation", "turn__index"
    ):
        if number in corrections:
            edits[conversation][index] = corrections[number]
    if not edits:
        raise InputError("There are no settled corrections yet.")
    chats = Conversation.objects.select_related("gold", "pack").in_bulk(edits)
    made = {pk: _corrected(chats[pk], edits[pk]) for pk in sorted(chats)}
    marks = {pk: dialogue.fingerprint(each) for pk, each in made.items()}
    # By their words too, as one dialogue can be in several corpora, or be typed into a chat.
    tests = CorpusDialogue.objects.filter(split="test", fingerprint__in=marks.values())
    barred = set(tests.values_list("fingerprint", flat=True))
    by_pack = defaultdict(list)
    for pk, chat in chats.items():
        if marks[pk] not in barred and not (chat.gold and chat.gold.split == "test"):
            by_pack[chat.pack_id].append(pk)
    if not by_pack:
        raise InputError("These corrections are all of a test split, which is never trained on.")
    return [
        _version(study, chats[pks[0]], [made[pk] for pk in sorted(pks)], [edits[pk] for pk in pks])
        for pks in by_pack.values()
    ]


@transaction.atomic
def _version(
    study: Study,
    like: Conversation,
    dialogues: list[dialogue.Dialogue],
    edits: Sequence[dict[int, Answers]],
) -> Version:
    lock(study)
    versions = study.versions.select_related("corpus").order_by("pk")
    last = versions.filter(corpus__pack=like.pack).last()
    if last and last.corpus.splits["train"].digest == summarise(dialogues).digest:
        return last
    stem, number = slugify(study.name)[:40].strip("-_") or "study", versions.count() + 1
    while Corpus.objects.filter(name=f"{stem}-v{number}").exists():
        number += 1
    credit = f"Annotators' corrections in the study {study.name}, of: {study.source}."
    credit += f" {like.run.corpus.credit}" if like.run else ""
    read = ReadCorpus(CORRECTED, "other", like.working_pack().schema, dialogues, credit.strip())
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
    return dialogue.Dialogue(f"conversation-{chat.pk}", tuple(turns), "train")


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
