"""Telling a plain yes from one with a condition, for trackers and agents that cannot."""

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


def is_plain_yes(utterance: str) -> bool:
    """Whether an utterance agrees, and says nothing else."""
    said = set(words(utterance))
    return bool(said & _YES) and said <= _YES | _COURTESIES and "?" not in utterance


def hedges(utterance: str) -> bool:
    return "?" in utterance or not _HEDGES.isdisjoint(words(utterance))
