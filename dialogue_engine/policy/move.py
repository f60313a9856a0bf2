"""One service's share of a turn: what the user said about it, and the acts in reply."""

from dataclasses import dataclass, field
from functools import cached_property

from dialogue_engine import lookup
from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.memory import Memory, Thread
from dialogue_engine.packs import search, stock
from dialogue_engine.packs.booking import Booking, Desk, units_of
from dialogue_engine.packs.columns import Mask
from dialogue_engine.packs.matches import Matches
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
        """Return a row's cells, with its stock and its status as they now are."""
        if row is None:
            return {}
        pack, service = self.pack, self.service
        now = dict.fromkeys(pack.of_kind(service, "availability"), self.why_gone(row))
        facts = pack.tables[service][row]
        facts = facts | {s: why or facts.get(s, stock.AVAILABLE) for s, why in now.items()}
        if pack.of_kind(service, "stock") and (left := self.left(row)) is not None:
            facts[pack.stock(service)] = str(left)
        return facts

    def matches(self, constraints: Constraints) -> Matches:
        return search.matches(self.pack, self.service, constraints, self.on_offer)

    @cached_property
    def on_offer(self) -> Mask:
        """Which rows can be had. One that this user has booked can still be spoken of."""
        found = stock.on_offer(self.pack, self.service, self.context.today)
        if spent := [row for row in self._taken if self._is_spent(row)]:
            found = found.copy()
            found[spent] = False
        return found

    def why_gone(self, row: int) -> str:
        pack, service = self.pack, self.service
        spent = stock.when_none_left(pack, service) if self._is_spent(row) else ""
        return stock.reason(pack, service, row, self.context.today) or spent

    def left(self, row: int, ref: str = "") -> int | None:
        """Return how much of a row is left, apart from one booking. Sittings have no one figure."""
        limit = stock.limit(self.pack, self.service, row)
        if limit is None or self.pack.service(self.service).sitting:
            return None
        own = (b for b in self.memory.held(self.service) if b.row == row and b.ref != ref)
        return max(limit - self._taken.get(row, 0) - sum(units_of(self.pack, b) for b in own), 0)

    def _is_spent(self, row: int) -> bool:
        limit = stock.limit(self.pack, self.service, row)
        return limit is not None and row in self._taken and self._taken[row] >= limit

    @cached_property
    def _taken(self) -> dict[int, int]:
        if self.pack.service(self.service).sitting:
            return {}
        taken = self.desk.taken(self.context.dialogue, self.service)
        # A new version may have added rows since this turn's pack was loaded.
        return {row: n for row, n in taken.items() if row < len(self.pack.tables[self.service])}

    def say(self, intent: str, slot: str = "", value: str = "", row: int | None = None) -> None:
        self.statements.append(Act(self.service, intent, slot, value, row))

    def ask(self, intent: str, slot: str = "", value: str = "", row: int | None = None) -> None:
        self.question = [Act(self.service, intent, slot, value, row)]

    def has_said(self, slot: str) -> bool:
        told = ("recommend", "inform", "book", "amend", "held")
        return any(act.slot == slot and act.intent in told for act in self.statements)
