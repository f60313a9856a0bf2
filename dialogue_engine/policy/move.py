"""One service's share of a turn: what the user said about it, and the acts in reply."""

from dataclasses import dataclass, field

from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.memory import Thread
from dialogue_engine.packs.pack import Pack, Row


@dataclass
class Move:
    context: Context
    pack: Pack
    service: str
    thread: Thread
    # The user's yes, no and the like, where they are meant for this service.
    replies: set[str]
    statements: list[Act] = field(default_factory=list)
    question: Act | None = None

    @property
    def slots(self) -> dict[str, str]:
        return self.context.state.get(self.service, {})

    @property
    def changed(self) -> set[str]:
        return {slot for service, slot, _ in self.context.changes if service == self.service}

    @property
    def requested(self) -> list[str]:
        acts = self.context.turn.user_acts or ()
        asked = [a.slot for a in acts if (a.service, a.intent) == (self.service, "request")]
        return list(dict.fromkeys([*self.thread.owed, *asked]))

    def preferred(self, rows: list[int]) -> list[int]:
        """Return the rows without what the user has ruled out, unless that leaves none."""
        turns = (*self.context.history, self.context.turn)
        acts = (act for turn in turns for act in turn.user_acts or () if act.intent == "exclude")
        out = {(a.slot, a.value) for a in acts if a.service == self.service}
        out -= set(self.slots.items())
        return [row for row in rows if out.isdisjoint(self.facts(row).items())] or rows

    def facts(self, row: int | None) -> Row:
        return {} if row is None else self.pack.tables[self.service][row]

    def say(self, intent: str, slot: str = "", value: str = "", row: int | None = None) -> None:
        self.statements.append(Act(self.service, intent, slot, value, row))

    def ask(self, intent: str, slot: str = "", value: str = "", row: int | None = None) -> None:
        self.question = Act(self.service, intent, slot, value, row)

    def has_said(self, slot: str) -> bool:
        told = ("recommend", "inform", "book", "amend")
        return any(act.slot == slot and act.intent in told for act in self.statements)
