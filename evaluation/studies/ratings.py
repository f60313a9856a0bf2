"""A study's answers, read once and arranged by item."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from dialogue_engine import state as states
from dialogue_engine.dialogue import Turn
from dialogue_engine.values import normalise
from evaluation.studies.models import Assignment, Participant, Side, Study
from evaluation.studies.questions import ACTS, STATE, Answers, Question

# Two points of a scale that are this far apart are a disagreement.
_APART = 2


class Rating(NamedTuple):
    assignment: int
    # The participant's number.
    by: int
    answers: Answers
    seconds: float


@dataclass(slots=True)
class Rated:
    number: int
    dialogue: int
    sides: tuple[Side, ...]
    outputs: tuple[Turn, ...]
    known: Answers | None
    resolution: Answers | None
    ratings: list[Rating] = field(default_factory=list)

    def given(self, key: str) -> list[object]:
        return [r.answers.values[key] for r in self.ratings if key in r.answers.values]

    def final(self, key: str) -> list[object]:
        """A researcher's resolution stands in place of the annotators' answers."""
        if self.resolution and key in self.resolution.values:
            return [self.resolution.values[key]]
        return self.given(key)

    def mean(self, key: str) -> float | None:
        values: list[float] = self.final(key)  # type: ignore[assignment]
        return sum(values) / len(values) if values else None

    def disputes(self, questions: tuple[Question, ...]) -> list[str]:
        """Return what its annotators disagree on."""
        found = []
        for question in questions:
            values = self.given(question.key)
            if question.is_required and len(set(values)) > 1:
                gap = max(values) - min(values)  # type: ignore[operator,type-var]
                found += [question.text] * (question.kind != "scale" or gap >= _APART)
        if not found and len({_corrections(rating.answers) for rating in self.ratings}) > 1:
            found.append("The correction")
        return found

    def settled(self, overlap: int) -> Answers | None:
        """Return the resolution, or else the corrections that all its annotators have made."""
        if self.resolution:
            return self.resolution
        is_agreed = len({_corrections(rating.answers) for rating in self.ratings}) == 1
        return self.ratings[0].answers if is_agreed and len(self.ratings) >= overlap else None


class Ratings:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.people: dict[int, Participant] = {p.pk: p for p in study.participants.order_by("pk")}
        columns = ("pk", "number", "dialogue", "sides", "outputs", "known", "resolution")
        rows = study.items.order_by("number").values_list(*columns)
        self._items = {pk: Rated(*rest) for pk, *rest in rows}
        # Each person's own, with those that do not count: by their number.
        self.of: dict[int, list[tuple[Rated, Rating]]] = defaultdict(list)
        done = Assignment.objects.filter(participant__study=study, status=Assignment.Status.DONE)
        for item, by, pk, answers, seconds in done.order_by("pk").values_list(
            "item", "participant", "pk", "answers", "seconds"
        ):
            if (person := self.people.get(by)) and item in self._items:
                rating = Rating(pk, person.number, answers, seconds)
                self.of[person.number].append((self._items[item], rating))
                if not person.is_excluded:
                    self._items[item].ratings.append(rating)

    @cached_property
    def items(self) -> list[Rated]:
        """All but the check items."""
        return [item for item in self._items.values() if not item.known]

    @cached_property
    def judged(self) -> list[Rated]:
        return [item for item in self.items if item.ratings]

    def disputed(self) -> list[tuple[Rated, list[str]]]:
        if self.study.kind == Study.Kind.LIVE:  # Each participant had their own conversation.
            return []
        asked, several = self.study.asked, (item for item in self.judged if item.ratings[1:])
        return [(item, found) for item in several if (found := item.disputes(asked))]


def _corrections(answers: Answers) -> Hashable:
    verdicts = answers.values.get(STATE.key), answers.values.get(ACTS.key)
    if answers.state is None and answers.acts is None:
        return verdicts
    slots = states.triples(answers.state or {})
    return (
        verdicts,
        frozenset((service, slot, normalise(value)) for service, slot, value in slots),
        frozenset((str(act), normalise(act.value)) for act in answers.acts or ()),
    )
