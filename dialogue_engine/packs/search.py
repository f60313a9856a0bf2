"""Searching a service's table for the rows that meet a user's constraints."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from dialogue_engine import constraints as typed
from dialogue_engine.constraints import EQUALS, EXCLUDES, HIGHEST, LOWER_BOUNDS, ORDERS, Clause
from dialogue_engine.language.times import DAY
from dialogue_engine.packs import stock
from dialogue_engine.packs.columns import Column, Mask, Order, column
from dialogue_engine.packs.matches import Matches
from dialogue_engine.packs.pack import LIST_SEPARATOR, LISTING_KINDS, Pack
from dialogue_engine.values import first

# By slot, each as the state spells it.
Constraints = dict[str, str]

_FEW = 32
BOUND_OPERATORS = {"lower": ">=", "upper": "<="}
_COMPARISONS = {">": np.greater, ">=": np.greater_equal, "<": np.less, "<=": np.less_equal}


def clauses(pack: Pack, service: str, slot: str, text: str) -> typed.Constraint:
    """Return a constraint's clauses. Where a slot has a `bound`, a plain value is that bound."""
    if (bound := pack.slot(service, slot).bound) and text and typed.is_plain(text):
        return (Clause(BOUND_OPERATORS[bound], first(text)),)
    return typed.parse(text)


def applies(pack: Pack, service: str, slot: str, text: str) -> bool:
    """Whether the table can be searched by a constraint: a bound needs an order, for one."""
    if slot not in pack.columns.get(service, ()):
        return False
    cells = column(pack, service, slot)
    return all(
        cells.is_ordered if operator in ORDERS else not math.isnan(cells.rank(value))
        for operator, value in clauses(pack, service, slot, text)
        if operator not in (EQUALS, EXCLUDES)
    )


def order_of(constraints: Constraints) -> tuple[str, str] | None:
    """Return the slot that the rows are to be ordered by, and which end comes first."""
    orders = (
        (slot, clause.operator)
        for slot, text in constraints.items()
        for clause in typed.parse(text)
        if clause.operator in ORDERS
    )
    return next(orders, None)


def matches(
    pack: Pack, service: str, constraints: Constraints, among: Mask | None = None
) -> Matches:
    """Return the rows that meet every constraint, best first. By default they are on offer."""
    meets = stock.on_offer(pack, service) if among is None else among
    for slot in constraints:
        meets = meets & _meeting(pack, service, constraints, slot)
    return Matches(meets, list(dict.fromkeys(_orders(pack, service, constraints))))


def missed(pack: Pack, service: str, constraints: Constraints, row: int) -> list[str]:
    """Return the slots whose constraints a row does not meet."""
    return [slot for slot in constraints if not _meeting(pack, service, constraints, slot)[row]]


def unmet(pack: Pack, service: str, constraints: Constraints, row: int) -> list[str]:
    """Return the constraints that a row misses, or else the order by which another comes first."""
    if (misses := missed(pack, service, constraints, row)) or not (order := order_of(constraints)):
        return misses
    ranks = column(pack, service, order[0]).ranks
    best = matches(pack, service, constraints)[:1]
    return [] if best and ranks[row] == ranks[best[0]] else [order[0]]


def nearest(pack: Pack, service: str, constraints: Constraints, among: Mask) -> int | None:
    """Return the row that misses the fewest constraints, but none that a search must have."""
    firm = (*pack.schema[service].required_to_search, pack.key(service))
    narrow = pack.service(service).narrow
    size = len(pack.tables[service])
    misses, weights, gaps = np.zeros(size), np.zeros(size), np.zeros(size)
    misses[~among] = math.inf
    for slot, text in constraints.items():
        fails = ~_meeting(pack, service, constraints, slot)
        misses[fails] += math.inf if slot in firm else 1
        # The first slot that is worth asking about is the last that a user would give up.
        weights[fails] += len(narrow) - narrow.index(slot) if slot in narrow else 0
        cells = column(pack, service, slot)
        wanted = [cells.rank(first(c.value)) for c in clauses(pack, service, slot, text)]
        if known := [rank for rank in wanted if not math.isnan(rank)]:
            gap = np.min([abs(cells.ranks[fails] - rank) for rank in known], axis=0)
            gaps[fails] += np.nan_to_num(gap, nan=math.inf)
    fewest = np.flatnonzero(misses == misses.min())
    fewest = fewest[weights[fewest] == weights[fewest].min()]
    best = int(fewest[gaps[fewest].argmin()])
    # A row that meets no constraint at all is near to nothing, unless a bound shows how near.
    is_near = misses[best] < len(constraints) or (misses[best] == 1 and _has_bound(constraints))
    return best if is_near else None


