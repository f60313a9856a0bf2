import gc
import socket
import sys
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import connections

from dialogue_engine.errors import InputError
from portal.accounts import setup_path
from portal.management.base import PortalCommand

# A message may have 1,000 characters; this is room for a longer one to be refused politely.
_LARGEST_SOCKET_MESSAGE = 256 * 1024
# Longer than a proxy keeps an idle connection (Caddy 2 minutes, nginx 1). If this side closed it
# first, a request that was just being sent on it would get a 502.
_KEEP_ALIVE_SECONDS = 130
_OPEN_FILES = 10_240


class Command(PortalCommand):
    help = "Serve the portal. Without REDIS_URL, the workers run in this process too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        import uvicorn

        from portal.asgi import application
        from portal.workers import load_default_models

        _allow_many_sockets()
        listener = _listen(host, port)
        shown = f"[{host}]" if ":" in host else host
        if host in ("0.0.0.0", "::"):
            shown = "127.0.0.1"
            if not settings.PORTAL_URL:
                print(
                    "Set PORTAL_URL to the address that other machines will use.", file=sys.stderr
                )
        settings.ALLOWED_HOSTS.append(shown)
        if settings.EMBEDDED:
            load_default_models()
        address = settings.PORTAL_URL or f"http://{shown}:{listener.getsockname()[1]}"
        print(f"Dialogue Portal is at {address}/ (data in {settings.DATA_DIR})", flush=True)
        if path := setup_path():
            print(f"Create the first researcher at {address}{path}", flush=True)
        connections.close_all()
        # Walking all that start-up has made would be most of each collection, and of some pages.
        gc.freeze()
        config = uvicorn.Config(
            application,
            log_config=None,
            access_log=False,
            server_header=False,
            ws_max_size=_LARGEST_SOCKET_MESSAGE,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run([listener])


def _allow_many_sockets() -> None:
    """Each socket is an open file, of which a process often starts with leave for only 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
