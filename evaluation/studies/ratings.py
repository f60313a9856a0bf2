"""A study's answers, read once and arranged by item."""

from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from django.db.models import Count, Max, Q, QuerySet, Sum

from dialogue_engine import state as states
from dialogue_engine.dialogue import Turn
from dialogue_engine.values import normalise
from evaluation.annotation.models import Judgement, Revision, Source
from evaluation.annotation.questions import ACTS, STATE, Answers, Question
from evaluation.runs.models import Run
from evaluation.studies.models import Assignment, Item, Participant, Side, Study

# Two points of a scale that are this far apart are a disagreement.
_APART = 2
# How many studies' answers and figures stay in memory.
KEPT = 4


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

    def given(self, key: str) -> list[Any]:
        return [r.answers.values[key] for r in self.ratings if key in r.answers.values]

    def is_settled(self, key: str) -> bool:
        return self.resolution is not None and key in self.resolution.values

    def final(self, key: str) -> list[Any]:
        """On the questions that it settles, a resolution stands in place of the answers."""
        if self.resolution and self.is_settled(key):
            return [self.resolution.values[key]]
        return self.given(key)

    def mean(self, key: str) -> float | None:
        values: list[float] = self.final(key)
        return sum(values) / len(values) if values else None

    def means(self, question: Question) -> list[float]:
        """Return its mean, or the share of its answers that have each option, if it has any."""
        values = self.final(question.key)
        if not values or question.kind == "text":
            return []
        if question.is_numeric:
            return [sum(values) / len(values)]
        chosen = list(map(options_in, values))
        return [sum([n in each for each in chosen]) / len(values) for n in question.numbers]

    def disputes(self, questions: tuple[Question, ...]) -> list[Question]:
        """Return what its annotators disagree on."""
        return [question for question in questions if self._is_disputed(question)]

    def correction(self, overlap: int) -> Answers | None:
        """Return the corrections that are settled, or that all its annotators have made."""
        state, acts = (self._agreed(verdict, overlap) for verdict in (STATE, ACTS))
        # A corrected turn teaches its state too, so that must be known.
        if self.outputs[0].state is not None and not (
            state and (state.values[STATE.key] or state.state is not None)
        ):
            return None
        found = Answers({}, state.state if state else None, acts.acts if acts else None)
        return None if found == Answers() else found

    def _agreed(self, verdict: Question, overlap: int) -> Answers | None:
        if self.is_settled(verdict.key):
            return self.resolution
        said = [r.answers for r in self.ratings if verdict.key in r.answers.values]
        return said[0] if len(said) >= overlap and not self._is_disputed(verdict) else None

    def _is_disputed(self, question: Question) -> bool:
        if not question.is_required:
            return False
        values = set(self.given(question.key))
        if question.kind == "scale" and len(values) > 1:
            steps = [question.numbers.index(value) for value in values]
            return max(steps) - min(steps) >= _APART
        if question.kind == "verdict" and values == {0}:
            said = (r.answers for r in self.ratings if question.key in r.answers.values)
            return len({_corrected(answers, question) for answers in said}) > 1
        return len(values) > 1


class Ratings:
    def __init__(self, study: Study, only: Item | None = None) -> None:
        self.study = study
        self.people: dict[int, Participant] = {p.pk: p for p in study.participants.order_by("pk")}
        columns = ("pk", "number", "dialogue", "sides", "outputs", "known", "resolution__answers")
        items = study.items.filter(pk=only.pk) if only else study.items
        rows = items.order_by("number").values_list(*columns)
        self._items = {pk: Rated(*rest) for pk, *rest in rows}
        # Each person's own, with those that do not count: by their number.
        self.of: dict[int, list[tuple[Rated, Rating]]] = defaultdict(list)
        given = only.assignments if only else Assignment.objects.filter(participant__study=study)
        done = given.filter(status=Assignment.Status.DONE)
        for item, by, pk, answers, seconds in done.order_by("pk").values_list(
            "item", "participant", "pk", "judgement__answers", "seconds"
        ):
            if (person := self.people.get(by)) and item in self._items:
                rating = Rating(pk, person.number, answers, seconds)
                self.of[person.number].append((self._items[item], rating))
                if not person.is_excluded:
                    self._items[item].ratings.append(rating)

    @cached_property
    def corrections(self) -> dict[int, Answers]:
        """The corrections that count, by their items' numbers."""
        found = ((item.number, item.correction(self.study.overlap)) for item in self.judged)
        return {number: correction for number, correction in found if correction}

    def rated(self, item: Item) -> Rated:
        return self._items[item.pk]

    @cached_property
    def items(self) -> list[Rated]:
        """All but the check items."""
        return [item for item in self._items.values() if not item.known]

    @cached_property
    def judged(self) -> list[Rated]:
        return [item for item in self.items if item.ratings or item.resolution]

    @cached_property
    def disputed(self) -> list[tuple[Rated, list[Question]]]:
        """Return the items with a disagreement or a resolution, and what is still to settle."""
        if self.study.is_live:  # Each participant had their own conversation.
            return []
        asked, found = self.study.asked, []
        for item in self.judged:
            disputes = item.disputes(asked) if item.ratings[1:] else []
            if disputes or item.resolution:
                found.append((item, [q for q in disputes if not item.is_settled(q.key)]))
        return found


def ratings_of(study: Study) -> Ratings:
    """Return a study's answers. They are read again only once something has changed."""
    done = Assignment.objects.filter(participant__study=study, status=Assignment.Status.DONE)
    settled = Judgement.objects.filter(source=Source.RESOLUTION, settles__study=study)
    signs = (
        *done.aggregate(Count("pk"), Sum("judgement"), Sum("seconds")).values(),
        *Revision.objects.aggregate(Count("pk"), Max("pk")).values(),
        tuple(settled.order_by("pk").values_list("pk", "updated")),
        tuple(study.participants.order_by("pk").values_list()),
        study.items.filter(is_erased=True).count(),
    )
    return _ratings_of(study, study.created, signs)


@lru_cache(maxsize=KEPT)
def _ratings_of(study: Study, *_: object) -> Ratings:
    return Ratings(study)


def answers_on(run: Run, questions: Collection[Question]) -> QuerySet[Judgement]:
    """Return the answers that count in the random samples of a run that ask any of these."""
    samples = [
        study
        for study in run.studies.filter(source_key__in=("", f"run-{run.pk}"))
        if (study.source_key or study.is_paired) and set(study.questions) & set(questions)
    ]
    return Judgement.objects.filter(
        Q(conversation__run=run) | Q(rival__run=run),
        study__in=samples,
        assignment__status=Assignment.Status.DONE,
        assignment__participant__is_excluded=False,
        assignment__item__is_check=False,
    )


def options_in(value: Any) -> Collection[float]:
    """Return the options that a choice, some tags or a conversation's marks have."""
    if isinstance(value, dict):
        return {tag for tags in value.values() for tag in tags}
    return value if isinstance(value, tuple) else (value,)


def _corrected(answers: Answers, verdict: Question) -> Hashable:
    if getattr(answers, verdict.key) is None:
        return None
    if verdict == STATE:
        slots = states.triples(answers.state or {})
        return frozenset((service, slot, normalise(value)) for service, slot, value in slots)
    return frozenset((str(act), normalise(act.value)) for act in answers.acts or ())
