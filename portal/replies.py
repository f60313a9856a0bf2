"""A reply as programs read it, from `chat --json` and from the API."""

from dialogue_engine import dialogue
from dialogue_engine.values import ALTERNATIVE


def act_values(turn: dialogue.Turn) -> dict[str, str]:
    """Return the values by their acts. Those of an act that is repeated have `|` between them."""
    found: dict[str, list[str]] = {}
    for act in turn.acts or ():
        if act.value:
            found.setdefault(str(act), []).append(act.value)
    return {act: ALTERNATIVE.join(values) for act, values in found.items()}
