"""How what a user now says of a slot combines with what they said of it before."""

from collections.abc import Sequence

from dialogue_engine import constraints as typed
from dialogue_engine.constraints import (
    BOUNDS,
    EQUALS,
    EXCLUDES,
    LOWER_BOUNDS,
    ORDERS,
    UPPER_BOUNDS,
    Clause,
)
from dialogue_engine.language.numbers import amount
from dialogue_engine.language.times import minutes
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.search import clauses
from dialogue_engine.values import ALTERNATIVE, DONTCARE, alternatives, normalise


def merged(pack: Pack, service: str, slot: str, held: str, new: Sequence[Clause]) -> str:
    """Return a slot's text after new clauses. An old clause stays unless a new one overrules it."""
    is_list = pack.kind(service, slot) == "list"
    kept = [] if normalise(held) == DONTCARE else list(clauses(pack, service, slot, held))
    said: list[Clause] = []
    for clause in new:
        kept = [rest for old in kept if (rest := _surviving(old, clause, is_list))]
        if clause.operator == EQUALS and not is_list:  # "Monday, or Tuesday" in two items.
            clause = _joined(EQUALS, [*said, clause])
            said = [each for each in said if each.operator != EQUALS]
        said.append(clause)
    found = [clause for clause in (*kept, *said) if clause.operator != EXCLUDES]
    if (excluded := _joined(EXCLUDES, [*kept, *said])).value:
        found.append(excluded)
    own = {"lower": LOWER_BOUNDS, "upper": UPPER_BOUNDS, None: ()}[pack.slot(service, slot).bound]
    # A strict bound on a number stays one, or "anything cheaper?" would find the same row again.
    is_own = len(found) == 1 and found[0].operator in own
    if is_own and (found[0].operator.endswith("=") or pack.kind(service, slot) == "time"):
        return found[0].value
    if own:  # Beside other clauses, the plain value has to be spelt as the bound that it is.
        found = [
            Clause(own[1], c.value) if c.operator == EQUALS and found[1:] else c for c in found
        ]
    return typed.spell(found)


def _joined(operator: str, among: Sequence[Clause]) -> Clause:
    values = [v for c in among if c.operator == operator for v in c.value.split(ALTERNATIVE)]
    return Clause(operator, ALTERNATIVE.join(dict.fromkeys(values)))


def _surviving(old: Clause, new: Clause, is_list: bool) -> Clause | None:
    """Return what is left of an old clause beside a new one."""
    operators = {old.operator, new.operator}
    if operators == {EQUALS, EXCLUDES} and (is_list or new.operator == EXCLUDES):
        rest = [
            v for v in old.value.split(ALTERNATIVE) if normalise(v) not in alternatives(new.value)
        ]
        # After "Thai", "not Italian" adds nothing, but "not Thai" takes it back.
        return Clause(old.operator, ALTERNATIVE.join(rest)) if rest else None
    if new.operator == EQUALS:
        return old if is_list else None
    if old.operator == EQUALS:
        return old if new.operator == EXCLUDES else None
    if operators <= {*BOUNDS}:
        return old if _make_a_range(old, new) else None
    return None if operators <= {*ORDERS} else old


def _make_a_range(one: Clause, other: Clause) -> bool:
    low, high = sorted((one, other), key=lambda clause: clause.operator in UPPER_BOUNDS)
    if low.operator not in LOWER_BOUNDS or high.operator not in UPPER_BOUNDS:
        return False
    start, end = (minutes(c.value) if ":" in c.value else amount(c.value) for c in (low, high))
    return start is not None and end is not None and start < end
