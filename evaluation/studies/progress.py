"""How far a study, and one person in it, have come."""

from typing import NamedTuple

from django.db.models import Avg, Count, F, Func, OuterRef, Q, QuerySet, Subquery

from dialogue_engine.state import Triple
from evaluation.annotation.carrying import carried
from evaluation.studies.models import Assignment, Item, Participant, Study


class Progress(NamedTuple):
    done: int
    of: int
    seconds: float | None


def with_progress(studies: QuerySet[Study]) -> QuerySet[Study]:
    """Give each study its `people`, the answers `given` that count, and those `wanted`."""

    def count(rows: QuerySet[Item] | QuerySet[Assignment] | QuerySet[Participant]) -> Subquery:
        return Subquery(rows.annotate(count=Func("pk", function="COUNT")).values("count"))

    given = Assignment.objects.filter(
        participant__study=OuterRef("pk"),
        participant__is_excluded=False,
        status=Assignment.Status.DONE,
        item__is_check=False,
    )
    return studies.annotate(
        people=count(Participant.objects.filter(study=OuterRef("pk"))),
        given=count(given),
        wanted=count(Item.objects.filter(study=OuterRef("pk"), is_check=False)) * F("overlap"),
    )


def progress_of(participant: Participant) -> Progress:
    """The total has room for the checks to come, so that no step of it gives one away."""
    study, answered = participant.study, Q(status__in=Assignment.ANSWERED)
    mine = participant.assignments.aggregate(
        done=Count("pk", filter=answered), seconds=Avg("seconds", filter=answered)
    )
    size = study.items.count()
    return Progress(mine["done"], min(study.quota or size, size), mine["seconds"])


def carried_to(assignment: Assignment) -> list[Triple]:
    """Return the person's corrections of an earlier turn that this item still needs."""
    item = assignment.item
    if assignment.answers or not item.turn or item.outputs[1:]:
        return []
    earlier = Assignment.objects.filter(
        item__turn__conversation=item.turn.conversation_id,
        item__turn__index__lt=item.turn.index,
        item__is_check=False,
    ).exclude(answers=None)
    rows = earlier.values_list("item__turn__index", "participant", "item__outputs", "answers")
    # The person is picked out here, so that the database goes by the dialogue's few turns.
    mine = sorted((row for row in rows if row[1] == assignment.participant_id), key=lambda r: r[0])
    return carried(item.outputs[0].state, mine[-1][2][0].state, mine[-1][3].state) if mine else []
