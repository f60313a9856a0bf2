"""Saving what people say of turns. Saving twice leaves one row, with the later values."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from dialogue_engine import dialogue
from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.errors import InputError
from dialogue_engine.state import State, Triple
from evaluation.annotation.carrying import carried
from evaluation.annotation.models import RATINGS, Judgement, Selection
from evaluation.conversations.models import Turn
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
        new_acts = record.acts is not None and _said(record.acts) != _said(self.acts)
        return self.state if new_state else None, self.acts if new_acts else None


def rate(turn: Turn, annotator: User | None, rating: int) -> None:
    if rating not in RATINGS:
        raise InputError("A rating is a whole number from 1 to 5.")
    Judgement.objects.update_or_create({"rating": rating}, turn=turn, annotator=annotator)


def judge(turn: Turn, annotator: User, review: Review) -> Judgement:
    """An edit is a correction, and makes that part wrong whatever the verdict says."""
    record = turn.record
    state, acts = review.edits(record)
    fields: dict[str, object] = {
        "state_right": None if record.state is None else review.state_right and state is None,
        "acts_right": None if record.acts is None else review.acts_right and acts is None,
        "state": state,
        "acts": acts,
        "comment": review.comment,
    }
    if review.rating:  # Without one, the turn keeps its stars.
        fields["rating"] = review.rating
    return Judgement.objects.update_or_create(fields, turn=turn, annotator=annotator)[0]


def carried_to(turn: Turn, annotator: User) -> list[Triple]:
    mine = Judgement.objects.filter(annotator=annotator, turn__conversation=turn.conversation_id)
    judged = mine.filter(turn__index__lt=turn.index).exclude(state_right=None)
    last = judged.order_by("turn__index").values_list("turn__record", "state").last()
    return carried(turn.record.state, last[0].state, last[1]) if last else []


@transaction.atomic
def select_turns(name: str, run: Run, places: Iterable[tuple[int, int]]) -> Selection:
    """Send annotators the run's turns at some places: (corpus dialogue, index)."""
    wanted = set(places)
    rows = Turn.objects.filter(conversation__run=run).values_list(
        "pk", "conversation__gold", "index"
    )
    turns = [pk for pk, dialogue, index in rows.iterator() if (dialogue, index) in wanted]
    if not turns:
        raise InputError("There are no turns to send.")
    selection = Selection.objects.create(name=name[:200], run=run)
    link = Selection.turns.through
    link.objects.bulk_create(
        (link(selection=selection, turn_id=pk) for pk in turns), batch_size=2000
    )
    return selection


def _said(acts: Iterable[Act]) -> set[tuple[str, str]]:
    return {(str(act), " ".join(act.value.lower().split())) for act in acts}
