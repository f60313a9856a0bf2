"""Who may do what. A visitor has no account, an annotator has one, and a researcher is staff."""

import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, parse_cookie
from django.http.response import HttpResponseBase
from django.urls import reverse
from django.utils.crypto import salted_hmac

from evaluation.people.models import Person

View = Callable[..., HttpResponseBase]

# A visitor's only key to their conversations. Giving one out stores nothing.
_VISITOR = "visitor"
_NEW_TOKEN = "portal.visitor_token"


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


def request_with(cookie_header: str) -> HttpRequest:
    """Return a request that says who sent these cookies, for code that runs outside a view."""
    request = HttpRequest()
    request.COOKIES = parse_cookie(cookie_header)
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    request.user = get_user(request)
    return request


def visitor_of(request: HttpRequest) -> Person:
    """Return whom the browser's token stands for, even if an account is signed in as well."""
    # Version 0.1.0 kept the token in the session.
    token = request.session.get(_VISITOR) or request.get_signed_cookie(_VISITOR, None)
    return Person(token=token or request.META.get(_NEW_TOKEN)).found()


def person_of(request: HttpRequest) -> Person:
    """Return who sent a request. They are unsaved if they own nothing yet."""
    user = request.user
    return Person(user=user).found() if user.is_authenticated else visitor_of(request)


def owner_of(request: HttpRequest) -> Person:
    """Return a person who can own things. A new visitor gets a token for that."""
    person = person_of(request)
    if not (person.user_id or person.token):
        person.token = request.META[_NEW_TOKEN] = secrets.token_hex(16)
    return person


def give_visitor_cookie(request: HttpRequest, response: HttpResponseBase) -> None:
    if token := request.META.get(_NEW_TOKEN):
        response.set_signed_cookie(
            _VISITOR,
            token,
            max_age=settings.SESSION_COOKIE_AGE,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )


def setup_token() -> str | None:
    """The token that creates the first researcher. It dies as soon as any account exists."""
    if User.objects.exists():
        return None
    return salted_hmac("first researcher", "", algorithm="sha256").hexdigest()[:32]


def setup_path() -> str | None:
    token = setup_token()
    return reverse("setup", args=[token]) if token else None
