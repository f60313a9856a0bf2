"""Responses with placeholders in place of their facts."""

from collections.abc import Iterable


def delexicalise(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """Replace each (start, end, slot) span of characters by `[slot]`. The first overlap wins."""
    pieces, position = [], 0
    for start, end, slot in sorted(spans):
        if position <= start < end:
            pieces += [text[position:start], f"[{slot}]"]
            position = end
    return "".join([*pieces, text[position:]])
