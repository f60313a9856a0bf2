"""The ASGI application: pages, the chat socket and, in embedded mode, the workers."""

import asyncio
import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")
pages = get_asgi_application()

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.signals import request_finished
from django.db import connections
from django.dispatch import receiver
from django.urls import path

from evaluation.conversations.events import use_loop
from portal import workers
from portal.bodies import Message, Receive, Send, limit_bodies
from portal.consumers import ChatConsumer


@receiver(request_finished)
def close_connections(**_: object) -> None:
    """Under ASGI each request has a thread of its own, so its connection has no further use."""
    connections.close_all()


async def lifespan(scope: Message, receive: Receive, send: Send) -> None:
    await receive()
    use_loop(asyncio.get_running_loop())
    if settings.EMBEDDED:
        await asyncio.to_thread(workers.start_embedded)
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await send({"type": "lifespan.shutdown.complete"})


sockets = URLRouter([path("ws/chat/<uuid:key>/", ChatConsumer.as_asgi())])
application = ProtocolTypeRouter(
    {
        "http": limit_bodies(pages),  # type: ignore[arg-type]
        "websocket": sockets,
        "lifespan": lifespan,
    }
)
