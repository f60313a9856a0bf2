"""Holding a tracker's new values to what was said. A small model will otherwise make some up."""

import re
from collections.abc import Iterable, Iterator

from rapidfuzz import fuzz, process

from dialogue_engine import state as states
from dialogue_engine.context import Context
from dialogue_engine.language.times import clock, clock_at, minutes, with_clock_times
from dialogue_engine.language.words import words
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import Triple
from dialogue_engine.values import DONTCARE, normalise

_HEARD, _GARBLED = 85, 50
_NOON = 12 * 60
_MORNING = re.compile(r"\d ?a\.?m\b|morning|breakfast|\b0\d[:.]?\d\d")
_IMPLIES_A_NUMBER = re.compile(
    r"\b(me|my\w*|i|us|we|both|an?|couples?|single|alone|week\w*|\w*night|adults?|dozen|it|that)\b"
)
_REFUSED = re.compile(
    r"\b(?:anything but|except|other than|not|(?:don'?t|do not) (?:want|like|fancy))"
    r" (?:an? |the |in the )?(\w+(?: \w+){0,2})"
)
# A number that could be a time of day, and counts nothing.
_BARE_TIME = re.compile(
    r"(?<![\w:.])(\d\d?)(?:[.:]?([0-5]\d))?"
    r"(?![\w:]|\.\d| (?:people|person|of us|adult|guest|child|other|night|day|star|ticket|seat))"
)


def attested(items: Iterable[Triple], context: Context, pack: Pack) -> Iterator[Triple]:
    items = list(items)
    said = context.turn.utterance.lower()
    held = " ".join(value for _, _, value in states.triples(context.previous_state))
    known = with_clock_times(f"{said} | {context.previous_response.lower()} | {held}")
    for service, slot, value in items:
        about = pack.slot(service, slot)
        if normalise(value) in ("", DONTCARE):
            yield service, slot, value
        elif about.kind == "time":
            if time := _time(value, said, known):
                early = (minutes(time) or 0) < (minutes(about.usual_from) or 0)
                is_evening = early and not _MORNING.search(said) and time not in held
                yield service, slot, clock_at((minutes(time) or 0) + _NOON) if is_evening else time
        elif about.kind == "number":
            is_given = normalise(value) in words(re.sub(r"\d+[:.]\d+", "", known))
            if is_given or _IMPLIES_A_NUMBER.search(said):
                yield service, slot, value
        elif about.kind == "place" and _is_other_end(context, service, slot, value, items):
            continue
        elif about.kind == "place" and pack.tables:
            if place := _place(context, service, slot, value, pack):
                yield service, slot, place
        elif about.kind == "stop" and pack.tables:
            if place := _stop(service, slot, value, known, pack):
                yield service, slot, place
        elif slot == pack.key(service) and slot in pack.schema[service].state_slots:
            if name := _heard_name(service, value, context, pack):
                yield service, slot, name
        elif about.kind == "text" and _is_something_else(said, service, slot, pack):
            continue
        elif about.kind != "date" or set(words(value)) <= set(words(known)):
            yield service, slot, value


def _heard_name(service: str, value: str, context: Context, pack: Pack) -> str:
    """A name that no one has said stands for the row that was last spoken of, if any."""
    texts = [text or "" for turn in context.history for text in (turn.utterance, turn.response)]
    texts.append(said := context.turn.utterance)
    if own := pack.names.resolve(value, service):
        if any((service, own) in pack.names.mentions(text) for text in reversed(texts)):
            return value
    elif pack.names.resolve(value) or _is_something_else(said, service, pack.key(service), pack):
        return ""
    if fuzz.partial_ratio(normalise(value), "".join(words(" ".join(texts)))) >= _HEARD:
        return value
    recent = (name for text in texts[-2:] for name in pack.names.mentions(text))
    return ["", *(name.name for name in recent if name.service == service)][-1]


def _place(context: Context, service: str, slot: str, value: str, pack: Pack) -> str:
    """A model garbles names that it never saw. A place is whole, or it is left as it was."""
    said = context.turn.utterance
    if normalise(value) in pack.choices(service, slot) or normalise(value) in "".join(words(said)):
        whole = [n.name for n in pack.names.mentions(said) if normalise(value) in normalise(n.name)]
        return whole[0] if len(whole) == 1 else value
    names = [name.name for name in pack.names.mentions(said)]
    like = process.extractOne(value.removeprefix("the "), names, score_cutoff=_GARBLED)
    return like[0] if like else ""


def _stop(service: str, slot: str, value: str, known: str, pack: Pack) -> str:
    """A name that the tables lack can only be one that the user gave."""
    heard = words(known)

    def is_listed(name: str) -> bool:
        return normalise(pack.snap(service, slot, name) or "") in pack.choices(service, slot)

    if is_listed(value):  # "London" alone must not become one of its two stations.
        given = [w for w in words(value) if any(fuzz.ratio(w, each) >= 70 for each in heard)]
        return " ".join(given) if given and not is_listed(" ".join(given)) else value
    given = [word for word in value.split() if set(words(word)) <= set(heard)]
    return " ".join(given) if set(given) - {"the"} else ""


def ruled_out(context: Context, pack: Pack) -> Iterator[Triple]:
    """Yield the values that a tracked turn names only to refuse them, as in "not Italian"."""
    for refused in _REFUSED.findall(context.turn.utterance.lower()):
        for service in filter(pack.tables.__contains__, context.topics()):
            for slot in set(pack.columns[service]) & set(pack.schema[service].state_slots):
                spans = (" ".join(refused.split()[:n]) for n in (3, 2, 1))
                known = (pack.choices(service, slot).get(normalise(span)) for span in spans)
                value = next(filter(None, known), "")
                if value and not value.isdecimal() and value.lower() not in ("yes", "no"):
                    yield service, slot, value


def _is_something_else(said: str, service: str, slot: str, pack: Pack) -> bool:
    """Whether the whole utterance is a value of other slots, and so no answer for this one."""
    if len(said.split()) > 2 or service not in pack.tables or slot not in pack.schema[service].slot:
        return False
    key = normalise(said)
    stops = ((s, o) for s in pack.tables for o in pack.columns[s] if pack.slot(s, o).kind == "stop")
    return key not in pack.choices(service, slot) and any(key in pack.choices(*at) for at in stops)


def _is_other_end(
    context: Context, service: str, slot: str, value: str, items: list[Triple]
) -> bool:
    """Whether a place only repeats the journey's other end, which this turn leaves as it is."""
    others = context.previous_state.get(service, {}).items()
    changed = {name for s, name, _ in items if s == service}
    return any(
        name not in (slot, *changed) and normalise(v) == normalise(value) for name, v in others
    )


def _time(value: str, said: str, known: str) -> str | None:
    """Return the time if it was said, in either half of the day, or else the one that was."""
    spelt = re.sub(r"[a-z]+", lambda word: " ".join(words(word[0])), with_clock_times(said))
    bare = [f"{int(hour):02}:{minute or '00'}" for hour, minute in _BARE_TIME.findall(spelt)]
    heard = {minutes(time) for time in (*re.findall(r"\d\d:\d\d", known), *bare)}
    time = minutes(value)
    if time is not None and (time in heard or time - _NOON in heard):
        return clock(value)
    own = set(re.findall(r"\d\d:\d\d", spelt) or bare)
    return clock(own.pop()) if len(own) == 1 else None
