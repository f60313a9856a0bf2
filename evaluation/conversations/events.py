"""Telling a conversation's open sockets that one of its turns has changed."""

import asyncio
import logging
import threading
from concurrent.futures import Future
from uuid import UUID

from channels.layers import get_channel_layer

from dialogue_engine.backends.waiting import Watch
from evaluation.conversations.models import Turn

logger = logging.getLogger(__name__)
_loops: list[asyncio.AbstractEventLoop] = []


def group_name(key: UUID | None) -> str:
    return f"conversation-{key}"


def use_loop(loop: asyncio.AbstractEventLoop) -> None:
    """Send from the server's own loop, as the in-memory layer is not safe from other threads."""
    _loops[:] = [loop]


def announce(turn: Turn, status: str) -> None:
    event = {"type": "turn.changed", "index": turn.index, "status": str(status)}
    notify(group_name(turn.conversation.key), event)


class Drafts(Watch):
    """Sends each reply to its chat's sockets as it is being written."""

    streams = True

    def __init__(self, turns: list[Turn]) -> None:
        self._turns = {str(turn.conversation.key): turn for turn in turns}

    def wrote(self, dialogue: str, text: str) -> None:
        turn = self._turns[dialogue]
        if not turn.conversation.in_study:  # The pace of a reply could give its system away.
            event = {"type": "turn.drafted", "index": turn.index, "text": text}
            notify(group_name(turn.conversation.key), event)


def notify(group: str, event: dict[str, object]) -> None:
    """Sockets also look for themselves now and then, so a lost notice only delays its news."""
    if not _loops:
        # One lasting loop keeps one connection to Redis.
        use_loop(asyncio.new_event_loop())
        threading.Thread(target=_loops[0].run_forever, daemon=True).start()
    sending = get_channel_layer().group_send(group, event)
    asyncio.run_coroutine_threadsafe(sending, _loops[0]).add_done_callback(_log_failure)


def _log_failure(sent: "Future[None]") -> None:
    if not sent.cancelled() and sent.exception():
        logger.warning("Could not notify the sockets: %s", sent.exception())
