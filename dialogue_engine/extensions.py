"""What other packages add through entry points: methods, readers, metrics and formats."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any, Literal


def extensions(kind: Literal["methods", "readers", "metrics", "formats"]) -> dict[str, Any]:
    """Return, by name, the objects in the group `dialogue_portal.<kind>`."""
    return {each.name: each.load() for each in _installed().select(group=f"dialogue_portal.{kind}")}


@cache
def _installed() -> Any:
    return entry_points()
