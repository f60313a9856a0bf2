"""The portal's own JSON Lines: an optional header line, then one turn a line."""

import re
from difflib import get_close_matches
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
from dialogue_engine.files import Files, in_words
from dialogue_engine.schema import Schema, Service, Slot, make_schema

_SPLITS: dict[str, Split] = {"train": "train", "training": "train", "test": "test"}
_SPLITS |= dict.fromkeys(("dev", "val", "valid", "validation"), "dev")
_LABELS = ("utterance", "state", "acts", "user_acts", "intents", "response", "split")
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
                place, turn = _read_line(fields, _split_of(path))
            except (msgspec.ValidationError, InputError) as error:
                raise InputError(f"{line}: {in_words(error)}") from None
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


def _split_of(path: str) -> Split:
    """Return the split that a file's name or folder gives, as `train.jsonl` does."""
    said = re.findall(r"[a-z]+", path.lower().rpartition(".")[0])
    return next((_SPLITS[word] for word in reversed(said) if word in _SPLITS), "test")


def _read_line(fields: dict[str, Any], split: Split) -> tuple[_Place, Turn]:
    written = str(fields.get("split") or split)
    own = {k: v for k, v in fields.items() if k in Turn.__struct_fields__}
    place = msgspec.convert(
        fields | {"split": _SPLITS.get(written.strip().lower(), written)}, _Place, strict=False
    )
    if unknown := fields.keys() - own.keys() - {*_Place.__struct_fields__}:
        for name in sorted(unknown):
            _check_spelling(name, fields)
        own["extra"] = own.get("extra", {}) | {k: v for k, v in fields.items() if k in unknown}
    if isinstance(state := own.get("state"), dict):
        own["state"] = {service: _with_values_as_text(slots) for service, slots in state.items()}
    return place, msgspec.convert(_with_acts_read(own), Turn)


def _check_spelling(name: str, fields: dict[str, Any]) -> None:
    """A label under a misspelt name would be kept, but never scored."""
    lacking = [label for label in _LABELS if label not in fields]
    if meant := get_close_matches(name.lower(), lacking, 1, 0.85):
        raise InputError(f"the field {name!r} should probably be {meant[0]!r}")


def _with_values_as_text(slots: object) -> object:
    if not isinstance(slots, dict):
        return slots
    return {slot: _as_text(value) for slot, value in slots.items() if value is not None}


def _as_text(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (
        f"{value:.15g}"
        if isinstance(value, float)
        else str(value)
        if isinstance(value, int)
        else value
    )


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
