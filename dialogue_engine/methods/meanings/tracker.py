"""The tracker: a prompt for each turn, the model's line, and the state that follows from it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from dialogue_engine import meaning as meanings
from dialogue_engine.acts import general
from dialogue_engine.backends.causal import Line, Prompt
from dialogue_engine.backends.limits import END_OF_LINE
from dialogue_engine.context import Context
from dialogue_engine.dialogue import ModelCall
from dialogue_engine.meaning import ASKING_WORDS, Item, Meaning
from dialogue_engine.methods.meanings import prompt, services
from dialogue_engine.methods.meanings.grammar import Grammar, grammar
from dialogue_engine.methods.meanings.lines import NEXT_ITEM, Speller
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import NO_INTENT
from dialogue_engine.tracking import interpret, task_turn

# Below this probability the bot asks what was meant. On dev, such lines were nearly all wrong.
LEAST_CONFIDENCE = 0.05
# A replay's prompt grows by a turn at a time, so that its start is cached, and is then cut back.
_FEWEST_EARLIER, _MOST_EARLIER = 2, 5


@dataclass(frozen=True)
class Tracker:
    write: Callable[[Sequence[Prompt]], list[Line]]
    pack: Pack

    def __call__(self, contexts: Sequence[Context]) -> list[Context]:
        views = [self._views(context) for context in contexts]
        prompts = [view.prompt() for own in views for view in own]
        written = zip(prompts, self.write(prompts), strict=True)
        return [
            self._tracked(context, own, list(islice(written, len(own))))
            for context, own in zip(contexts, views, strict=True)
        ]

    def _views(self, context: Context) -> list["_View"]:
        """Where a protocol tells the turn's services, each gets a prompt of its own."""
        told = [
            _View(context, self.pack, (s,), True) for s in context.frames if s in self.pack.schema
        ]
        return told or [_View(context, self.pack, services.shown(context, self.pack), False)]

    def _tracked(
        self, context: Context, views: list["_View"], written: list[tuple[Prompt, Line]]
    ) -> Context:
        lines = [line for _, line in written]
        meaning = tuple(i for view, line in zip(views, lines, strict=True) for i in view.read(line))
        confidence = math.prod(line.probability for line in lines)
        calls = (ModelCall("tracker", p.start + p.rest, line.text) for p, line in written)
        context = context.having(
            confidence=round(confidence, 4), calls=(*context.turn.calls, *calls)
        )
        if confidence < LEAST_CONFIDENCE and not context.is_replay:
            return task_turn(context, context.previous_state, [general("unclear")])
        done = interpret(context, meaning, self.pack)
        if not context.frames:
            return done
        held = {
            service: context.previous_intent(service) or NO_INTENT for service in context.frames
        }
        return done.having(type="task", intents=held | (done.turn.intents or {}))


@dataclass(frozen=True)
class _View:
    """A turn, as one prompt shows it."""

    context: Context
    pack: Pack
    shown: tuple[str, ...]
    is_told: bool

    @property
    def _grammar(self) -> Grammar:
        return grammar(self.pack, self.shown, self.is_told)

    def prompt(self) -> Prompt:
        speller, turns = Speller(self.pack, self.shown), self._turns()
        topic = self.shown[0] if self.is_told else turns[0].previous_topic()
        text = prompt.known_text(speller, turns[0].previous_state, topic)
        for turn in turns:
            text += prompt.reply_text(turn.previous_response)
            text += prompt.message_text(speller, turn.turn.utterance)
            if turn is not self.context:
                text += speller.line(self._as_it_stands(turn)) + END_OF_LINE
        goes_on = self.context.is_replay and len(turns) <= _MOST_EARLIER
        schema = _schema(self.pack, self.shown, self.is_told)
        return Prompt(schema, text, self._grammar.pattern, goes_on)

    def read(self, line: Line) -> Meaning:
        """A line that was cut short loses its last item."""
        return self._grammar.read(
            line.text if line.probability else line.text.rpartition(NEXT_ITEM)[0]
        )

    def _turns(self) -> list[Context]:
        """The portal's own offers are remembered by code. Another system's must be read."""
        turns = [self.context]
        while self.context.is_replay and turns[0].history:
            earlier = turns[0].earlier()
            if self.is_told and self.shown[0] not in (earlier.turn.intents or ()):
                break
            turns.insert(0, earlier)
        while len(turns) > _MOST_EARLIER + 1:
            del turns[: _MOST_EARLIER - _FEWEST_EARLIER + 1]
        return turns

    def _as_it_stands(self, earlier: Context) -> list[Item]:
        """Return an earlier turn's meaning, with the values that its state now has."""
        own = meanings.parse(earlier.turn.meaning or "", self.pack.schema)
        order = [(item.service, item.slot) for item in own]
        changes = sorted(earlier.changes, key=lambda c: [*order, c[:2]].index(c[:2]))
        items = [item for change in changes for item in prompt.items_of(*change)]
        items += (item for item in own if not item.slot or item.verb in ASKING_WORDS)
        return [item for item in items if item.service in ("", *self.shown)]


@lru_cache(maxsize=256)
def _schema(pack: Pack, shown: tuple[str, ...], with_intents: bool) -> str:
    return prompt.schema_text(Speller(pack, shown), with_intents)
