"""Refusing a request's body by its declared size. Django would store all of it before looking."""

from collections.abc import Awaitable, Callable
from typing import Any

from portal.accounts import request_with
from portal.consumers import in_thread
from portal.models import ApiToken

MAX_UPLOAD_BYTES = 512 * 1024**2
MAX_FORM_BYTES = 2 * 1024**2

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]


def limit_bodies(application: Application) -> Application:
    async def limited(scope: Message, receive: Receive, send: Send) -> None:
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        size, limit = int(headers.get(b"content-length", 0)), MAX_FORM_BYTES
        if size > limit and await in_thread(_is_researcher, headers):
            limit = MAX_UPLOAD_BYTES
        if b"transfer-encoding" in headers:
            status, text = 411, "A request must state its length."
        elif size > limit:
            status, text = 413, f"That is larger than the limit of {limit >> 20} MiB."
        else:
            await application(scope, receive, send)
            return
        plain = [(b"content-type", b"text/plain; charset=utf-8")]
        await send({"type": "http.response.start", "status": status, "headers": plain})
        await send({"type": "http.response.body", "body": text.encode()})

    return limited


def _is_researcher(headers: dict[bytes, str]) -> bool:
    """Only researchers upload files, so no one else can fill the disk with them."""
    token = headers.get(b"authorization", "").partition(" ")[2]
    user = ApiToken.objects.user_of(token) or request_with(headers.get(b"cookie", "")).user
    return bool(user.is_staff)
