"""Suites: conversations with what must hold after each turn, to play against any system."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import yaml
from msgspec import Meta, Struct

from dialogue_engine import meaning as meanings
from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.dialogue import ToolCall, Turn
from dialogue_engine.documents import read_yaml
from dialogue_engine.errors import InputError
from dialogue_engine.language.words import words
from dialogue_engine.memory import recall
from dialogue_engine.packs.booking import Booking
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.tracking import interpret
from dialogue_engine.transcripts.messages import as_text
from dialogue_engine.values import ALTERNATIVE, agrees, normalise

MAX_CASES, MAX_TURNS = 10_000, 200

Texts = str | tuple[str, ...]


class ExpectedCall(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    arguments: dict[str, Any] = {}


class Step(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A user's message, and what must hold once it is answered. docs/agents.md has each key."""

    user: Annotated[str, Meta(min_length=1)]
    meaning: str = ""
    state: dict[str, dict[str, str]] = {}
    acts: Texts = ()
    no_acts: Texts = ()
    says: Texts = ()
    never: Texts = ()
    bookings: tuple[dict[str, str], ...] | None = None
    tool_calls: tuple[str | ExpectedCall, ...] | None = None
    judge: Texts = ()


class Case(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    name: str = ""
    today: date | None = None
    turns: Annotated[tuple[Step, ...], Meta(min_length=1, max_length=MAX_TURNS)]


class Played(Struct, frozen=True):
    """One trial of a case. It has passed if it has no faults."""

    case: str
    trial: int
    turns: tuple[Turn, ...]
    faults: tuple[str, ...]


class Claim(NamedTuple):
    """A statement for a judge about the last of some turns."""

    text: str
    turns: tuple[Turn, ...]
    trial: str


# Returns for each claim why it does not hold, or "" if it does.
Judge = Callable[[Sequence[Claim]], list[str]]


def read_suite(path: Path, name: str | None = None) -> list[Case]:
    listed, name = read_yaml(path, name, as_written=True), name or path.name
    if not isinstance(listed, list) or not 0 < len(listed) <= MAX_CASES:
        raise InputError(f"{name}: a suite is a list of 1 to {MAX_CASES:,} conversations")
    cases = []
    for number, entry in enumerate(listed, 1):
        own = entry.get("name") if isinstance(entry, dict) else ""
        try:
            case = msgspec.convert(entry, Case)
            for step in case.turns:
                list(map(Act.parse, _each(step.acts) + _each(step.no_acts)))
        except (msgspec.ValidationError, InputError) as error:
            said = re.sub(r" - at `\$\.turns\[(\d+)\]\.?(.*)`", _place_in_words, str(error))
            raise InputError(f"{name}, conversation {own or number}: {said}") from None
        cases.append(msgspec.structs.replace(case, name=case.name or f"conversation {number}"))
    return cases


def write_case(name: str, turns: Sequence[Turn], pack: Pack) -> str:
    """Return a conversation as a suite that expects its states and its bookings again."""
    steps = []
    for number, turn in enumerate(turns, 1):
        held = tuple(
            {s: v for s, v in b.details.items() if not pack.slot(b.service, s).assign}
            for b in recall(turns[:number]).held()
        )
        calls = tuple(dict.fromkeys(call.name for call in turn.tool_calls)) or None
        bookings = None if turn.state is None else held
        steps.append(
            Step(turn.utterance, state=turn.state or {}, bookings=bookings, tool_calls=calls)
        )
    case = msgspec.json.decode(msgspec.json.encode(Case(name=name, turns=tuple(steps))))
    return yaml.safe_dump([case], sort_keys=False, allow_unicode=True)


def play(
    cases: Sequence[Case],
    pipeline: Pipeline,
    trials: int = 1,
    judge: Judge | None = None,
    by_meaning: bool = False,
) -> list[Played]:
    """Hold all the trials in step. With `by_meaning`, a turn's own meaning replaces the tracker."""
    plays = [(case, n, trial) for n, case in enumerate(cases) for trial in range(1, trials + 1)]
    turns: list[tuple[Turn, ...]] = [() for _ in plays]
    faults: list[list[str]] = [[] for _ in plays]
    for place in range(max(len(case.turns) for case in cases)):
        going = {
            i: Context(
                turns[i],
                Turn(case.turns[place].user),
                f"{n}/{trial}",
                today=case.today or pipeline.pack.today(),
            )
            for i, (case, n, trial) in enumerate(plays)
            if place < len(case.turns) and not (turns[i] and turns[i][-1].failure)
        }
        steps = {i: plays[i][0].turns[place] for i in going}
        if by_meaning:
            replied = pipeline.reply([_as_meant(going[i], steps[i], pipeline.pack) for i in going])
        else:
            replied = pipeline(list(going.values()))
        found: list[tuple[int, str]] = []
        claims: list[tuple[int, Claim]] = []
        for i, context in zip(going, replied, strict=True):
            turns[i] += (context.turn,)
            found += ((i, fault) for fault in _faults(steps[i], turns[i], pipeline.pack))
            if not context.turn.failure:
                claims += ((i, Claim(c, turns[i], context.dialogue)) for c in _each(steps[i].judge))
        if claims and judge:
            verdicts = judge([claim for _, claim in claims])
            found += ((i, why) for (i, _), why in zip(claims, verdicts, strict=True) if why)
        elif claims:
            raise InputError("this suite asks for a judge's verdicts; name a model to judge it")
        for i, fault in found:
            faults[i].append(f"turn {place + 1}: {fault}")
    return [
        Played(case.name, trial, own, tuple(wrong))
        for (case, _, trial), own, wrong in zip(plays, turns, faults, strict=True)
    ]


def _as_meant(context: Context, step: Step, pack: Pack) -> Context:
    if not step.meaning:
        raise InputError(f"the turn {step.user!r} has no meaning to play it by")
    return interpret(context, meanings.parse(step.meaning, pack.schema, context.in_hand()), pack)


def _faults(step: Step, turns: tuple[Turn, ...], pack: Pack) -> Iterator[str]:
    turn, response = turns[-1], turns[-1].response or ""
    if turn.failure:
        yield f"the system gave no answer: {turn.failure}"
        return
    for service, slot, wanted in states.triples(step.state):
        own = states.get(turn.state or {}, service, slot)
        if not agrees(own, wanted):
            yield f"{service}-{slot} is {own or 'not set'}, and should be {wanted or 'not set'}"
    acts = ", ".join(map(str, turn.acts or ())) or "none"
    yield from (
        f"{a} is not among its acts: {acts}" for a in _each(step.acts) if not _does(turn, a)
    )
    yield from (f"it has the act {act}" for act in _each(step.no_acts) if _does(turn, act))
    for text in _each(step.says):
        if not _holds(response, text):
            yield f"it does not say {text!r}: {response}"
    yield from (f"it says {t!r}: {response}" for t in _each(step.never) if _holds(response, t))
    held = recall(turns).held()
    if step.bookings is not None and not _pair_off(list(step.bookings), held, pack):
        yield f"the bookings are {[b.details for b in held]}, and should be {list(step.bookings)}"
    made = ", ".join(f"{call.name}({call.arguments})" for call in turn.tool_calls) or "none"
    if step.tool_calls == () and turn.tool_calls:
        yield f"it should call no tool, and called {made}"
    for each in step.tool_calls or ():
        call = ExpectedCall(each) if isinstance(each, str) else each
        if not any(_is_call(own, call) for own in turn.tool_calls):
            yield f"it did not call {call.name}({as_text(call.arguments or '')}); its calls: {made}"


def _each(texts: Texts) -> tuple[str, ...]:
    return tuple(filter(None, (texts,) if isinstance(texts, str) else texts))


def _holds(response: str, text: str) -> bool:
    """A text is found in any letter case, but not inside a word, nor a number inside another."""
    response = " ".join(response.casefold().split())
    spellings = (re.escape(" ".join(each.split())) for each in text.casefold().split(ALTERNATIVE))
    return any(
        re.search(rf"(?<![^\W\d_]){one}" if one[0].isalpha() else rf"(?<!\d){one}(?!\d)", response)
        for one in spellings
        if one
    )


def _does(turn: Turn, written: str) -> bool:
    wanted = Act.parse(written)
    return any(
        (act.service, act.intent) == (wanted.service, wanted.intent)
        and wanted.slot in ("", act.slot)
        and (not wanted.value or agrees(act.value, wanted.value))
        for act in turn.acts or ()
    )


def _pair_off(wanted: list[dict[str, str]], held: list[Booking], pack: Pack) -> bool:
    """Whether each wanted booking is a different one of those held, with none left over."""
    if len(wanted) != len(held):
        return False
    left = list(held)
    for each in sorted(wanted, key=len, reverse=True):  # The most particular choose first.
        if (found := next((b for b in left if _is_booking(b, each, pack)), None)) is None:
            return False
        left.remove(found)
    return True


def _is_booking(booking: Booking, wanted: dict[str, str], pack: Pack) -> bool:
    service, rows = booking.service, pack.tables.get(booking.service, ())
    facts = (rows[booking.row] if booking.row is not None else {}) | booking.details
    name = facts.get(pack.key(service), "")
    facts = {"service": service, "quantity": facts.get(pack.service(service).party, "1")} | facts
    return all(
        set(words(value)) <= set(words(name))
        if slot == "name"
        else agrees(facts.get(slot, ""), value)
        for slot, value in wanted.items()
    )


def _is_call(own: ToolCall, wanted: ExpectedCall) -> bool:
    try:
        arguments = msgspec.json.decode(own.arguments or "{}", type=dict[str, Any])
    except msgspec.DecodeError:
        arguments = {}
    return own.name == wanted.name and all(
        normalise(as_text(arguments.get(key))) == normalise(as_text(value))
        for key, value in wanted.arguments.items()
    )


def _place_in_words(place: re.Match[str]) -> str:
    return f" (turn {int(place[1]) + 1}{place[2] and ', ' + place[2]})"
