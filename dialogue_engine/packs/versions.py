"""A pack's next version, in which each row keeps its number.

Acts and bookings refer to rows by number. So a row that is still there stays in its place, a new
one is added at the end, and one that has gone stays too, marked as retired.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from msgspec.structs import replace

from dialogue_engine.packs.pack import RETIRED, Pack, Row
from dialogue_engine.packs.phrases import spaced
from dialogue_engine.packs.topics import topic_of

_CODES = ("sku", "id", "ref", "reference", "code", "stock_no", "reg", "isbn", "barcode")
_CHANGING = ("money", "stock", "availability", "description", "bookkeeping", "name")
# Beyond this, rows that share a name are no longer compared each with each.
_MOST_COMPARED = 50


def next_version(old: Pack, new: Pack) -> Pack:
    """Return `new` with its rows in the places that they have in `old`."""
    if len(old.schema) == len(new.schema) == 1:
        new = _renamed(new, next(iter(old.schema)))
    schema, tables, services = dict(new.schema), dict(new.tables), dict(new.settings.services)
    for service in old.schema:
        if service not in new.schema:  # Earlier turns and bookings still speak of it.
            schema[service], services[service] = old.schema[service], old.service(service)
        if service in old.tables:
            tables[service] = _Succession(old, new, service).rows()
    return Pack(schema, tables, replace(new.settings, services=services), new.wording)


def _renamed(pack: Pack, name: str) -> Pack:
    """A lone service is the same one, whatever this month's file is called."""
    [(own, service)] = pack.schema.items()
    settings = replace(pack.settings, services={name: pack.service(own)})
    tables = {name: pack.tables[own]} if own in pack.tables else {}
    return Pack({name: replace(service, name=name)}, tables, settings, pack.wording)


class _Succession:
    def __init__(self, old: Pack, new: Pack, service: str) -> None:
        self._key = new.key(service) or old.key(service)
        self._new = new.tables.get(service, [])
        self._old = old.tables[service]
        if (key := old.key(service)) != self._key:
            self._old = [row | {self._key: row.get(key, "")} for row in self._old]
        self._lasting = [
            slot
            for slot in new.columns.get(service, ())
            if slot in old.columns[service]
            and slot not in (self._key, new.stock(service))
            and new.kind(service, slot) not in _CHANGING
        ]
        self._telling = [s for s in self._lasting if topic_of(spaced(s)).tells_apart]
        self._dates = [s for s in self._telling if new.kind(service, s) == "date"]
        # By each old row's number, the place of the new row that it has become.
        self._heirs: dict[int, int] = {}

    def rows(self) -> list[Row]:
        self._pair(lambda row: self._cells(row, self._lasting, self._code(row)))
        self._pair(lambda row: self._cells(row, self._lasting))
        # What is left has had a cell put right, or else is another thing of the same name.
        self._pair(self._code, self._is_alike)
        self._pair(lambda row: self._cells(row, self._telling), self._is_alike)
        kept = [
            self._new[self._heirs[at]] if at in self._heirs else row | {RETIRED: "yes"}
            for at, row in enumerate(self._old)
        ]
        placed = set(self._heirs.values())
        return kept + [row for at, row in enumerate(self._new) if at not in placed]

    def _pair(
        self, identity: Callable[[Row], Hashable], test: Callable[[Row, Row], bool] | None = None
    ) -> None:
        """Pair off the rows that are left and have the same identity, if they pass the test."""
        waiting, placed = defaultdict(list), set(self._heirs.values())
        for at in reversed(range(len(self._old))):
            if at not in self._heirs and (own := identity(self._old[at])):
                waiting[own].append(at)
        for place, row in enumerate(self._new):
            same = [] if place in placed else waiting.get(identity(row), [])
            for back in range(1, min(len(same), _MOST_COMPARED) + 1):
                if test is None or test(self._old[same[-back]], row):
                    self._heirs[same.pop(-back)] = place
                    break

    def _cells(self, row: Row, slots: Sequence[str], code: str = "") -> tuple[str, ...]:
        return (code, *(row.get(slot, "").casefold() for slot in (self._key, *slots)))

    def _code(self, row: Row) -> str:
        return next((row[slot] for slot in _CODES if slot in row), "")

    def _is_alike(self, old: Row, new: Row) -> bool:
        """Whether at most a third of what lasts has changed, and neither its code nor its date."""
        codes = {self._code(old), self._code(new)} - {""}
        if len(codes) > 1 or any(old.get(slot) != new.get(slot) for slot in self._dates):
            return False
        before, after = (self._cells(row, self._lasting)[1:] for row in (old, new))
        changed = sum(a != b for a, b in zip(before, after, strict=True))
        is_renamed = before[0] != after[0]
        return changed <= max(len(before) / 3, 0 if is_renamed else 1)
