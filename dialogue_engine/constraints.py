"""What a slot of the state can hold: a value, a bound, an exclusion, an order, or several at once.

Each constraint has one spelling as text, which docs/meanings.md lists. A plain value is itself.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

EQUALS, EXCLUDES = "=", "!="
LOWER_BOUNDS, UPPER_BOUNDS = (">", ">="), ("<", "<=")
BOUNDS = (*LOWER_BOUNDS, *UPPER_BOUNDS)
LOWEST, HIGHEST = ORDERS = ("lowest", "highest")
# In the order in which a constraint's clauses are spelt.
OPERATORS = (EQUALS, EXCLUDES, *BOUNDS, *ORDERS)

_AND = " & "
_SPELT_ORDERS = {f"({order})": order for order in ORDERS}


class Clause(NamedTuple):
    """One condition. With `=` and `!=`, the value may list several, as in `north|south`."""

    operator: str
    value: str = ""

    def __str__(self) -> str:
        return f"({self.operator})" if self.operator in ORDERS else f"{self.operator} {self.value}"


Constraint = tuple[Clause, ...]


@lru_cache(maxsize=1 << 16)
def parse(text: str) -> Constraint:
    """Read a state's value. Text that is not made of clauses, such as "B & B", is a plain value."""
    parts = [part.strip() for part in text.split(_AND)]
    clauses = [clause for part in parts if (clause := _clause(part))]
    if len(clauses) == len(parts):
        return _in_order(clauses)
    return (Clause(EQUALS, text),) if text else ()


def spell(clauses: Iterable[Clause]) -> str:
    ordered = _in_order(clauses)
    if len(ordered) == 1 and ordered[0].operator == EQUALS and is_plain(ordered[0].value):
        return ordered[0].value
    return _AND.join(map(str, ordered))


def spaced(text: str) -> str:
    """Return a constraint as it is spelt, from one typed without spaces, such as ">=4"."""
    return re.sub(r"(^|&)\s*([<>]=?|!=)\s*", lambda m: f"{m[1] and '& '}{m[2]} ", text)


def is_plain(text: str) -> bool:
    return parse(text) in ((), (Clause(EQUALS, text),))


def _clause(text: str) -> Clause | None:
    if text in _SPELT_ORDERS:
        return Clause(_SPELT_ORDERS[text])
    operator, _, value = text.partition(" ")
    is_known = operator in OPERATORS and operator not in ORDERS
    return Clause(operator, value.strip()) if is_known and value else None


def _in_order(clauses: Iterable[Clause]) -> Constraint:
    return tuple(sorted(set(clauses), key=lambda c: (OPERATORS.index(c.operator), c.value)))
