"""Having a model judge a run: its conversations, its turns, or both beside a rival run's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from dialogue_engine import dialogue
from dialogue_engine.backends.waiting import watching
from dialogue_engine.dialogue import sampled
from dialogue_engine.errors import InputError
from dialogue_engine.judges.served import Asked, Verdicts, judge, material_of
from evaluation.annotation.batches import Entry, store
from evaluation.annotation.models import Batch, Source
from evaluation.annotation.questions import Answers, Question
from evaluation.conversations.models import Conversation
from evaluation.jobs.failures import FailureWatch
from evaluation.jobs.queues import register
from evaluation.judging.models import Judging
from evaluation.runs.comparison import pairing_key
from evaluation.runs.models import Run

_CALLS_AT_ONCE = 1024


class _Item(NamedTuple):
    entry: Entry
    key: str
    material: object


def check_judging(run: Run, questions: Sequence[Question], rival: Run | None) -> None:
    for each in filter(None, (run, rival)):
        if each.status != Run.Status.DONE:
            raise InputError(f"the run {each} is not finished")
    if any((question.kind == "preference") != bool(rival) for question in questions):
        raise InputError(
            "two runs are judged by questions of the kind preference, and only they are"
        )
    if rival and (rival == run or not _conversations(run, rival, None)):
        raise InputError("the rival must be another run on some of the same dialogues")


@transaction.atomic
def plan_judging(
    judging: Judging, run: Run, questions: Sequence[Question], rival: Run | None = None
) -> Judging:
    """Asking the same again goes on with the same judging, and pays only for what is missing."""
    check_judging(run, questions, rival)
    same = Judging.objects.filter(
        batch__run=run,
        batch__rival=rival,
        model=judging.model,
        of_turns=judging.of_turns,
        limit=judging.limit,
    )
    for earlier in same.select_related("batch"):
        if earlier.batch.questions == tuple(questions):
            same.filter(pk=earlier.pk, status=Judging.Status.DONE).update(
                status=Judging.Status.QUEUED
            )
            earlier.resume()
            return Judging.objects.get(pk=earlier.pk)
    about = {"run": run, "rival": rival, "questions": tuple(questions), "is_model": True}
    judging.batch = Batch.objects.create(name=str(judging.model), source=Source.JUDGE, **about)
    judging.size = _size(judging)
    judging.save()
    return judging


def work_on(judging: Judging) -> None:
    """It starts from the top each time, as the replies that are stored cost nothing."""
    if judging.model is None:
        raise InputError("its model has been deleted")
    model, batch = judging.model.served(stores_replies=True), judging.batch
    asked, items = list(map(_asked, batch.questions)), _items(judging)
    subject = "the system's last turn" if judging.of_turns else "the whole conversation"
    subject += " in A and in B" if batch.rival else ""
    done, usage = 0, dialogue.Usage()
    with watching(FailureWatch(judging)) as watch:
        # The first few come back soon, so that there is something to see.
        while part := list(
            islice(items, min(_CALLS_AT_ONCE, max(done, 4 * model.server.concurrency)))
        ):
            verdicts = judge(model, [(item.key, item.material) for item in part], asked, subject)
            watch.check_any_answered()
            pairs = zip(part, verdicts, strict=True)
            store(batch, (_entry(item.entry, said, batch.questions) for item, said in pairs))
            done, usage = done + len(part), sum((said.usage for said in verdicts), usage)
            judging.advance(done=done, usage=usage)
    active = Judging.objects.filter(pk=judging.pk, status__in=Judging.ACTIVE)
    active.update(status=Judging.Status.DONE, size=done, error="", finished=timezone.now())


def _conversations(run: Run, rival: Run | None, limit: int | None) -> list[tuple[int, int | None]]:
    """Return the ids of the conversations to judge, each with its rival's."""
    pairs: list[tuple[int, int | None]]
    if rival is None:
        pairs = [(pk, None) for _, pk in sorted(run.conversations.values_list("gold__key", "pk"))]
    else:
        ours, theirs = (
            {
                pairing_key(d): pk
                for d, pk in each.conversations.values_list("gold__record", "pk").iterator()
            }
            for each in (run, rival)
        )
        pairs = [(ours[key], theirs[key]) for key in sorted(ours.keys() & theirs.keys())]
    return list(sampled(pairs, limit))


def _size(judging: Judging) -> int:
    run, rival = judging.batch.run, judging.batch.rival
    size = len(_conversations(run, rival, judging.limit)) * (2 if rival else 1)
    return round(size * run.turns / run.dialogues) if judging.of_turns else size


def _items(judging: Judging) -> Iterator[_Item]:
    batch = judging.batch
    pairs = iter(_conversations(batch.run, batch.rival, judging.limit))
    while part := list(islice(pairs, 200)):
        rows = Conversation.objects.select_related("gold").prefetch_related("turns")
        stored = rows.in_bulk([pk for pair in part for pk in pair if pk])
        for own, rival in part:
            sides = [_views(stored[pk], judging.of_turns) for pk in (own, rival) if pk]
            for views in zip(*sides, strict=False):
                turn, key, _ = views[0]
                entry = Entry(own, batch.name, Answers(), turn, rival)
                shown = [material for _, _, material in views]
                if rival:
                    yield _Item(entry, key, {"A": shown[0], "B": shown[1]})
                    yield _Item(
                        entry._replace(is_swapped=True), key, {"A": shown[1], "B": shown[0]}
                    )
                else:
                    yield _Item(entry, key, shown[0])


def _views(conversation: Conversation, of_turns: bool) -> Iterator[tuple[int | None, str, object]]:
    """A turn is shown after what its system had heard, which in a replay is the corpus's side."""
    assert conversation.gold is not None
    gold, turns = conversation.gold.record, sorted(conversation.turns.all(), key=lambda t: t.index)
    records = [turn.record for turn in turns]
    if not of_turns:
        yield None, gold.id, material_of(records, gold.prompt)
        return
    heard = [
        own if own.response == theirs.response else theirs
        for own, theirs in zip(records, gold.turns, strict=False)
    ]
    for turn in turns:
        yield turn.pk, gold.id, material_of([*heard[: turn.index], turn.record], gold.prompt)


def _asked(question: Question) -> Asked:
    key, text = question.key, question.text
    if question.kind == "preference":
        return Asked(key, text, ("A", "B", "tie"))
    if question.kind == "marks":
        how = f'List them as in "2: {question.options[0]}" for the second turn, from: '
        return Asked(key, f"{text} {how}{', '.join(question.options)}", takes_several=True)
    options = [question.in_words(float(number)) for number in question.numbers]
    return Asked(key, text, tuple(options), takes_several=question.kind == "tags")


def _entry(entry: Entry, said: Verdicts, questions: Sequence[Question]) -> Entry:
    values, unscored = {}, {}
    for question in questions:
        try:
            if (written := said.answers.get(question.key)) is None:
                raise InputError(said.fault)
            if question.kind == "marks" and isinstance(written, list):
                written = _marks(written)
            values[question.key] = question.read(written, entry.is_swapped)
        except InputError as error:
            unscored[question.key] = str(error)
    return entry._replace(answers=Answers(values, reasons=said.reasons, unscored=unscored))


def _marks(written: list[object]) -> dict[str, list[str]]:
    marks = defaultdict(list)
    for each in written:
        place, _, tag = str(each).partition(":")
        marks[place.strip()].append(tag)
    return marks


register(Judging, "batch", work_on)
