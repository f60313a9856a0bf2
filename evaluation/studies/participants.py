"""Joining a study, coming back to it, and being left out of its results."""

from typing import NamedTuple

from django.db import transaction

from evaluation.conversations.models import Conversation
from evaluation.people.models import Person
from evaluation.studies.models import Assignment, Item, Participant, Study
from evaluation.studies.queue import lock, recount


class Prolific(NamedTuple):
    pid: str = ""
    study: str = ""
    session: str = ""


@transaction.atomic
def join(study: Study, owner: Person, name: str, prolific: Prolific) -> Participant:
    """Return the person's place in a study. A Prolific id finds it again in any browser."""
    lock(study)
    people, owner = study.participants, owner.stored()
    here = people.filter(owner=owner).first()
    found = people.filter(prolific_pid=prolific.pid).first() if prolific.pid else here
    if here and here != found:  # Someone else has used this browser.
        _hand_over(here, None)
    if found:
        _hand_over(found, owner)
        return found
    return people.create(
        number=people.count() + 1,
        owner=owner,
        name=owner.user.username if owner.user else name,
        prolific_pid=prolific.pid,
        prolific_study=prolific.study,
        prolific_session=prolific.session,
    )


def sign_in(visitor: Person, owner: Person) -> None:
    """Work begun without an account stays with the person."""
    joined = Participant.objects.filter(owner=owner).values("study")
    mine = Participant.objects.filter(owner=visitor).exclude(study__in=joined)
    mine.update(owner=owner)


@transaction.atomic
def set_excluded(participant: Participant, is_excluded: bool) -> None:
    """Their answers stay. While they are excluded, their items go to others."""
    lock(participant.study)
    Participant.objects.filter(pk=participant.pk).update(is_excluded=is_excluded)
    participant.assignments.filter(status=Assignment.Status.HELD).update(
        status=Assignment.Status.EXPIRED
    )
    theirs = Item.objects.filter(pk__in=participant.assignments.values("item"))
    recount(theirs, participant.study)


def _hand_over(participant: Participant, owner: Person | None) -> None:
    participant.owner = owner
    participant.save(update_fields=["owner"])
    unfinished = participant.assignments.filter(answers=None).values("conversation")
    Conversation.objects.filter(pk__in=unfinished).update(owner=owner)
