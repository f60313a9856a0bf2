"""Variations that teach a tracker to copy values and to read text as visitors type it."""

import re
from collections.abc import Sequence
from random import Random

_ONSETS = "b br c ch d dr f fl g gr h j k l m n p pr r s sh st t th v w y z".split()
_VOWELS = "a e i o u ai ea ou oo".split()
_ENDINGS = "by ton ley ford wick ham n r ll ck sh na ra mo st".split()


def mistype(text: str, random: Random) -> str:
    """Drop, double or swap a letter in one of the longer words."""
    found = list(re.finditer(r"[A-Za-z]{5,}", text))
    if not found:
        return text
    word = random.choice(found)
    at = random.randrange(word.start() + 1, word.end() - 1)
    slip = random.choice([text[at + 1], text[at] * 2 + text[at + 1], text[at + 1] + text[at]])
    return text[:at] + slip + text[at + 2 :]


def without_punctuation(text: str) -> str:
    return re.sub(r"[,!?']|\.(?!\d)", "", text)


def invented(like: str, vocabulary: Sequence[str], random: Random) -> str:
    """Return a made-up value of the same kind: a time for a time, else a name."""
    if re.fullmatch(r"\d\d:\d\d", like):
        return (
            f"{random.randrange(24):02}:{random.choice([0, 15, 30, 45, random.randrange(60)]):02}"
        )
    if like.isdigit():
        return str(random.randrange(9, 25))

    def word() -> str:
        if vocabulary and random.random() < 0.5:
            return random.choice(vocabulary)
        syllables = (random.choice(_ONSETS) + random.choice(_VOWELS) for _ in range(2))
        return "".join(syllables)[: random.randrange(3, 7)] + random.choice(_ENDINGS)

    # The last word often tells the kind of place, as in "hotel" or "museum".
    *head, last = like.split()
    return " ".join(
        [*(word() for _ in head[:2]), last if head and random.random() < 0.7 else word()]
    )


def swap(texts: Sequence[str], old: str, new: str) -> list[str]:
    """Replace a value wherever it stands as whole words, with or without its "the"."""
    pattern = re.compile(rf"(?<![\w:]){re.escape(old.removeprefix('the '))}(?![\w:])")
    return [pattern.sub(new, text) for text in texts]
