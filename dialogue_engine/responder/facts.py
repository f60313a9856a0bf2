"""Checking a response against its acts: it must state their facts, and no others."""

import re
from collections.abc import Iterable, Sequence

from dialogue_engine.acts import Act
from dialogue_engine.constraints import is_plain, parse
from dialogue_engine.language.times import with_clock_times
from dialogue_engine.language.words import words
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases
from dialogue_engine.values import ALTERNATIVE, DONTCARE, SWITCHES, normalise

# These are put into words, not copied.
_PARAPHRASED = {"", DONTCARE, *SWITCHES}
_UNSPOKEN = ("request", "revise", "which", "keep", "drop", "order")
# A capital that does not open a sentence marks a name.
_CAPITALISED = re.compile(r"(?<![.!?:]\s)(?<!^)\b[A-Z]\w+")
_DONE = re.compile(
    r"\b(booked|reserved|confirmed|successful\w*|cancell?ed|have (?:done|made))\b(?![^.!]*\?)"
)
_DENIAL = r"sorry|afraid|n't|\bno\b|\bnot\b|unable|last"
# What a response must show of an act that may carry no value.
_CUES = {
    **dict.fromkeys(("nooffer", "nomore", "nobook", "unknown", "unbookable"), _DENIAL),
    **dict.fromkeys(("invite", "offerbook"), r"\b(book|reserv|buy|hire)[^.!]*\?"),
    **dict.fromkeys(("nocancel", "cancel"), "cancel"),
    "request": r"\?|need",
    "drop": r"n't|\bno\b|\bnot\b|leave",
    "defer": "moment|mind|later|next",
}
# A model's words can be held to these acts. The others, such as a change's read-back, cannot.
_CHECKED = {*_CUES, *"inform recommend confirm relax resume book amend".split()}
_CHECKED |= {"reqmore", "welcome", "bye", "chitchat", "repeat"}


def facts_of(acts: Iterable[Act]) -> set[Act]:
    return {
        act
        for act in acts
        if act.intent not in _UNSPOKEN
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

    return {act for act in facts if not all(is_said(act, value) for value in _values(act))}


def invented(acts: Sequence[Act], response: str, pack: Pack, also_known: str = "") -> list[str]:
    """Return the names and numbers in a response that its acts do not carry."""
    values = [form for act in acts for v in _values(act) for form in _forms(act, v, pack)]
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
        if normalise(act.value) in SWITCHES or not (act.intent in _CHECKED and is_plain(act.value)):
            return f"could not be checked for {act}"
    if _DONE.search(text) and intents.isdisjoint(("book", "amend", "cancel")):
        return "claimed a booking"
    missed = (name for name, cue in _CUES.items() if name in intents and not re.search(cue, text))
    return next((f"did not convey {name}" for name in missed), "")


def _values(act: Act) -> list[str]:
    return [value for clause in parse(act.value) for value in clause.value.split(ALTERNATIVE)]


def _spelt(text: str) -> str:
    return " ".join([*words(text), "|", *words(with_clock_times(text.lower()))])


def _forms(act: Act, value: str, pack: Pack | None) -> tuple[str, str]:
    return value, Phrases(pack, act.service).value(act.slot, value) if pack else value
