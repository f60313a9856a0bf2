"""Guards on every request and response."""

import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound

from evaluation.jobs.models import BusyError
from portal import throttle
from portal.accounts import give_visitor_cookie
from portal.faults import CANNOT_SAVE, is_full_disk

_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
_SIGN_IN_PATHS = ("/sign-in/", "/admin/login/")

logger = logging.getLogger(__name__)


class Guards:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self._respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponse:
        try:
            if request.method == "POST" and request.path in _SIGN_IN_PATHS:
                throttle.check("sign-ins", request.META["REMOTE_ADDR"])
            # PostgreSQL cannot look up a NUL.
            response = HttpResponseNotFound() if "\0" in request.path else self._respond(request)
        except BusyError as error:
            response = _later(str(error), 429)
        give_visitor_cookie(request, response)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        # Nearly every page shows someone's conversation.
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if is_full_disk(error):
            logger.error("The disk is full: %s", error)
            return _later(CANNOT_SAVE, 503)
        if isinstance(error, OperationalError | InterfaceError):
            logger.warning("The database is away: %s", error)
            return _later("The database is away. Please try again in a moment.", 503)
        return _later(str(error), 429) if isinstance(error, BusyError) else None


def _later(text: str, status: int) -> HttpResponse:
    return HttpResponse(text, "text/plain; charset=utf-8", status, headers={"Retry-After": "30"})
