"""Handing a study's items out under leases, so that each gets exactly its overlap."""

from datetime import datetime, timedelta
from random import Random

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from evaluation.conversations.services import start_chat
from evaluation.studies.models import Assignment, Draft, Item, Participant, Study
from evaluation.studies.questions import Answers

# How long an item waits for a sign of its holder. A live task takes longer.
LEASE, LIVE_LEASE = timedelta(minutes=20), timedelta(minutes=60)

Status = Assignment.Status


@transaction.atomic
def next_for(participant: Participant, after: int = 0) -> Assignment | None:
    """Return the assignment that follows another, or else the one in hand, or else a new one."""
    study, mine = participant.study, participant.assignments.order_by("pk")
    if after and (following := mine.filter(pk__gt=after).first()):
        return following
    lock(study)
    _expire_leases(study)
    if participant.is_excluded:
        return None
    last = mine.last()
    is_unfinished = last and last.status in (Status.HELD, Status.EXPIRED)
    if last and is_unfinished and _take(last, Status.HELD):
        return last
    if study.quota and done_by(participant) >= study.quota:
        return None
    item = _next_item(participant)
    return _assign(item, participant) if item else None


@transaction.atomic
def save(assignment: Assignment, answers: Answers, visit: int, seconds: float) -> bool:
    """Store answers, and say whether they count. Saving twice leaves one row, with the later."""
    lock(assignment.participant.study)
    assignment.refresh_from_db(fields=["status", "answers", "visits", "seconds"])
    _expire_leases(assignment.participant.study, but=assignment)
    if answers != assignment.answers:
        assignment.revisions.create(answers=answers)
    assignment.answers = answers
    _leave(assignment, None, visit, seconds)
    if not (counts := _take(assignment, Status.DONE)):
        Assignment.objects.filter(pk=assignment.pk).update(status=Status.LATE)
    return counts


@transaction.atomic
def leave(
    assignment: Assignment, draft: Draft | None, visit: int, seconds: float, skips: bool
) -> None:
    """Move off an item without saving. Its draft waits, and a skipped one goes to others."""
    study = assignment.participant.study
    lock(study)
    assignment.refresh_from_db(fields=["status", "answers", "visits", "seconds", "draft"])
    if visit == assignment.visits:
        _leave(assignment, draft or assignment.draft, visit, seconds)
    if skips and assignment.answers is None:
        Assignment.objects.filter(pk=assignment.pk).update(status=Status.SKIPPED)
        recount(Item.objects.filter(pk=assignment.item_id), study)


def keep_draft(assignment: Assignment, draft: Draft, visit: int, number: int) -> None:
    newest = Assignment.objects.filter(pk=assignment.pk, visits=visit, draft_number__lt=number)
    newest.update(
        draft=draft, draft_number=number, expires=_lease_end(assignment.participant.study)
    )


def done_by(participant: Participant) -> int:
    """Check items count too, as no one must be able to tell them from the rest."""
    return participant.assignments.filter(status__in=Assignment.ANSWERED).count()


def lock(study: Study) -> None:
    """Whoever holds this lock can take an item's last place."""
    list(Study.objects.select_for_update(no_key=True).filter(pk=study.pk).values_list("pk"))


def recount(items: QuerySet[Item], study: Study) -> None:
    taken = Assignment.objects.filter(
        item=OuterRef("pk"), status__in=(Status.HELD, Status.DONE), participant__is_excluded=False
    )
    count = Subquery(taken.values("item").annotate(count=Count("pk")).values("count"))
    items.filter(is_check=False).update(places=study.overlap - Coalesce(count, 0))


def _next_item(participant: Participant) -> Item | None:
    study, mine = participant.study, participant.assignments
    items = study.items.only("number", "is_check", "study", "system").order_by("number")
    unseen = items.filter(~Exists(mine.filter(item=OuterRef("pk"))))
    wanted = unseen.filter(places__gt=0)
    if study.kind == Study.Kind.LIVE:
        # No one pursues a goal twice, and the systems take turns.
        fresh = wanted.exclude(dialogue__in=mine.values("item__dialogue"))
        return fresh.order_by("-places", "number").first()
    item = wanted.filter(number__gt=participant.reached).first() or wanted.first()
    if item and study.check_every:
        # Each person has their own beat, so that no one can count on a check's place.
        beat = study.check_every + 1
        if mine.count() % beat == Random(f"{study.token}/{participant.pk}").randrange(1, beat):
            return unseen.filter(is_check=True).first() or item
    return item


def _assign(item: Item, participant: Participant) -> Assignment:
    study = participant.study
    assignment = Assignment(item=item, participant=participant, expires=_lease_end(study))
    coin = Random(f"{study.token}/{item.number}/{participant.number}").random()
    assignment.is_swapped = study.kind == Study.Kind.PAIRWISE and coin < 0.5
    if item.system and study.pack:
        assignment.conversation = start_chat(item.system, study.pack, participant.owner, True)
    assignment.save()
    if not item.is_check:
        Participant.objects.filter(pk=participant.pk).update(reached=item.number)
        recount(Item.objects.filter(pk=item.pk), study)
    return assignment


def _take(assignment: Assignment, status: Assignment.Status) -> bool:
    """Hold or finish an item, if the assignment has a place at it or one is free."""
    study, item = assignment.participant.study, Item.objects.filter(pk=assignment.item_id)
    has_place = assignment.status in (Status.HELD, Status.DONE)
    if not has_place and item.filter(is_check=False, places__lte=0).exists():
        return False
    Assignment.objects.filter(pk=assignment.pk).update(status=status, expires=_lease_end(study))
    if not has_place:
        recount(item, study)
    return True


def _leave(assignment: Assignment, draft: Draft | None, visit: int, seconds: float) -> None:
    if visit == assignment.visits:  # A form that is posted twice took its time once.
        assignment.seconds += min(max(seconds, 0), LIVE_LEASE.total_seconds())
    assignment.draft, assignment.draft_number, assignment.visits = draft, 0, assignment.visits + 1
    assignment.save(update_fields=["answers", "draft", "draft_number", "visits", "seconds"])


def _expire_leases(study: Study, but: Assignment | None = None) -> None:
    overdue = Assignment.objects.filter(status=Status.HELD, expires__lt=timezone.now())
    rows = overdue.exclude(pk=but.pk if but else 0).values_list("pk", "item", "item__study")
    # The study is picked out here, so that the database goes by the few leases and not its items.
    if ours := {pk: item for pk, item, of in rows if of == study.pk}:
        Assignment.objects.filter(pk__in=ours).update(status=Status.EXPIRED)
        recount(Item.objects.filter(pk__in=ours.values()), study)


def _lease_end(study: Study) -> datetime:
    return timezone.now() + (LIVE_LEASE if study.kind == Study.Kind.LIVE else LEASE)
