"""Searching a service's table for what the user wishes."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache

from dialogue_engine.packs.pack import Pack, Row
from dialogue_engine.values import alternatives, minutes, normalise

Wishes = dict[str, str]

_DAY = 24 * 60


def matches(pack: Pack, service: str, wishes: Wishes) -> list[int]:
    """Return the rows that meet every wish, best first: the closest to the user's bounds."""
    rows = set(range(len(pack.tables[service])))
    bounds = _bounds(pack, service, wishes)
    for slot in wishes.keys() - bounds.keys():
        rows &= _having(pack, service, slot, wishes[slot])
    margins = {row: [margin(row) for margin in bounds.values()] for row in sorted(rows)}
    return sorted((r for r in margins if min(margins[r], default=0) >= 0), key=margins.__getitem__)


def missed(pack: Pack, service: str, wishes: Wishes, row: int) -> list[str]:
    """Return the wishes that a row does not meet."""
    bounds = _bounds(pack, service, wishes)
    return [
        slot
        for slot, wish in wishes.items()
        if (
            bounds[slot](row) < 0
            if slot in bounds
            else row not in _having(pack, service, slot, wish)
        )
    ]


def nearest(pack: Pack, service: str, wishes: Wishes, excluded: set[int]) -> list[int]:
    """Return the rows that miss the fewest wishes, and none that a search must have."""
    narrow = pack.service(service).narrow
    firm = {s: wishes[s] for s in pack.schema[service].required_to_search if s in wishes}
    bounds = _bounds(pack, service, wishes)
    # The first slot that is worth asking about is the last that a user would give up.
    weight = {slot: len(narrow) - index for index, slot in enumerate(narrow)}

    def cost(row: int) -> tuple[float, ...]:
        misses = missed(pack, service, wishes, row)
        distance = sum(
            -bounds[s](row) if s in bounds else _distance(pack, service, s, wishes, row)
            for s in misses
        )
        return len(misses), sum(weight.get(slot, 0) for slot in misses), distance

    costs = {row: cost(row) for row in matches(pack, service, firm) if row not in excluded}
    ranked = sorted(costs, key=costs.__getitem__)
    # A row that meets no wish at all is near to nothing.
    return [row for row in ranked if costs[row][0] == costs[ranked[0]][0] < len(wishes)]


def _distance(pack: Pack, service: str, slot: str, wishes: Wishes, row: int) -> float:
    """How far a row's value is from a wish: by number, by the clock, or in the schema's list."""
    listed = list(map(normalise, pack.schema[service].slot[slot].possible_values))
    pair = [normalise(each.get(slot, "")) for each in (wishes, pack.tables[service][row])]
    gap = abs(_column(pack, service, slot)[row] - _amount(pack, service, slot, wishes))
    if math.isnan(gap) and set(pair) <= set(listed):
        return abs(listed.index(pair[0]) - listed.index(pair[1]))
    return 0 if math.isnan(gap) else gap


def spread(pack: Pack, service: str, slot: str, rows: Sequence[int]) -> Counter[str]:
    """Count the values that some rows have for a slot."""
    table = pack.tables[service]
    return Counter(table[row][slot] for row in rows if slot in table[row])


def information(counts: Counter[str]) -> float:
    """How much the answer to a question would narrow the choice, in bits."""
    total = counts.total()
    return sum(count / total * math.log2(total / count) for count in counts.values())


def _having(pack: Pack, service: str, slot: str, wish: str) -> set[int]:
    index = _index(pack, service, slot)
    found = [index[key] for key in alternatives(wish) if key in index]
    return found[0] if len(found) == 1 else set().union(*found)


@lru_cache(maxsize=512)
def _index(pack: Pack, service: str, slot: str) -> dict[str, set[int]]:
    index = defaultdict(set)
    for number, row in enumerate(pack.tables[service]):
        index[normalise(row.get(slot, ""))].add(number)
    return dict(index)


def _bounds(pack: Pack, service: str, wishes: Wishes) -> dict[str, Callable[[int], float]]:
    """For each bound among the wishes, by how much a row clears it. Lower bounds come first."""

    def margin(slot: str, sign: int) -> Callable[[int], float]:
        limit, column = _amount(pack, service, slot, wishes), _column(pack, service, slot)
        return lambda row: (
            -math.inf if math.isnan(gap := sign * (column[row] - limit)) else gap  # Unknown fails.
        )

    return {
        slot: margin(slot, sign)
        for bound, sign in (("lower", 1), ("upper", -1))
        for slot in wishes
        if pack.slot(service, slot).bound == bound
    }


@lru_cache(maxsize=512)
def _column(pack: Pack, service: str, slot: str) -> list[float]:
    return [_amount(pack, service, slot, row) for row in pack.tables[service]]


def _amount(pack: Pack, service: str, slot: str, row: Row) -> float:
    about = pack.slot(service, slot)
    if about.kind != "time":
        number = re.search(r"-?\d+(\.\d+)?", row.get(slot, "").replace(",", ""))
        return float(number[0]) if number else math.nan
    time = minutes(row.get(slot, ""))
    if time is None:
        return math.nan
    if about.bound == "upper":
        starts = (v for s, v in row.items() if pack.slot(service, s).bound == "lower")
        # An end that comes before its start, or at midnight, is on the next day.
        if time == 0 or any(time < (minutes(start) or 0) for start in starts):
            return time + _DAY
    return time
