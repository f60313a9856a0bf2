"""Chat turns through the WebSocket, from sending a message to holding its reply."""

import re
import time
from collections.abc import Iterator, Sequence

from benchmarks.harness import Portal, Visitor, say
from dialogue_engine.dialogue import Dialogue


def turns(portal: Portal, dialogues: Sequence[Dialogue]) -> Iterator[tuple[float, float]]:
    """Yield each turn's milliseconds, and how many of them were the tracker's."""
    for dialogue in dialogues:
        with Visitor(portal).connect() as chat:
            chat.recv()
            for turn in dialogue.turns:
                started = time.perf_counter()
                reply = say(chat, turn.utterance)
                taken = 1000 * (time.perf_counter() - started)
                yield taken, float(re.findall(r"<th>tracker</th>.*?([\d.]+) ms", reply)[0])
