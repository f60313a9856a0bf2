"""Guards on every request and response."""

from collections.abc import Awaitable, Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseNotFound

_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
MAX_UPLOAD_BYTES = 512 * 1024**2
MAX_FORM_BYTES = 2 * 1024**2

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]


def guards(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        # PostgreSQL cannot look up a NUL.
        response = HttpResponseNotFound() if "\0" in request.path else respond(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        # Nearly every page shows someone's conversation.
        response.headers.setdefault("Cache-Control", "private, no-store")
        return response

    return middleware


def limit_bodies(application: Application) -> Application:
    """Refuse a body by its declared size. Django would store all of it before looking."""

    async def limited(scope: Message, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        limit = MAX_UPLOAD_BYTES if scope["path"].startswith("/admin/") else MAX_FORM_BYTES
        if b"transfer-encoding" in headers:
            status, text = 411, "A request must state its length."
        elif int(headers.get(b"content-length", 0)) > limit:
            status, text = 413, f"That is larger than the limit of {limit >> 20} MiB."
        else:
            await application(scope, receive, send)
            return
        plain = [(b"content-type", b"text/plain; charset=utf-8")]
        await send({"type": "http.response.start", "status": status, "headers": plain})
        await send({"type": "http.response.body", "body": text.encode()})

    return limited
