"""One service's share of a turn: what the user said about it, and the acts in reply."""

from dataclasses import dataclass, field
from functools import cached_property

from dialogue_engine import lookup
from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.memory import Memory, Thread
from dialogue_engine.packs.booking import Booking, Desk
from dialogue_engine.packs.pack import Pack, Row
from dialogue_engine.packs.search import Constraints


@dataclass
class Move:
    context: Context
    pack: Pack
    desk: Desk
    memory: Memory
    service: str
    # The user's yes, no and commands that are meant for this service, each with its value.
    replies: dict[str, str] = field(default_factory=dict)
    # The standing booking that the move is about changing, with its details as they would be.
    draft: Booking | None = None
    statements: list[Act] = field(default_factory=list)
    # A read-back is one question in several acts.
    question: list[Act] = field(default_factory=list)

    @property
    def thread(self) -> Thread:
        return self.memory.threads[self.service]

    @property
    def slots(self) -> dict[str, str]:
        return self.context.state.get(self.service, {})

    @property
    def columns(self) -> tuple[str, ...]:
        return self.pack.columns.get(self.service, ())

    @cached_property
    def constraints(self) -> Constraints:
        return lookup.in_force(self.context, self.pack, self.service)

    @cached_property
    def changed(self) -> set[str]:
        return {slot for service, slot, _ in self.context.changes if service == self.service}

    @cached_property
    def stated(self) -> set[str]:
        """The slots that the user has just given a value, whether or not it is new."""
        acts = self.heard("inform")
        if self.memory.question and self.memory.question.intent == "which":
            acts += [act for act in self.context.history[-1].user_acts or () if act.value]
        return {act.slot for act in acts if act.service == self.service and act.slot in self.slots}

    @property
    def requested(self) -> list[str]:
        return list(dict.fromkeys([*self.thread.owed, *(a.slot for a in self.heard("request"))]))

    @cached_property
    def doubts(self) -> dict[str, str]:
        """By slot, the readings that the user has to choose from. A corpus cannot."""
        old = {s: readings for s, readings in self.thread.doubts.items() if s not in self.stated}
        new = {act.slot: act.value for act in self.heard("doubt")}
        return {} if self.context.is_replay else old | new

    def heard(self, intent: str) -> list[Act]:
        acts = self.context.turn.user_acts or ()
        return [act for act in acts if (act.service, act.intent) == (self.service, intent)]

    def wants(self, *intents: str) -> bool:
        return not self.replies.keys().isdisjoint(intents)

    def facts(self, row: int | None) -> Row:
        return {} if row is None else self.pack.tables[self.service][row]

    def say(self, intent: str, slot: str = "", value: str = "", row: int | None = None) -> None:
        self.statements.append(Act(self.service, intent, slot, value, row))

    def ask(self, intent: str, slot: str = "", value: str = "", row: int | None = None) -> None:
        self.question = [Act(self.service, intent, slot, value, row)]

    def has_said(self, slot: str) -> bool:
        told = ("recommend", "inform", "book", "amend", "held")
        return any(act.slot == slot and act.intent in told for act in self.statements)
