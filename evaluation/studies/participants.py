"""Joining a study, coming back to it, finishing or leaving it, and being left out of it."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from dialogue_engine.errors import InputError
from evaluation.conversations.models import Conversation
from evaluation.people.models import Person
from evaluation.studies.models import Assignment, Item, Participant, Study
from evaluation.studies.queue import done_by, lock, next_for, recount


class Prolific(NamedTuple):
    pid: str = ""
    study: str = ""
    session: str = ""


@transaction.atomic
def join(study: Study, owner: Person, name: str, prolific: Prolific) -> Participant | None:
    """Return the person's place in a study. A newcomer gets one only if there is work for them."""
    lock(study)
    people, owner = study.participants, owner.stored()
    here = people.filter(owner=owner).first()
    found = people.filter(prolific_pid=prolific.pid).first() if prolific.pid else here
    if found and found != here and not _is_same_session(found, prolific):
        raise InputError(
            "This Prolific id has joined already, with another session. "
            "Open the study from Prolific again, or in the browser that you began in."
        )
    if here and here != found:  # Someone else has used this browser.
        _hand_over(here, None)
    if found:
        _hand_over(found, owner)
        return found
    new = people.create(
        number=people.count() + 1,
        owner=owner,
        name=owner.user.username if owner.user else name,
        prolific_pid=prolific.pid,
        prolific_study=prolific.study,
        prolific_session=prolific.session,
    )
    if next_for(new):
        return new
    transaction.set_rollback(True)
    return None


def skipped_by(participant: Participant) -> QuerySet[Assignment]:
    skipped = participant.assignments.filter(status=Assignment.Status.SKIPPED)
    return skipped.filter(item__is_erased=False).order_by("pk")


def finish(participant: Participant) -> bool:
    """Say whether someone with no item left has earned the completion code, and note when.

    They have if they met their quota, or answered all that they were handed.
    """
    if not participant.finished and (done := done_by(participant)):
        quota = participant.study.quota
        if (quota and done >= quota) or not skipped_by(participant).exists():
            participant.finished = timezone.now()
            participant.save(update_fields=["finished"])
    return participant.finished is not None


@transaction.atomic
def withdraw(participant: Participant) -> None:
    """Erase their answers, drafts, chats and name. Their items go to others."""
    study, mine = participant.study, participant.assignments
    lock(study)
    items = list(mine.values_list("item", flat=True))
    chats = [pk for pair in mine.values_list("conversation", "rival") for pk in pair if pk]
    study.judgements.filter(assignment__participant=participant).delete()
    mine.all().delete()
    Conversation.objects.filter(pk__in=chats).delete()
    recount(Item.objects.filter(pk__in=items), study)
    staying = Participant.objects.filter(pk=participant.pk, withdrawn=None)
    staying.update(withdrawn=timezone.now(), finished=None, name="")


def sign_in(visitor: Person, owner: Person) -> None:
    """Work begun without an account stays with the person."""
    joined = Participant.objects.filter(owner=owner).values("study")
    for place in visitor.places.filter(study__is_queue=False).exclude(study__in=joined):
        visitor.judgements.filter(assignment__participant=place).update(author=owner)
        _hand_over(place, owner)


@transaction.atomic
def set_excluded(participant: Participant, is_excluded: bool) -> None:
    """Their answers stay. While they are excluded, their items go to others."""
    lock(participant.study)
    Participant.objects.filter(pk=participant.pk).update(is_excluded=is_excluded)
    held = participant.assignments.filter(status=Assignment.Status.HELD)
    held.update(status=Assignment.Status.EXPIRED)
    theirs = Item.objects.filter(pk__in=participant.assignments.values("item"))
    recount(theirs, participant.study)


def _is_same_session(participant: Participant, prolific: Prolific) -> bool:
    """Every researcher whom they have worked for knows their id, so that alone proves nothing."""
    known = participant.prolific_session
    return bool(known) and constant_time_compare(known, prolific.session)


def _hand_over(participant: Participant, owner: Person | None) -> None:
    participant.owner = owner
    participant.save(update_fields=["owner"])
    unfinished = participant.assignments.filter(judgement=None, rival=None)
    Conversation.objects.filter(pk__in=unfinished.values("conversation")).update(owner=owner)
