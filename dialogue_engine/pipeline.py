"""tracker -> checks -> lookup -> policy -> responder.

Stages keep no state and work on lists: a chat is a batch of the turns that are waiting, and an
evaluation advances many dialogues in step.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dialogue_engine.checks import checked
from dialogue_engine.context import Context
from dialogue_engine.lookup import look_up
from dialogue_engine.packs.pack import Pack

# A stage returns its contexts, in order, with its own fields of each turn filled in.
Stage = Callable[[Sequence[Context]], list[Context]]


@dataclass(frozen=True)
class Pipeline:
    pack: Pack
    tracker: Stage
    policy: Stage
    responder: Stage
    # An endpoint's state stays as it gave it, so that the figures are its own.
    is_checked: bool = True
    # How many dialogues a replay keeps going.
    dialogues_at_once: int = 1000

    def __call__(self, contexts: Sequence[Context]) -> list[Context]:
        return self.reply(self.track(contexts))

    def track(self, contexts: Sequence[Context]) -> list[Context]:
        tracked = _timed("tracker", self.tracker, contexts)
        return [checked(c, self.pack) for c in tracked] if self.is_checked else tracked

    def reply(self, contexts: Sequence[Context]) -> list[Context]:
        """Run the stages that follow the tracker. Only these can book."""
        found = _timed("lookup", lambda batch: [look_up(c, self.pack) for c in batch], contexts)
        return self.respond(_timed("policy", self.policy, found))

    def respond(self, contexts: Sequence[Context]) -> list[Context]:
        return _timed("responder", self.responder, contexts)


def _timed(name: str, stage: Stage, contexts: Sequence[Context]) -> list[Context]:
    started = time.perf_counter()
    # A turn that one stage has failed is left alone by the rest.
    sound = [context for context in contexts if not context.turn.failure]
    done = iter(stage(sound) if sound else ())
    each = round((time.perf_counter() - started) * 1000 / max(len(sound), 1), 2)
    timed = (context.having(ms=context.turn.ms | {name: each}) for context in done)
    return [context if context.turn.failure else next(timed) for context in contexts]
