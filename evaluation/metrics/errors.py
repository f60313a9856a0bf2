"""Comparing a predicted state with the gold one, slot by slot."""

from typing import Literal, NamedTuple, get_args

from dialogue_engine.state import State
from dialogue_engine.values import agrees, alternatives

Kind = Literal["missed", "invented", "wrong"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class SlotError(NamedTuple):
    service: str
    slot: str
    kind: Kind
    gold: str
    predicted: str


class Comparison(NamedTuple):
    right: list[tuple[str, str]]
    errors: list[SlotError]


def compare(gold: State, predicted: State) -> Comparison:
    right, errors = [], []
    for service in {**gold, **predicted}:
        wanted, given = gold.get(service, {}), predicted.get(service, {})
        for slot in {**wanted, **given}:
            theirs, ours = wanted.get(slot, ""), given.get(slot, "")
            if theirs != ours and not agrees(ours, theirs):
                has_gold, has_own = alternatives(theirs), alternatives(ours)
                kind: Kind = "invented" if not has_gold else "wrong" if has_own else "missed"
                errors.append(SlotError(service, slot, kind, theirs, ours))
            elif alternatives(theirs):
                right.append((service, slot))
    return Comparison(right, errors)


def is_inherited(error: SlotError, earlier: list[SlotError]) -> bool:
    """Whether the turn before had the same error, so that this turn only carried it on."""
    return any(
        other[:3] == error[:3]
        and alternatives(other.gold) == alternatives(error.gold)
        and alternatives(other.predicted) == alternatives(error.predicted)
        for other in earlier
    )
