"""Waiting for many requests at once, from code that is not asynchronous.

The requests run on one lasting event loop, which keeps its connections. The caller's own thread
takes their results, so it can use a database, report progress and be stopped.
"""

import asyncio
import atexit
import os
import queue
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import httpx2

T = TypeVar("T")

_TICK_SECONDS = 0.1


class Watch:
    """Hears how requests go, in the caller's thread. Raising from it abandons the rest."""

    # Whether it wants replies as they are written.
    streams = False

    def tick(self) -> None:
        """Called several times a second while requests are out."""

    def note(self, failure: str) -> None:
        """Called as each request ends, with why it failed or else with ""."""

    def wrote(self, dialogue: str, text: str) -> None:
        """Called with a reply as far as it has been written."""


W = TypeVar("W", bound=Watch)

_watch = ContextVar("watch", default=Watch())  # noqa: B039 - it holds nothing


def watch() -> Watch:
    return _watch.get()


@contextmanager
def watching(own: W) -> Iterator[W]:
    token = _watch.set(own)
    try:
        yield own
    finally:
        _watch.reset(token)


def results(
    requests: Iterable[Awaitable[T]], on_tick: Callable[[], None] = lambda: None
) -> Generator[tuple[int, T], None, None]:
    """Yield each request's place and result as it comes. Leaving early cancels the others."""
    waiting, ended = list(requests), queue.SimpleQueue[tuple[int, asyncio.Future[T]]]()

    async def run_all() -> None:
        tasks = list(map(asyncio.ensure_future, waiting))
        for number, task in enumerate(tasks):
            task.add_done_callback(lambda done, n=number: ended.put((n, done)))  # type: ignore[misc]
        await asyncio.gather(*tasks, return_exceptions=True)

    running, left = asyncio.run_coroutine_threadsafe(run_all(), _loop()), len(waiting)
    ticked = time.monotonic()
    try:
        while left:
            try:
                number, task = ended.get(timeout=_TICK_SECONDS)
                left -= 1
                yield number, task.result()
            except queue.Empty:
                pass
            if time.monotonic() - ticked > _TICK_SECONDS:
                on_tick()
                watch().tick()
                ticked = time.monotonic()
    finally:
        running.cancel()


@cache
def http_client() -> "httpx2.AsyncClient":
    """It follows no redirect and uses no proxy, so a secret goes to its own address alone."""
    import httpx2

    limits = httpx2.Limits(max_connections=None, keepalive_expiry=2)
    return httpx2.AsyncClient(trust_env=False, timeout=None, limits=limits)


def close_at_exit(close: Callable[[], Coroutine[object, object, None]]) -> None:
    """Have a client closed on the loop that its connections belong to."""
    atexit.register(lambda: asyncio.run_coroutine_threadsafe(close(), _loop()).result(timeout=2))


_loops: dict[int, asyncio.AbstractEventLoop] = {}
_starting = threading.Lock()


def _loop() -> asyncio.AbstractEventLoop:
    with _starting:
        if (process := os.getpid()) not in _loops:  # A forked worker has none of our threads.
            _loops[process] = asyncio.new_event_loop()
            threading.Thread(target=_loops[process].run_forever, daemon=True).start()
        return _loops[process]
