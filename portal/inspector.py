"""What the inspector shows of a turn, whether it comes from a chat or from a run."""

from typing import NamedTuple

from dialogue_engine import dialogue
from dialogue_engine import state as states
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import State
from evaluation.conversations.models import Turn

_COLUMNS = 6


class SlotView(NamedTuple):
    slot: str
    value: str
    # "new", "changed", "removed" or ""
    change: str
    before: str


class Matches(NamedTuple):
    service: str
    total: int
    columns: list[str]
    rows: list[list[str]]


class Inspected(NamedTuple):
    turn: Turn
    record: dialogue.Turn
    state: dict[str, list[SlotView]]
    matches: list[Matches]
    # Each stage, its milliseconds, and its percentage of the whole.
    timings: list[tuple[str, float, float]]


def inspect_turn(turn: Turn) -> Inspected:
    record, pack = turn.record, turn.pack_then()
    earlier = Turn.objects.done().filter(conversation=turn.conversation_id, index__lt=turn.index)
    last = earlier.order_by("index").values_list("record", flat=True).last()
    total = sum(record.ms.values()) or 1
    return Inspected(
        turn,
        record,
        marked_state((last and last.state) or {}, record.state or {}),
        matches_of(record, pack) if pack else [],
        [(stage, ms, round(100 * ms / total, 1)) for stage, ms in record.ms.items()],
    )


def marked_state(before: State, after: State) -> dict[str, list[SlotView]]:
    changed = {(service, slot) for service, slot, _ in states.changes(before, after)}
    marked: dict[str, list[SlotView]] = {}
    for service in {**before, **after}:
        for slot in {**before.get(service, {}), **after.get(service, {})}:
            old, new = states.get(before, service, slot), states.get(after, service, slot)
            change = "new" if not old else "changed" if new else "removed"
            view = SlotView(slot, new, change if (service, slot) in changed else "", old)
            marked.setdefault(service, []).append(view)
    return marked


def matches_of(record: dialogue.Turn, pack: Pack) -> list[Matches]:
    return [_matches(pack, lookup) for lookup in record.lookups]


def _matches(pack: Pack, lookup: dialogue.Lookup) -> Matches:
    # Uploaded turns may speak of rows that this pack does not have.
    service, table = lookup.service, pack.tables.get(lookup.service, [])
    wanted = [pack.key(service), *pack.service(service).describe, *pack.columns.get(service, ())]
    columns = list(dict.fromkeys(wanted))[:_COLUMNS]
    rows = [
        [table[r].get(column, "") for column in columns] for r in lookup.rows if 0 <= r < len(table)
    ]
    return Matches(service, lookup.count, columns, rows)
