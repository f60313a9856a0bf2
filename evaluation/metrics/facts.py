"""Whether a response states something that the tables and the dialogue do not bear out.

This shares no code with the responder's own check, or it could only ever agree with it. It reads
the words, so it serves agents and endpoints too.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from dialogue_engine.dialogue import Turn
from dialogue_engine.language.words import words
from dialogue_engine.packs.pack import Pack
from dialogue_engine.values import normalise

_LIST_MARK = re.compile(r"^\s*\d+[.)]\s|(?<=[\s:;(])\d[.)]\s(?=\W*[A-Z])", re.MULTILINE)
_NUMBER = re.compile(r"\d+(?:[:.,]\d+)*")
_SENTENCE_END = re.compile(r"[.?!]\s|\n")
_DENIALS = {"no", "not", "t", "but", "instead", "than", "nothing", "none"}
_LONGEST_NAME = 10
# A column with so few values holds categories, which a response can swap one for another.
_MOST_CATEGORIES = 30

Row = dict[str, str]


def false_responses(turns: Sequence[Turn], pack: Pack) -> list[bool]:
    """Return, for each turn, whether its acts or its words state a falsehood."""
    known: set[str] = set()
    found = []
    for turn in turns:
        text = _LIST_MARK.sub(" ", turn.response or "")
        known.update(number for source in _sources(turn, text, pack) for number in _spelt(source))
        found.append(
            _has_false_act(turn, pack)
            or not all(known & _spelt(number) for number in _NUMBER.findall(text))
            or any(_contradicts(sentence, pack) for sentence in _SENTENCE_END.split(text))
        )
    return found


def _has_false_act(turn: Turn, pack: Pack) -> bool:
    stated = (a for a in turn.acts or () if a.row is not None and a.intent != "request" and a.value)
    return any(
        normalise(act.value) != normalise(cell)
        for act in stated
        if (cell := pack.tables[act.service][act.row or 0].get(act.slot))
        # What is left of a stock is less than its cell by the bookings.
        and pack.slot(act.service, act.slot).kind != "stock"
    )


def _sources(turn: Turn, text: str, pack: Pack) -> Iterator[str]:
    """Yield the texts from which a turn may take a number."""
    yield turn.utterance
    yield from words(turn.utterance)
    for service, slots in (turn.state or {}).items():
        yield from slots.values()
        yield from (str(c) for c in pack.columns.get(service, ()))
    for act in turn.acts or ():
        yield act.value
        if act.row is not None:
            yield from pack.tables[act.service][act.row].values()
    yield from (call.result or "" for call in turn.tool_calls)
    for _, row in _rows_named(words(text), pack):
        yield from row.values()
    # With some of the matches listed, the rest are "3 more".
    yield from (str(found.count - shown) for found in turn.lookups for shown in range(6))


def _spelt(text: str) -> set[str]:
    """Return a text's numbers in one spelling, and a time also as a 12-hour clock has it."""
    numbers = set()
    for written in _NUMBER.findall(text):
        number = re.sub(r"^0+(?=\d)|,|\.0+$|(?<=\.\d)0$|:00$", "", written)
        hour, colon, minute = number.partition(":")
        is_time = ":" in written and hour.isdecimal()
        numbers |= {number, f"{int(hour) % 12 or 12}{colon}{minute}" if is_time else number}
    return numbers


def _contradicts(sentence: str, pack: Pack) -> bool:
    """Whether a sentence about one row gives it another row's category in place of its own."""
    said = words(sentence)
    named = list(_rows_named(said, pack))
    if len(named) != 1 or not _DENIALS.isdisjoint(said):
        return False
    [(service, row)] = named
    rest = f" {' '.join(said)} "
    for cell in sorted(row.values(), key=len, reverse=True):
        rest = rest.replace(f" {' '.join(words(cell))} ", " | ")
    return any(
        f" {other} " in rest and f" {' '.join(words(row[column]))} " not in f" {' '.join(said)} "
        for column, values in _categories(pack, service).items()
        if row.get(column)
        for other in values
    )


def _rows_named(said: Sequence[str], pack: Pack) -> Iterator[tuple[str, Row]]:
    names = _names(pack)
    spans = {
        " ".join(said[start:end])
        for start in range(len(said))
        for end in range(start + 1, start + _LONGEST_NAME)
    }
    for name in spans & names.keys():
        yield from names[name]


@lru_cache(maxsize=8)
def _names(pack: Pack) -> dict[str, list[tuple[str, Row]]]:
    names: dict[str, list[tuple[str, Row]]] = {}
    for service, rows in pack.tables.items():
        for row in rows:
            name = " ".join(words(row.get(pack.key(service), ""))).removeprefix("the ")
            names.setdefault(name, []).append((service, row))
    return names


@lru_cache(maxsize=64)
def _categories(pack: Pack, service: str) -> dict[str, set[str]]:
    columns = {
        column: {" ".join(words(row.get(column, ""))) for row in pack.tables[service]}
        for column in pack.columns[service]
        if column != pack.key(service)
    }
    # "Yes", a number and the service's own name mean too many things.
    vague = {"", "yes", "no", service}
    return {
        column: {value for value in values - vague if not value[0].isdigit()}
        for column, values in columns.items()
        if len(values) <= _MOST_CATEGORIES
    }
