"""What becomes of a person's data when they sign in, and when their account is deleted."""

from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.db import transaction
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.http import HttpRequest

from evaluation.annotation.services import hand_over
from evaluation.people.models import Person
from evaluation.studies import participants, undesigned
from portal.accounts import visitor_of


@receiver(user_logged_in)
@transaction.atomic
def keep_visitors_work(request: HttpRequest, user: User, **_: Any) -> None:
    """Chats and studies begun before signing in stay with the person."""
    if (visitor := visitor_of(request)).pk:
        owner = Person(user=user).stored()
        hand_over(visitor, owner)
        undesigned.forget(visitor)
        visitor.chats.update(owner=owner)
        participants.sign_in(visitor, owner)


@receiver(pre_delete, sender=User)
def forget_account(instance: User, **_: Any) -> None:
    """Their own chats go. What they said of other turns stays, without their name."""
    if (person := Person(user=instance).found()).pk:
        person.chats.filter(in_study=False).delete()
        person.branches.all().delete()
        person.places.update(name="")
