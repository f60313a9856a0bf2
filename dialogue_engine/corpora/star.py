"""STAR: dialogues between people, in which a wizard's queries stand in for the states.

A query also holds slips, and values that only the wizard's instructions gave. So a value counts
only where the user's words support it, and from the turn in which they do.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec import Struct
from rapidfuzz import fuzz

from dialogue_engine import constraints
from dialogue_engine import state as states
from dialogue_engine.corpora.corpus import Corpus
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.files import Files
from dialogue_engine.language.words import NUMBER_WORDS, words
from dialogue_engine.schema import Service, Slot
from dialogue_engine.state import State
from dialogue_engine.values import ALTERNATIVE, SWITCHES

LAYOUT = "STAR"
_CREDIT = "STAR: Mosig et al. 2020. MIT licence. States are derived from its queries by rule."
# STAR has no splits. Whole tasks are set aside, so that dev measures services never seen.
DEV_TASKS = ("apartment_search", "meeting_schedule", "party_rsvp")

_OPERATORS = {
    "is_at_most": "<=",
    "is_at_least": ">=",
    "is_less_than": "<",
    "is_greater_than": ">",
    "is_not": "!=",
}
_SWITCHES = {"True": "yes", "False": "no", "Yes": "yes", "No": "no"}
_MOST_LISTED = 12
_ALIKE, _SHORTEST_MISSPELT = 90, 6


class _Input(Struct, rename="pascal"):
    name: str
    type: str
    readable_name: str = ""
    categories: list[str] = []


class _Api(Struct):
    input: list[_Input]


class _Event(Struct, rename="pascal"):
    agent: str
    action: str
    text: str = ""
    constraints: list[dict[str, str]] = []


class _Capability(Struct, rename="pascal"):
    task: str


class _Scenario(Struct, rename="pascal"):
    wizard_capabilities: list[_Capability]


class _Dialogue(Struct, rename="pascal"):
    events: list[_Event]
    scenario: _Scenario


class _Queried(NamedTuple):
    """A constraint of a query, and how many turns the user had taken by then."""

    turns: int
    slot: Slot
    operator: str
    values: tuple[str, ...]


def read(files: Files) -> Corpus | None:
    apis, paths = files.glob("apis/apis/*.json"), files.glob("dialogues/*.json")
    if not (apis and paths):
        return None
    services = (_service(PurePosixPath(path).stem, files.json(path, _Api)) for path in apis)
    schema, dialogues = {service.name: service for service in services}, []
    for path in paths:
        source = files.json(path, _Dialogue)
        tasks = [capability.task for capability in source.scenario.wizard_capabilities]
        if len(tasks) == 1 and tasks[0] in schema and (turns := _turns(source, schema[tasks[0]])):
            key = PurePosixPath(path).stem
            dialogues.append(Dialogue(key, turns, "dev" if tasks[0] in DEV_TASKS else "train"))
    return Corpus(LAYOUT, "other", schema, dialogues, _CREDIT)


def _service(name: str, api: _Api) -> Service:
    slots = []
    for given in api.input:
        values = ["True", "False"] if given.type == "Boolean" else given.categories
        listed = tuple(_SWITCHES.get(v, v) for v in values) if len(values) <= _MOST_LISTED else ()
        if given.type != "RequestType":
            slots.append(Slot(given.name, given.readable_name, bool(listed), listed))
    return Service(name, tuple(slots))


def _turns(source: _Dialogue, service: Service) -> tuple[Turn, ...]:
    said, replies, queried = list[str](), list[str](), list[_Queried]()
    for event in source.events:
        if event.agent == "User" and event.action == "utter":
            said.append(event.text.strip())
            replies.append("")
        elif event.action in ("utter", "pick_suggestion") and said:
            replies[-1] = f"{replies[-1]} {event.text}".strip()
        elif event.action == "query":
            queried += _queried(event, service, len(said))
    changes: list[dict[str, str]] = [{} for _ in said]
    held: dict[str, tuple[_Queried, int]] = {}
    is_whole = True
    for query in queried:
        earlier, since = held.get(query.slot.name, (None, -1))
        if earlier and earlier[1:] == query[1:]:
            continue
        if found := _support(query, said, ["", *replies], since + 1):
            at, changes[at][query.slot.name] = found
            held[query.slot.name] = query, at
        else:
            is_whole = False
    turns, state = [], State()
    for at, changed in enumerate(changes):
        state = states.update(state, [(service.name, *change) for change in changed.items()])
        # That a turn adds nothing is known only before a query whose values were all found.
        is_known = bool(changed) or (is_whole and bool(queried) and at < queried[-1].turns)
        is_known = is_known and not _has_more(said[at], service, state)
        turns.append(Turn(said[at], state=state, response=replies[at], is_context=not is_known))
    return tuple(turns) if state else ()


def _has_more(text: str, service: Service, state: State) -> bool:
    """Whether a turn has a number or a listed value that the state lacks, as no query took it."""
    held = " ".join(state.get(service.name, {}).values()).lower()
    listed = {v.lower() for slot in service.slots for v in slot.possible_values} - SWITCHES
    said = [value for value in listed if re.search(rf"\b{re.escape(value)}\b", text.lower())]
    return any(value not in held for value in (*said, *re.findall(r"[1-9]\d*", text)))


def _queried(event: _Event, service: Service, turns: int) -> Iterator[_Queried]:
    for name, written in (pair for each in event.constraints for pair in each.items()):
        call = re.fullmatch(r"api\.(\w+)\((.*)\)", written, re.DOTALL)
        argument = call[2] if call else written
        values = re.findall(r'"([^"]*)"', argument) or [argument]
        values = [_SWITCHES.get(value, value.strip()) for value in values if words(value)]
        if name in service.slot and values and values != ["null"]:
            operator = _OPERATORS.get(call[1] if call else "", constraints.EQUALS)
            yield _Queried(turns, service.slot[name], operator, tuple(values))


def _support(
    query: _Queried, said: list[str], asked: list[str], start: int
) -> tuple[int, str] | None:
    """Return the turn that gives a constraint, and the constraint in that turn's words."""
    cues = [word[:6] for word in words(query.slot.description) if len(word) > 3]
    found = []
    for at in range(start, query.turns):
        is_named, is_asked = (any(c in text[at].lower() for c in cues) for text in (said, asked))
        if query.values[0] in _SWITCHES.values():
            last = "".join(cues[-1:])
            is_given = last in said[at].lower() or (last in asked[at].lower() and "?" in asked[at])
            values = list(query.values) if is_given else [""]
        else:
            values = [_as_said(value, query.slot, said[at]) for value in query.values]
        if all(values):
            clause = constraints.Clause(query.operator, ALTERNATIVE.join(values))
            # Short values recur by chance, so a turn about the slot comes first.
            is_doubtful = len(values[0]) < _SHORTEST_MISSPELT and not (is_named or is_asked)
            found.append((is_doubtful, at, constraints.spell([clause])))
    return min(found)[1:] if found else None


