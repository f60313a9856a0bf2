"""Checking a response against its acts: it must state their facts, and no others."""

import re
from collections.abc import Iterable, Sequence

from dialogue_engine.acts import Act
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases
from dialogue_engine.values import (
    ALTERNATIVE,
    DONTCARE,
    SWITCHES,
    normalise,
    with_clock_times,
    words,
)

# These are put into words, not copied.
_PARAPHRASED = {"", DONTCARE, *SWITCHES}
# A capital that does not open a sentence marks a name.
_CAPITALISED = re.compile(r"(?<![.!?:]\s)(?<!^)\b[A-Z]\w+")
_DONE = re.compile(
    r"\b(booked|reserved|confirmed|successful\w*|cancell?ed|have (?:done|made))\b(?![^.!]*\?)"
)
_DENIAL = r"sorry|afraid|n't|\bno\b|\bnot\b|unable|last"
# What a response must show of an act that may carry no value.
_CUES = {
    **dict.fromkeys(("nooffer", "nomore", "nobook", "unknown", "unbookable"), _DENIAL),
    **dict.fromkeys(("offerbook", "offermove"), r"\b(book|reserv|move|switch|buy|hire)[^.!]*\?"),
    **dict.fromkeys(("nocancel", "cancel"), "cancel"),
    "request": r"\?|need",
    "drop": r"n't|\bno\b|\bnot\b|leave",
    "defer": "moment|mind|later|next",
}


def facts_of(acts: Iterable[Act]) -> set[Act]:
    return {
        act
        for act in acts
        if act.intent != "request"
        and act.slot != "intent"
        and normalise(act.value) not in _PARAPHRASED
    }


def unsaid(facts: Iterable[Act], response: str, pack: Pack | None) -> set[Act]:
    """Return the acts whose values the response leaves out."""
    text = f" {_spelt(response)} "

    def is_said(act: Act, value: str) -> bool:
        forms = (" ".join(words(form)) for form in _forms(act, value, pack))
        # A word may gain an ending, but "1" is not said by "10".
        return any(f" {form}{' ' * form[-1:].isdigit()}" in text for form in forms)

    return {a for a in facts if not all(is_said(a, value) for value in a.value.split(ALTERNATIVE))}


def invented(acts: Sequence[Act], response: str, pack: Pack, also_known: str = "") -> list[str]:
    """Return the names and numbers in a response that its acts do not carry."""
    values = [
        form for act in acts for v in act.value.split(ALTERNATIVE) for form in _forms(act, v, pack)
    ]
    carried = " | ".join([*values, also_known])
    labels = (Phrases(pack, act.service).label(act.slot) for act in acts)
    known = {*_spelt(carried).split(), *words(" ".join(labels))}
    # "One" is more often a pronoun than a number.
    counted = words(re.sub(r"\bone\b", "", response.lower()))
    stated = [w for w in counted if any(map(str.isdigit, w))] + words(
        " ".join(_CAPITALISED.findall(response))
    )
    # By sentence, as one's end and the next one's start can look like a misspelt name.
    named = {name for part in re.split(r"[.?!] ", response) for name in pack.names.mentions(part)}
    places = named - set(pack.names.mentions(carried))
    new = [
        word for word in stated if known.isdisjoint((word, word + "s" * word.isalpha()))
    ]  # As in "Rosa's"
    return new + sorted(place.name for place in places)


def misleading(acts: Sequence[Act], response: str) -> str:
    """Return how a response misses the point of the portal's own acts, if it plainly does."""
    intents, text = {act.intent for act in acts}, response.lower()
    for act in acts:
        if normalise(act.value) in SWITCHES or act.intent in ("help", "beyond", "greet"):
            return f"could not be checked for {act}"
    if _DONE.search(text) and intents.isdisjoint(("book", "amend", "cancel")):
        return "claimed a booking"
    missed = (name for name, cue in _CUES.items() if name in intents and not re.search(cue, text))
    return next((f"did not convey {name}" for name in missed), "")


def _spelt(text: str) -> str:
    return " ".join([*words(text), "|", *words(with_clock_times(text.lower()))])


def _forms(act: Act, value: str, pack: Pack | None) -> tuple[str, str]:
    return value, Phrases(pack, act.service).value(act.slot, value) if pack else value
