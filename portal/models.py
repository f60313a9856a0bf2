"""What the site itself stores: API tokens, and its workers' signs of life."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

WATCH_EVERY = timedelta(seconds=4)


class ApiTokenManager(models.Manager["ApiToken"]):
    def issue(self, user: User) -> str:
        """Return a new token, which replaces the user's earlier one and is not stored."""
        token = secrets.token_hex(24)
        self.update_or_create({"digest": _digest(token)}, user=user)
        return token

    def user_of(self, token: str) -> User | None:
        return User.objects.filter(apitoken__digest=_digest(token), is_active=True).first()


class ApiToken(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    issued = models.DateTimeField(auto_now=True)

    objects = ApiTokenManager()

    def __str__(self) -> str:
        return f"token of {self.user}"


class WorkerManager(models.Manager["Worker"]):
    def alive(self) -> models.QuerySet["Worker"]:
        return self.filter(seen__gte=timezone.now() - 3 * WATCH_EVERY)

    def report(self, name: str, **about: object) -> None:
        now = timezone.now()
        if not self.filter(name=name).update(seen=now, **about):
            self.filter(seen__lt=now - timedelta(hours=1)).delete()
            self.create(name=name, seen=now, **about)


class Worker(models.Model):
    name = models.CharField(max_length=300)
    queue = models.CharField(max_length=5)
    device = models.CharField(max_length=3)
    loaded = models.PositiveSmallIntegerField("models in memory")
    is_busy = models.BooleanField()
    seen = models.DateTimeField()

    objects = WorkerManager()

    def __str__(self) -> str:
        return self.name


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
