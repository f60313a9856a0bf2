"""What the tables make plain in an utterance, for a tracker that has never seen the pack."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from dialogue_engine.context import Context
from dialogue_engine.language.words import times_said, words
from dialogue_engine.memory import recall
from dialogue_engine.methods.patterns import counts, directions
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases, nouns_of
from dialogue_engine.packs.search import matches
from dialogue_engine.state import Triple
from dialogue_engine.values import DONTCARE, SWITCHES

_LONGEST_VALUE = 5
_DENIALS = {"not", "non", "without", "than", "isnt", "nothing"}
_CALLED = re.compile(r"\b(?:called|named) (\w[\w' -]{1,40}?)(?: please)?(?:[.,?!]|$)")
_ASKING = re.compile(r"\b(what'?s?|which|tell me|know|is (?:it|that)|their|its|and the)\b")
_DOUBTED = re.compile(
    rf"{counts.OF_IT.pattern}|n'?t\b|\b(non?|not|without|never|whats|their|its)\b"
)
_FILLER = {"the", "a", "an", "with", "of", "is", "per", "for", "and", "in", "number"}


def cued(context: Context, pack: Pack, rows: set[str]) -> list[str]:
    """Return the services that an utterance names, and those whose `rows` it does."""
    text = context.turn.utterance.lower()
    return [s for s in pack.schema if s in rows or re.search(rf"\b({nouns_of(s, pack)})\b", text)]


def in_hand(context: Context) -> str:
    """Return the service that the system last spoke of."""
    return recall(context.history).topic or context.previous_topic()


def spotted(context: Context, service: str, pack: Pack) -> Iterator[Triple]:
    """Yield the names and values that stand in the utterance, and can only be one slot's."""
    text, key = context.turn.utterance, pack.key(service)
    names = [name.name for name in pack.names.mentions(text) if name.service == service]
    if len(names) == 1:
        yield service, key, names[0]
    elif (called := _CALLED.search(text)) and not pack.names.mentions(text):
        yield service, key, called[1]
    said, index = words(text), _index(pack, service)
    free = set(said) - {word for name in names for word in words(name)}
    found: dict[str, set[str]] = {}
    for start, word in enumerate(said):
        if (
            word in free
            and said[max(start - 2, 0) : start] != ["instead", "of"]
            and _DENIALS.isdisjoint(said[max(start - 1, 0) : start])
        ):
            for end in range(start + 1, min(start + _LONGEST_VALUE, len(said)) + 1):
                if place := index.get(" ".join(said[start:end])):
                    found.setdefault(place[0], set()).add(place[1])
    yield from ((service, slot, v.pop()) for slot, v in found.items() if len(v) == 1)
    yield from directions.ends(text, service, pack)
    yield from directions.bounds(text, service, pack)
    yield from counts.given(" ".join(said), context, service, pack)


def switched_on(context: Context, service: str, pack: Pack) -> Iterator[Triple]:
    """Yield the yes-or-no slots that the user names, as in "an electric one"."""
    text = context.turn.utterance.lower()
    clauses = [clause for clause in re.split("[.,?!]", text) if not _DOUBTED.search(clause)]
    for slot in pack.schema[service].state_slots:
        choices = pack.choices(service, slot)
        is_named = any(times_said(name, c) for name in _names(pack, service)[slot] for c in clauses)
        if (
            is_named
            and choices.keys() <= SWITCHES
            and (on := choices.get("yes") or choices.get("true"))
        ):
            yield service, slot, on


def asked(context: Context, service: str, pack: Pack) -> list[str]:
    """Return the facts that an utterance asks for by their names."""
    found, index = [], _index(pack, service)
    for sentence in re.findall(r"[^.?!]+", context.turn.utterance.lower()):
        said = f" {' '.join(words(sentence))} "
        valued = {slot for text, (slot, _) in index.items() if f" {text} " in said}
        for slot in set(pack.columns.get(service, ())) - valued - {pack.key(service)}:
            # A slot that can be wished for is also named in "any size will do".
            is_wish = slot in pack.schema[service].state_slots
            may_ask = not is_wish or (_ASKING.search(sentence) and not re.search(r"\d|about", said))
            if may_ask and any(f" {name} " in said for name in _names(pack, service)[slot]):
                found.append(slot)
    return sorted(set(found))


def outgrown(
    context: Context, service: str, name: str, pack: Pack, more: Sequence[Triple] = ()
) -> bool:
    """Whether the user describes something that the row of this name, if there is one, is not."""
    if not name:
        return False
    columns, key = pack.columns.get(service, ()), pack.key(service)
    said = (*spotted(context, service, pack), *more)
    wishes = {slot: value for _, slot, value in said if slot in columns}
    is_wish = (
        wishes and key not in wishes and not counts.OF_IT.search(context.turn.utterance.lower())
    )
    return bool(is_wish) and not matches(pack, service, wishes | {key: name})


def touches(context: Context, service: str, pack: Pack) -> bool:
    return any(spotted(context, service, pack)) or bool(asked(context, service, pack))


def describes(text: str, pack: Pack) -> bool:
    """Whether a text has nothing but the pack's own nouns, labels and values."""
    own = set(_FILLER)
    for service in pack.schema:
        names = (name for each in _names(pack, service).values() for name in each)
        own.update(words(" ".join([nouns_of(service, pack), *names, *_index(pack, service)])))
    return own.issuperset(words(text))


@lru_cache(maxsize=256)
def _names(pack: Pack, service: str) -> dict[str, set[str]]:
    """What each slot is called: its label, and its first word if no other label has that."""
    phrases = Phrases(pack, service)
    labels = {slot: words(phrases.label(slot)) for slot in pack.schema[service].slot}
    uses = Counter(word for label in labels.values() for word in label)
    nouns = {*_FILLER, *words(nouns_of(service, pack))}
    return {
        slot: {" ".join(label), *(w for w in label[:1] if uses[w] == 1 and w not in nouns)} - {""}
        for slot, label in labels.items()
    }


@lru_cache(maxsize=256)
def _index(pack: Pack, service: str) -> dict[str, tuple[str, str]]:
    """Each value that only one slot has, by its words."""
    found: dict[str, set[tuple[str, str]]] = {}
    for slot in set(pack.schema[service].state_slots) - {pack.key(service)}:
        about = pack.slot(service, slot)
        is_worded = about.kind in ("text", "category", "list", "weekday")
        for key, value in pack.choices(service, slot).items() if is_worded else ():
            # "A hotel" may be any place to stay.
            if (
                key not in (*SWITCHES, DONTCARE, service)
                and not about.bound
                and not key.isdecimal()
            ):
                others = pack.wording.synonyms.get(value, ())
                for spelling in (value, Phrases(pack, service).value(slot, value), *others):
                    found.setdefault(" ".join(words(spelling)), set()).add((slot, value))
    return {text: places.pop() for text, places in found.items() if len(places) == 1}
