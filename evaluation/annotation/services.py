"""Saving what people say of turns in chats and queues. Each has one judgement of a turn."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Prefetch
from msgspec.structs import replace

from dialogue_engine import dialogue
from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.dialogue import digest_of
from dialogue_engine.errors import InputError
from dialogue_engine.state import State, Triple
from evaluation.annotation.carrying import carried
from evaluation.annotation.models import COMMENT, RATING, RATINGS, Judgement, Selection, Source
from evaluation.annotation.questions import ACTS, STATE, Answers, Value
from evaluation.conversations.models import Turn
from evaluation.people.models import Person
from evaluation.runs.models import Run


@dataclass(frozen=True)
class Review:
    """What an annotator's form holds: the verdicts, and the state and acts as left there."""

    state_right: bool
    acts_right: bool
    state: State
    acts: tuple[Act, ...]
    rating: int | None
    comment: str

    def edits(self, record: dialogue.Turn) -> tuple[State | None, tuple[Act, ...] | None]:
        """Return the state and the acts where they differ from the turn's own."""
        shown = states.update(record.state or {}, ())  # Without values such as "not mentioned".
        new_state = record.state is not None and states.changes(shown, self.state)
        new_acts = record.acts is not None and said(record.acts) != said(self.acts)
        return self.state if new_state else None, self.acts if new_acts else None

    def answers(self, record: dialogue.Turn) -> Answers:
        """An edit is a correction, and makes that part wrong whatever the verdict says."""
        state, acts = self.edits(record)
        values: dict[str, Value] = {}
        if record.state is not None:
            values[STATE.key] = float(self.state_right and state is None)
        if record.acts is not None:
            values[ACTS.key] = float(self.acts_right and acts is None)
        return Answers(values, state, acts)


@transaction.atomic
def rate(turn: Turn, author: Person, rating: int) -> None:
    if rating not in RATINGS:
        raise InputError("A rating is a whole number from 1 to 5.")
    own = _own(turn, author)
    own.record(replace(own.answers, values=own.answers.values | {RATING.key: float(rating)}))


@transaction.atomic
def judge(turn: Turn, author: Person, review: Review, source: Source) -> Judgement:
    """A review without a rating leaves the turn's stars as they are."""
    own, answers = _own(turn, author), review.answers(turn.record)
    values = dict(answers.values)
    if rating := review.rating or own.rating:
        values[RATING.key] = float(rating)
    if review.comment:
        values[COMMENT.key] = review.comment
    own.source = source
    own.record(replace(answers, values=values))
    return own


def hand_over(visitor: Person, owner: Person) -> None:
    """Give a visitor's stars to the account that they have signed in to."""
    judged = owner.judgements.in_passing().values("turn")
    visitor.judgements.in_passing().exclude(turn__in=judged).update(author=owner)


def said_in_passing() -> "Prefetch[str]":
    """What a page of turns prefetches, to show people's judgements beside each."""
    return Prefetch("judgements", Judgement.objects.in_passing().select_related("author__user"))


def own_judgement(turn: Turn, author: Person) -> Judgement | None:
    return turn.judgements.in_passing().filter(author=author).first() if author.pk else None


def carried_to(turn: Turn, author: Person) -> list[Triple]:
    mine = Judgement.objects.reviews().filter(author=author, conversation=turn.conversation_id)
    earlier = mine.filter(turn__index__lt=turn.index).order_by("turn__index")
    last = earlier.values_list("turn__record", "answers").last()
    return carried(turn.record.state, last[0].state, last[1].state) if last else []


@transaction.atomic
def select_turns(
    name: str, run: Run, places: Iterable[tuple[int, int]], is_queue: bool = True
) -> Selection:
    """Pick out the run's turns at some places: (corpus dialogue, index). Twice gives the same."""
    wanted = set(places)
    rows = Turn.objects.of_run(run).values_list("pk", "conversation__gold", "index")
    turns = sorted(pk for pk, gold, index in rows.iterator() if (gold, index) in wanted)
    if not turns:
        raise InputError("There are no turns to send.")
    list(Run.objects.select_for_update(no_key=True).filter(pk=run.pk).values_list("pk"))
    selection, is_new = Selection.objects.get_or_create(
        {"name": name[:200], "is_queue": is_queue}, run=run, digest=digest_of(turns)
    )
    if is_new:
        link = Selection.turns.through
        links = (link(selection=selection, turn_id=pk) for pk in turns)
        link.objects.bulk_create(links, batch_size=2000)
    elif is_queue:
        Selection.objects.filter(pk=selection.pk).update(is_queue=True)
    return selection


def _own(turn: Turn, author: Person) -> Judgement:
    """Return the person's judgement or a new one. The lock keeps two saves apart."""
    list(Turn.objects.select_for_update(no_key=True).filter(pk=turn.pk).values_list("pk"))
    new = Judgement(source=Source.STARS, author=author, turn=turn, conversation=turn.conversation)
    return turn.judgements.in_passing().filter(author=author).first() or new


def said(acts: Iterable[Act]) -> set[tuple[str, str]]:
    return {(str(act), " ".join(act.value.lower().split())) for act in acts}
