"""Responses with placeholders in place of their facts."""

import re
from collections.abc import Iterable
from functools import lru_cache

Span = tuple[int, int]

# Words as MultiWOZ 2.1 counts them, where endings and punctuation stand alone; and as spaces do.
_TOKEN = re.compile(r"\S+?(?=(?:n't|'(?:s|m|d|re|ve|ll))?[.,?!;:)]*(?:\s|$))", re.IGNORECASE)
_WORD = re.compile(r"\S+")


def locate(text: str, value: str, first: int, last: int) -> Span | None:
    """Return where a value stands in a text, given the numbers of its first and last word.

    The official MultiWOZ 2.1 counts tokenised words in a text that is not tokenised, so each
    span is checked against its value, and looked for nearby where it does not fit.
    """
    counted = [
        (words[first][0], words[last][1])
        for words in _words(text)
        if 0 <= first <= last < len(words)
    ]
    wanted = "".join(value.lower().split())
    for start, end in counted:
        if "".join(text[start:end].lower().split()) == wanted:
            return start, end
    near = counted[0][0] if counted else len(text)
    pattern = r"\s*".join(map(re.escape, wanted))
    found = (
        [m.span() for m in re.finditer(rf"(?<!\w){pattern}(?!\w)", text, re.I)] if wanted else []
    )
    # A value that is put in other words, as "two" for 2, is where its tokens say.
    return min(found or counted[:1], key=lambda span: abs(span[0] - near), default=None)


@lru_cache(maxsize=4)
def _words(text: str) -> list[list[Span]]:
    return [[match.span() for match in each.finditer(text)] for each in (_TOKEN, _WORD)]


def delexicalise(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """Replace each (start, end, slot) span of characters by `[slot]`. The first overlap wins."""
    pieces, position = [], 0
    for start, end, slot in sorted(spans):
        if position <= start < end:
            pieces += [text[position:start], f"[{slot}]"]
            position = end
    return "".join([*pieces, text[position:]])
