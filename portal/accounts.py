"""Who may do what. A visitor has no account, an annotator has one, and a researcher is staff."""

import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.sessions.backends.base import SessionBase
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import reverse
from django.utils.crypto import salted_hmac

View = Callable[..., HttpResponseBase]

_VISITOR = "visitor"


def researcher_required(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_staff:
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return login_required(checked)


def account(request: HttpRequest) -> User:
    """Return the user of a view that requires signing in."""
    assert isinstance(request.user, User)
    return request.user


def visitor_key(session: SessionBase) -> str:
    return f"visitor:{session[_VISITOR]}" if _VISITOR in session else ""


def owner_key(user: User | AnonymousUser, session: SessionBase) -> str:
    """Return what marks a conversation as this person's own, or "" if nothing does."""
    return f"user:{user.pk}" if user.is_authenticated else visitor_key(session)


def owner_of(request: HttpRequest) -> str:
    """Return the person's owner key, giving a new visitor one."""
    if not request.user.is_authenticated:
        request.session.setdefault(_VISITOR, secrets.token_hex(16))
    return owner_key(request.user, request.session)


def setup_token() -> str | None:
    """The token that creates the first researcher. It dies as soon as any account exists."""
    if User.objects.exists():
        return None
    return salted_hmac("first researcher", "", algorithm="sha256").hexdigest()[:32]


def setup_path() -> str | None:
    token = setup_token()
    return reverse("setup", args=[token]) if token else None
