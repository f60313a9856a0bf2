"""Which of MultiWOZ's rows meet a state, as the standard Inform score reckons it.

This is looser than the bot's own search in some ways and stricter in others, on purpose: figures
must agree with published ones. Names match in part, a train that arrives after midnight counts as
arriving early, and any other value must be spelt as the table spells it.
"""

from collections import defaultdict
from functools import cache

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from dialogue_engine.packs.pack import Pack
from evaluation.metrics.standard_values import IGNORED, minutes_of, standard_value

_FUZZY = {"name", "food", "departure", "destination"}
_SIMILAR = 89.5  # 90, once rounded
_UNSEARCHED = {"openhours", "takesbookings", "introduction", "signature"}


class Venues:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._rows_with = cache(self._find_rows_with)
        self._column = cache(self._index_column)

    def matching(self, service: str, wishes: dict[str, str]) -> frozenset[str | int]:
        """Return what identifies each matching row: a train's id, or else its number."""
        table = self._pack.tables.get(service, [])
        found = [
            self._rows_with(service, slot, standard_value(slot, value))
            for slot, value in wishes.items()
            if slot in self._pack.columns.get(service, ())
            and slot not in _UNSEARCHED
            and value not in IGNORED
        ]
        rows = frozenset.intersection(*sorted(found, key=len)) if found else range(len(table))
        return frozenset(table[row].get("trainid", row) for row in rows)

    def _index_column(self, service: str, slot: str) -> dict[str, list[int]]:
        column = defaultdict(list)
        for number, row in enumerate(self._pack.tables[service]):
            column[standard_value(slot, row.get(slot, ""))].append(number)
        return column

    def _find_rows_with(self, service: str, slot: str, wish: str) -> frozenset[int]:
        column = self._column(service, slot)
        if slot in ("leaveat", "arriveby"):
            limit, sign = minutes_of(wish), 1 if slot == "leaveat" else -1
            cells = [cell for cell in column if sign * (minutes_of(cell) - limit) >= 0]
        elif slot in _FUZZY:
            cells = [cell for cell in column if _contains_alike(cell, wish)]
        else:
            cells = [wish]
        # A row whose value is unknown cannot be ruled out.
        return frozenset(row for cell in (*cells, "") for row in column.get(cell, ()))


def _contains_alike(cell: str, wish: str) -> bool:
    """FuzzyWuzzy's partial ratio of 90, which tries only the windows where a block matches."""
    short, long = sorted((cell, wish), key=len)
    if fuzz.partial_ratio(short, long) < _SIMILAR:
        return False
    blocks = Levenshtein.opcodes(short, long).as_matching_blocks()
    starts = {max(0, block.b - block.a) for block in blocks}
    return any(fuzz.ratio(short, long[at : at + len(short)]) >= _SIMILAR for at in starts)
