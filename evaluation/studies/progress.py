"""How far a study, and one person in it, have come."""

from typing import Any, NamedTuple

from django.db.models import Avg, Count, F, Func, OuterRef, Q, QuerySet, Subquery

from dialogue_engine.state import Triple
from evaluation.annotation.carrying import carried
from evaluation.studies.models import Assignment, Item, Participant, Study
from evaluation.studies.queue import items_before_check

Status = Assignment.Status


class Progress(NamedTuple):
    done: int
    of: int
    seconds: float | None


class LeftOut(NamedTuple):
    """The answers that do not count, by the reason, and what else a study's page must own up to."""

    excluded: int
    late: int
    settled_items: int
    erased_items: int
    withdrawn_people: int


def with_progress(studies: QuerySet[Study]) -> QuerySet[Study]:
    """Give each study its `people`, the answers `given` that count, and the places `wanted`.

    A `surplus` of those answers comes of including someone again after others took their places.
    """
    counted = Assignment.objects.filter(status=Status.DONE, participant__is_excluded=False)
    items = Item.objects.filter(study=OuterRef("pk"), is_check=False)
    # These start from the few items that are special, and not from every answer.
    few = Item.objects.filter(study=OuterRef(OuterRef("pk")))
    crowded = few.filter(Q(places__lt=0) | Q(is_erased=True), is_check=False)
    earlier = _count(counted.filter(item=OuterRef("item"), pk__lt=OuterRef("pk")))
    ranked = counted.filter(item__in=crowded).alias(earlier=earlier)
    # An erased item wants no more answers than it has.
    of_erased = ranked.filter(item__is_erased=True, earlier__lt=OuterRef("overlap"))
    return studies.annotate(
        people=_count(Participant.objects.filter(study=OuterRef("pk"), withdrawn=None)),
        given=_count(counted.filter(participant__study=OuterRef("pk")))
        - _count(counted.filter(item__in=few.filter(is_check=True))),
        surplus=_count(ranked.filter(earlier__gte=OuterRef("overlap"))),
        wanted=_count(items.filter(is_erased=False)) * F("overlap") + _count(of_erased),
    )


def left_out(study: Study) -> LeftOut:
    answers = Assignment.objects.filter(participant__study=study, item__is_check=False)
    return LeftOut(
        answers.filter(participant__is_excluded=True, status=Status.DONE).count(),
        answers.filter(status=Status.LATE).count(),
        study.items.exclude(resolution=None).count(),
        study.items.filter(is_erased=True, is_check=False).count(),
        study.participants.exclude(withdrawn=None).count(),
    )


def progress_of(participant: Participant) -> Progress:
    """The total is what they will be asked as things stand, with the checks among it."""
    study, answered = participant.study, Q(status__in=Assignment.ANSWERED)
    is_in_hand = Q(status=Status.HELD, item__is_erased=False)
    mine = participant.assignments.aggregate(
        handed=Count("pk"),
        done=Count("pk", filter=answered),
        in_hand=Count("pk", filter=is_in_hand),
        open=Count("pk", filter=Q(item__places__gt=0)),
        checks=Count("pk", filter=Q(item__is_check=True, item__is_erased=False)),
        seconds=Avg("seconds", filter=answered),
    )
    wanted = study.items.filter(places__gt=0)
    if not study.is_open:
        left = 0
    elif study.kind == Study.Kind.LIVE:
        pursued = participant.assignments.values("item__dialogue")
        left = wanted.exclude(dialogue__in=pursued).values("dialogue").distinct().count()
    else:
        left = wanted.count() - mine["open"]
    if study.check_every and left > (before := items_before_check(participant, mine["handed"])):
        unseen = study.items.filter(is_check=True, is_erased=False).count() - mine["checks"]
        left += min(unseen, 1 + (left - before - 1) // study.check_every)
    total = mine["done"] + mine["in_hand"] + left
    total = max(min(study.quota or total, total), mine["done"], 1)
    return Progress(mine["done"], total, mine["seconds"])


def carried_to(assignment: Assignment) -> list[Triple]:
    """Return the person's corrections of an earlier turn that this item still needs."""
    item = assignment.item
    if assignment.judgement or not (item.turn and item.turn.index) or item.outputs[1:]:
        return []
    earlier = Assignment.objects.filter(
        item__conversation=item.conversation_id,
        item__turn__index__lt=item.turn.index,
        item__is_check=False,
    ).exclude(judgement=None)
    columns = ("item__turn__index", "participant", "item__outputs", "judgement__answers")
    # The person is picked out here, so that the database goes by the dialogue's few turns.
    mine = [row for row in earlier.values_list(*columns) if row[1] == assignment.participant_id]
    if not mine:
        return []
    _, _, outputs, answers = max(mine, key=lambda row: row[0])
    return carried(item.outputs[0].state, outputs[0].state, answers.state)


def _count(rows: QuerySet[Any]) -> Subquery:
    return Subquery(rows.annotate(count=Func("pk", function="COUNT")).values("count"))
