"""The portal's own JSON Lines: an optional header line, then one turn a line."""

from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.corpora import multiwoz_terms as terms
from dialogue_engine.corpora.corpus import Corpus, Family
from dialogue_engine.dialogue import Dialogue, Goal, Split, Turn
from dialogue_engine.errors import InputError
from dialogue_engine.files import Files
from dialogue_engine.schema import Schema, Service, Slot, make_schema

# These stand on a dialogue's first line.
_OF_A_DIALOGUE = ("goals", "replies_marked", "task", "trial", "outcome", "prompt", "fields")


class Header(Struct, omit_defaults=True):
    # The format's version.
    dialogue_portal: Literal[1]
    family: Family = "other"
    credit: str = ""
    schema: list[Service] = []
    # How the turns were made, where they are a run's.
    run: Any = None


class _Place(Struct):
    """The fields of a line that are not the turn's own."""

    dialogue: str | int
    turn: int | None = None
    split: Split = "test"
    goals: dict[str, Goal] | None = None
    replies_marked: bool = False
    task: str | None = None
    trial: int | None = None
    outcome: float | None = None
    prompt: str = ""
    fields: dict[str, Any] = {}
    # An export also holds the gold turn and people's judgements, which are not read back.
    notes: Any = None


def read(files: Files) -> Corpus | None:
    paths = files.glob("*.jsonl", "*.ndjson")
    if not paths:
        return None
    header = Header(1)
    found: dict[tuple[Split, str], tuple[_Place, dict[int, Turn]]] = {}
    for path in paths:
        for line, fields in files.json_lines(path, dict[str, Any]):
            try:
                if "dialogue_portal" in fields:
                    header = msgspec.convert(fields, Header)
                    continue
                place = msgspec.convert(fields, _Place, strict=False)
                own = {k: v for k, v in fields.items() if k not in _Place.__struct_fields__}
                turn = msgspec.convert(_with_acts_read(own), Turn)
            except (msgspec.ValidationError, InputError) as error:
                raise InputError(f"{line}: {error}") from None
            _, turns = found.setdefault((place.split, str(place.dialogue)), (place, {}))
            number = len(turns) + 1 if place.turn is None else place.turn
            if turns.setdefault(number, turn) is not turn:
                raise InputError(f"{line}: the dialogue {place.dialogue} already has turn {number}")
    dialogues = [_dialogue(place, turns, files.name) for place, turns in found.values()]
    schema = make_schema(header.schema) or _observed_schema(dialogues)
    schema = terms.SCHEMA if header.family == "multiwoz" else schema
    return Corpus("JSON Lines", header.family, schema, dialogues, header.credit)


def write_line(dialogue: Dialogue, number: int, turn: Turn, notes: object = None) -> bytes:
    place: dict[str, Any] = {"dialogue": dialogue.id, "split": dialogue.split, "turn": number}
    if number == 1:
        about = msgspec.to_builtins(replace(dialogue, turns=(), messages=()))
        place |= {name: about[name] for name in _OF_A_DIALOGUE if name in about}
    fields = place | msgspec.to_builtins(turn) | ({"notes": notes} if notes else {})
    return msgspec.json.encode(fields) + b"\n"


def _with_acts_read(fields: dict[str, Any]) -> dict[str, Any]:
    """An act may also be written as people write it: `hotel-inform(name=the mill)`."""
    return fields | {
        name: [Act.parse(act) if isinstance(act, str) else act for act in fields[name]]
        for name in ("acts", "user_acts")
        if isinstance(fields.get(name), list)
    }


def _dialogue(place: _Place, turns: dict[int, Turn], name: str) -> Dialogue:
    numbers = range(start := min(1, *turns), start + len(turns))
    if gap := next((f"turn {number}" for number in numbers if number not in turns), None):
        raise InputError(f"{name}: the dialogue {place.dialogue} has no {gap}")
    ordered = tuple(turns[number] for number in numbers)
    about = {name: getattr(place, name) for name in _OF_A_DIALOGUE}
    return Dialogue(str(place.dialogue), ordered, place.split, **about)


def _observed_schema(dialogues: list[Dialogue]) -> Schema:
    slots: dict[str, set[str]] = {}
    for dialogue in dialogues:
        for turn in dialogue.turns:
            for service, slot, _ in states.triples(turn.state or {}):
                slots.setdefault(service, set()).add(slot)
    return {name: Service(name, tuple(map(Slot, sorted(slots[name])))) for name in sorted(slots)}
