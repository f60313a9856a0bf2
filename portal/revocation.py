"""Telling an account's open sockets that they may have lost their right to be open."""

import hashlib
from typing import Any

from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from evaluation.conversations.events import notify
from portal.accounts import request_with


def why_signed_out(user: User, cookie_header: str) -> str:
    """Return why the cookies no longer sign this user in, or "" if they still do."""
    if request_with(cookie_header).user == user:
        return ""
    current = User.objects.filter(pk=user.pk).first()
    if current is None or not current.is_active:
        return "This chat is closed, because your account is no longer active."
    if current.password != user.password:
        return "This chat is closed, because your password has changed. Please sign in again."
    return "This chat is closed, because you have signed out."


def user_group(user: User) -> str:
    return f"user-{user.pk}"


def session_group(session_key: str) -> str:
    return f"session-{hashlib.sha256(session_key.encode()).hexdigest()[:32]}"


@receiver([post_save, post_delete], sender=User)
def _account_changed(instance: User, created: bool = False, **_: Any) -> None:
    if not created:
        _tell(user_group(instance))


@receiver(post_delete, sender=Session)
def _session_ended(instance: Session, **_: Any) -> None:
    _tell(session_group(instance.session_key))


def _tell(group: str) -> None:
    transaction.on_commit(lambda: notify(group, {"type": "access.changed"}))
