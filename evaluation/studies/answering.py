"""A participant's work on one item: its time, its drafts and its answers."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from dialogue_engine.errors import InputError
from evaluation.annotation.models import Judgement, Source
from evaluation.annotation.questions import Answers
from evaluation.studies.models import Assignment, Draft, Item
from evaluation.studies.queue import expire_leases, lease_of, lock, recount, take

Status = Assignment.Status


def show(assignment: Assignment) -> None:
    """Note a sign of life from the item's page. The time since the last one is time on task."""
    now, lease = timezone.now(), lease_of(assignment.participant.study)
    gap = now - (assignment.seen or now)
    spent = gap if gap < lease else timedelta()  # They have been away.
    same = Assignment.objects.filter(pk=assignment.pk, seen=assignment.seen)
    same.update(seen=now, seconds=F("seconds") + spent.total_seconds(), expires=now + lease)


def keep_draft(assignment: Assignment, draft: Draft, visit: int, number: int) -> None:
    newest = Assignment.objects.filter(pk=assignment.pk, visits=visit, draft_number__lt=number)
    if newest.filter(item__is_erased=False).update(draft=draft, draft_number=number):
        show(assignment)


@transaction.atomic
def save(assignment: Assignment, answers: Answers) -> bool:
    """Store answers, and say whether they count. Saving twice leaves one row, with the later."""
    study = assignment.participant.study
    _lock(assignment)
    if assignment.status not in (Status.HELD, Status.DONE):  # It needs a place to be free.
        expire_leases(study)
    # Closing lets work in hand finish, for as long as a lease lasts.
    is_over = not study.is_open and not (
        study.closed and timezone.now() - study.closed < lease_of(study)
    )
    if assignment.judgement and (study.is_live or is_over):
        if is_over and answers != assignment.answers:
            raise InputError("This study is closed, so your earlier answer stands.")
        return assignment.status == Status.DONE
    assignment.judgement = assignment.judgement or _new_judgement(assignment)
    assignment.judgement.record(answers)
    _leave(assignment, None)
    is_in_hand = study.is_open or assignment.status != Status.SKIPPED
    if not (counts := is_in_hand and not is_over and take(assignment, Status.DONE)):
        _give_up_place(assignment, Status.LATE)
    return counts


@transaction.atomic
def leave(assignment: Assignment, draft: Draft | None, visit: int, skips: bool) -> None:
    """Move off an item without saving. Its draft waits, and a skipped one goes to others."""
    _lock(assignment)
    if visit == assignment.visits and not assignment.item.is_erased:
        _leave(assignment, draft or assignment.draft)
    if skips and assignment.judgement is None:
        _give_up_place(assignment, Status.SKIPPED)


def _lock(assignment: Assignment) -> None:
    lock(assignment.participant.study)
    try:
        fields = ["status", "judgement", "visits", "seconds", "seen", "draft"]
        assignment.refresh_from_db(fields=fields)
    except Assignment.DoesNotExist:
        raise InputError("You have withdrawn from this study.") from None


def _new_judgement(assignment: Assignment) -> Judgement:
    item, participant = assignment.item, assignment.participant
    return Judgement(
        source=Source.STUDY,
        study=participant.study,
        author_id=participant.owner_id,
        conversation_id=assignment.conversation_id or item.conversation_id,
        turn_id=item.turn_id,
        rival_id=assignment.rival_id or item.rival_id,
        is_swapped=assignment.is_swapped,
    )


def _leave(assignment: Assignment, draft: Draft | None) -> None:
    if assignment.seen:
        spent = min(timezone.now() - assignment.seen, lease_of(assignment.participant.study))
        assignment.seconds += spent.total_seconds()
    assignment.seen, assignment.visits = None, assignment.visits + 1
    assignment.draft, assignment.draft_number = draft, 0
    assignment.save(
        update_fields=["judgement", "draft", "draft_number", "visits", "seconds", "seen"]
    )


def _give_up_place(assignment: Assignment, status: Assignment.Status) -> None:
    Assignment.objects.filter(pk=assignment.pk).update(status=status)
    recount(Item.objects.filter(pk=assignment.item_id), assignment.participant.study)
