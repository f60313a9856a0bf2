"""Splitting text into words that can be compared."""

import re
import unicodedata

NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
).split()
_SYNONYMS = {word: str(n) for n, word in enumerate(NUMBER_WORDS)} | {"center": "centre"}
_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    """Split text into normalised words."""
    text = unicodedata.normalize("NFKC", text).lower()
    text = text.replace("&", " and ").replace("'", "").replace("\u2019", "")
    return [_SYNONYMS.get(word, word) for word in _WORD.findall(text)]


def times_said(value: str, text: str) -> int:
    """Return how often a value stands in a text, as whole words."""
    own, said = words(value), words(text)
    return sum(said[at : at + len(own)] == own for at in range(len(said))) if own else 0
