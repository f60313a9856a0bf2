"""Which of MultiWOZ's rows meet a state, as the standard Inform score reckons it.

This is looser than the bot's own search, on purpose: figures must agree with published ones.
Names match in part, and a train that arrives after midnight counts as arriving early.
"""

import re
from collections import defaultdict
from functools import cache

from rapidfuzz import fuzz

from dialogue_engine.language.times import minutes
from dialogue_engine.packs.pack import Pack
from dialogue_engine.values import DONTCARE, first, normalise

_FUZZY = {"name", "food", "departure", "destination"}
_SIMILAR = 89.5  # 90, once rounded
_AMENITIES = {"parking", "internet"}
_SAME_FOOD = {"english": "british", "brazilian": "portuguese"}
_PARTS_OF_DAY = {"morning": 8 * 60, "lunch": 12 * 60, "afternoon": 13 * 60}


class Venues:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._rows_with = cache(self._find_rows_with)
        self._column = cache(self._index_column)

    def matching(self, service: str, wishes: dict[str, str]) -> frozenset[str | int]:
        """Return what identifies each matching row: a train's id, or else its number."""
        table = self._pack.tables.get(service, [])
        found = [
            self._rows_with(service, slot, first(value).lower().strip())
            for slot, value in wishes.items()
            if slot in self._pack.columns.get(service, ())
            and normalise(value) not in ("", DONTCARE)
        ]
        rows = frozenset.intersection(*sorted(found, key=len)) if found else range(len(table))
        return frozenset(table[row].get("trainid", row) for row in rows)

    def _index_column(self, service: str, slot: str) -> dict[str, list[int]]:
        column = defaultdict(list)
        for number, row in enumerate(self._pack.tables[service]):
            column[row.get(slot, "").lower()].append(number)
        return column

    def _find_rows_with(self, service: str, slot: str, wish: str) -> frozenset[int]:
        column = self._column(service, slot)
        if slot in ("leaveat", "arriveby"):
            limit, sign = _minutes(wish), 1 if slot == "leaveat" else -1
            cells = [cell for cell in column if sign * (_minutes(cell) - limit) >= 0]
        elif slot in _FUZZY:
            wish = (
                _SAME_FOOD.get(wish, wish)
                .replace("&", "and")
                .replace(" - ", "-")
                .replace(" '", "'")
            )
            cells = [cell for cell in column if _contains_alike(cell, wish)]
            if not cells and (snapped := self._pack.snap(service, slot, wish)):
                cells = [snapped.lower()]
        else:
            wish = "yes" if slot in _AMENITIES and wish == "free" else wish
            cells = [cell for cell in column if normalise(cell) == normalise(wish)]
        # A row whose value is unknown cannot be ruled out.
        return frozenset(row for cell in (*cells, "") for row in column.get(cell, ()))


def _contains_alike(one: str, other: str) -> bool:
    """A partial ratio of 90. RapidFuzz's own also tries windows cut short, which is too lenient."""
    short, long = sorted((one, other), key=len)
    windows = (long[start : start + len(short)] for start in range(len(long) - len(short) + 1))
    is_close = fuzz.partial_ratio(short, long) >= _SIMILAR
    return is_close and any(fuzz.ratio(short, window) >= _SIMILAR for window in windows)


@cache
def _minutes(text: str) -> int:
    text = re.sub(r"^(by|after|before) |[.,?]$|(?<=\d\d:\d\d) (?![ap]).*", "", text)
    text = re.sub(r"^(\d\d?)(\d\d)?$", lambda m: f"{m[1]}:{m[2] or '00'}", text)
    return minutes(text) or _PARTS_OF_DAY.get(text, 0)