def _as_said(value: str, slot: Slot, text: str) -> str:
    """Return a value as its slot lists it or as the text spells it, or "" if it is not there."""
    parts = re.findall(r"\d+|[A-Z]?[^\W\d_A-Z]+|[A-Z]+", value)
    pattern = r"\W{0,2}".join(map(re.escape, parts))
    if value.isdecimal() and int(value) < len(NUMBER_WORDS):
        pattern = rf"{pattern}(?! ?[ap]\.?m\b|:\d)|{NUMBER_WORDS[int(value)]}\b"
    pattern = re.sub(r"(?<=\d)(?=\\W\{0,2\}[ap]m$)", "(?::00)?", pattern)
    match = re.search(rf"(?<![^\W_])(?:{pattern})(?!\d)", text, re.IGNORECASE)
    if value not in slot.possible_values:
        return (value if value.isdecimal() else match[0]) if match else ""
    others = {word for other in slot.possible_values if other != value for word in words(other)}
    own = [word for word in words(value)[:2] if word not in others and len(word) > 3]
    is_near = len(value) >= _SHORTEST_MISSPELT and len(text) + 2 >= len(value)
    is_near = is_near and fuzz.partial_ratio(value.lower(), text.lower()) >= _ALIKE
    return value if match or is_near or set(own[:1]) & set(words(text)) else ""