def spread(pack: Pack, service: str, slot: str, rows: Sequence[int]) -> Counter[str]:
    """Count the values that some rows have for a slot."""
    cells = column(pack, service, slot)
    counts = _tally(cells, rows)
    is_list = pack.kind(service, slot) in LISTING_KINDS
    found: Counter[str] = Counter()
    for code in np.flatnonzero(counts).tolist():
        value = cells.values[code]
        for part in value.split(LIST_SEPARATOR) if is_list else [value]:
            found[part.strip()] += int(counts[code])
    del found[""]
    return found


def variety(pack: Pack, service: str, slot: str, rows: Sequence[int]) -> int:
    """Return how many different cells some rows have for a slot."""
    cells = column(pack, service, slot)
    if len(rows) <= _FEW:
        return len({cells.codes[row] for row in rows})
    return int(np.count_nonzero(_tally(cells, rows)))


def _tally(cells: Column, rows: Sequence[int]) -> NDArray[np.intp]:
    return np.bincount(cells.codes[rows.mask if isinstance(rows, Matches) else list(rows)])


def information(counts: Counter[str]) -> float:
    """How much the answer to a question would narrow the choice, in bits."""
    total = counts.total()
    return sum(count / total * math.log2(total / count) for count in counts.values())


def _has_bound(constraints: Constraints) -> bool:
    return any(c.operator in typed.BOUNDS for t in constraints.values() for c in typed.parse(t))


def _meeting(pack: Pack, service: str, constraints: Constraints, slot: str) -> Mask:
    """An unknown cell meets no value and no bound, and is not excluded either."""
    cells = column(pack, service, slot)
    meets = np.ones(len(cells.codes), np.bool_)
    for operator, value in clauses(pack, service, slot, constraints[slot]):
        if operator == EQUALS:
            meets &= cells.having(value)
        elif operator == EXCLUDES:
            meets &= ~cells.having(value)
        elif operator not in ORDERS:
            limit = _limit(pack, service, constraints, slot, value)
            meets &= _COMPARISONS[operator](cells.ranks, limit)
    return meets


def _limit(pack: Pack, service: str, constraints: Constraints, slot: str, bound: str) -> float:
    """Return a bound's rank in its column."""
    limit = column(pack, service, slot).rank(bound)
    if pack.kind(service, slot) == "time" and pack.slot(service, slot).bound == "upper":
        # An end at midnight, or before the start that is asked for, is on the next day.
        starts = (
            column(pack, service, start).rank(first(constraints.get(start, "")))
            for start in pack.starts(service)
        )
        if limit == 0 or any(limit < start for start in starts):
            limit += DAY
    return limit


def _orders(pack: Pack, service: str, constraints: Constraints) -> Iterator[Order]:
    """Rows go by the order that was asked for, and then by how close they are to the bounds."""
    wanted = [(order[1] == HIGHEST, order[0])] if (order := order_of(constraints)) else []
    wanted += sorted(
        (clause.operator not in LOWER_BOUNDS, slot)
        for slot, text in constraints.items()
        for clause in clauses(pack, service, slot, text)
        if clause.operator in typed.BOUNDS
    )
    for is_falling, slot in wanted:
        cells = column(pack, service, slot)
        yield cells.falling if is_falling else cells.rising
