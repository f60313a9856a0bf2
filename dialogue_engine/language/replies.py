"""Telling a plain yes from one with a condition, for trackers and agents that cannot."""

import re

from dialogue_engine.language.words import words

_YES = set(
    "yes yeah yea yep yup y aye sure ok okay alright correct right confirm confirmed absolutely "
    "definitely certainly perfect great fine good lovely ahead do proceed book reserve".split()
)
_COURTESIES = set(
    "please pls thanks thank you cheers that thats is it its sounds looks all go lets and very "
    "much would be".split()
)
_HEDGES = set(
    "but if unless only provided not dont wont cant never wait hold maybe perhaps except "
    "actually instead".split()
)
_BOOKED = re.compile(
    r"\b(?:i|i have|i.ve|your [\w ]{1,30} (?:is|are|has been|have been)|you.re|you are|that.s) "
    r"(?:now |all |successfully )*(?:booked|reserved|confirmed)\b"
    r"|^\W*(?:booked|booking confirmed)\b"
)


def is_plain_yes(utterance: str) -> bool:
    """Whether an utterance agrees, and says nothing else."""
    said = set(words(utterance))
    return bool(said & _YES) and said <= _YES | _COURTESIES and "?" not in utterance


def hedges(utterance: str) -> bool:
    return "?" in utterance or not _HEDGES.isdisjoint(words(utterance))


def says_booked(response: str) -> bool:
    """Whether a system's response plainly states that a booking has been made."""
    sentences = re.split(r"(?<=[.?!])\s", response.lower())
    return any(_BOOKED.search(sentence) and not hedges(sentence) for sentence in sentences)
