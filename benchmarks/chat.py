"""Chat turns through the WebSocket, from sending a message to holding its reply."""

import re
import statistics
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle, islice

from websockets.sync.client import ClientConnection

from benchmarks.harness import ROOT, Portal, Rows, Visitor, say, wait_until
from dialogue_engine.dialogue import Dialogue
from dialogue_engine.packs.loading import read_pack
from dialogue_engine.users.synthetic import synthetic_dialogues

_SOCKETS, _SENDERS, _EVERY_SECONDS, _ROUNDS = 2000, 50, 5, 8


def scripts(count: int) -> list[Dialogue]:
    return synthetic_dialogues(read_pack(ROOT / "fixtures/packs/town"), count, "test", "benchmark")


def turns(portal: Portal, dialogues: Sequence[Dialogue]) -> Iterator[tuple[float, float]]:
    """Yield each turn's milliseconds, and how many of them were the tracker's."""
    for dialogue in dialogues:
        with Visitor(portal).connect() as chat:
            chat.recv()
            for turn in dialogue.turns:
                yield _timed(chat, turn.utterance)


def latency(portal: Portal) -> Rows:
    times, trackers = zip(*turns(portal, scripts(25)), strict=True)
    own = statistics.median(whole - part for whole, part in zip(times, trackers, strict=True))
    yield f"Chat turn through the WebSocket, {len(times)} turns", spread(times)
    yield "Of which outside the tracker", f"median {own:.0f} ms"


def spread(times: Sequence[float]) -> str:
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    return f"median {median:.0f} ms, p95 {slow:.0f} ms"


def under_load(portal: Portal) -> Rows:
    dialogues = scripts(_SENDERS)
    with ExitStack() as stack, ThreadPoolExecutor(_SENDERS) as pool:
        chats = [stack.enter_context(Visitor(portal).connect()) for _ in range(_SOCKETS)]
        began = time.monotonic()

        def talk(number: int) -> list[float]:
            times = []
            for beat, turn in enumerate(islice(cycle(dialogues[number].turns), _ROUNDS)):
                due = began + _EVERY_SECONDS * (beat + number / _SENDERS)
                time.sleep(max(0, due - time.monotonic()))
                times.append(_timed(chats[number], turn.utterance)[0])
            return times

        times = [each for own in pool.map(talk, range(_SENDERS)) for each in own]
        lost = sum(not chat.ping().wait(5) for chat in chats)
    what = f"{_SOCKETS} open sockets, {_SENDERS} of them sending every {_EVERY_SECONDS} s"
    yield what, f"{spread(times)}; {len(times)} replies, {lost} sockets lost"


def during_a_run(portal: Portal) -> Rows:
    api, dialogues = portal.api(), scripts(8)
    idle = statistics.median(whole for whole, _ in turns(portal, dialogues))
    run = api.post("/simulations", json={"dialogues": 5000}).raise_for_status().json()["id"]
    wait_until(lambda: api.get(f"/runs/{run}").json()["turns_done"], portal.log)
    busy = statistics.median(whole for whole, _ in turns(portal, dialogues))
    api.post(f"/runs/{run}/cancel")
    yield "A chat turn during a batch run", f"median {busy:.0f} ms, {busy / idle:.1f} times idle"


def _timed(chat: ClientConnection, message: str) -> tuple[float, float]:
    started = time.perf_counter()
    reply = say(chat, message)
    taken = 1000 * (time.perf_counter() - started)
    if not (tracker := re.findall(r"<th>tracker</th>.*?([\d.]+) ms", reply)):
        raise RuntimeError(f"no answer: {reply}")
    return taken, float(tracker[0])
