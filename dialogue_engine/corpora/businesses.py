"""Invented businesses, each a pack with synthetic user turns and their meanings.

fixtures/businesses/README.md describes the files.
"""

from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from dialogue_engine.errors import InputError
from dialogue_engine.meaning import Meaning, parse
from dialogue_engine.packs.loading import read_pack, with_defaults
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import Intent, Service, Slot

CREDIT = "Synthetic: invented businesses and their users' turns, written by a language model."

_WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_LISTED = {"switch": ("yes", "no"), "weekday": _WEEK}
_ONLY_ASKED = ("description", "bookkeeping")
_COUNTS = ("party", "length")


class Situation(NamedTuple):
    """What the bot has just done, such as `ask`, and about which service and slot."""

    kind: str
    service: str = ""
    slot: str = ""


class WrittenTurn(NamedTuple):
    situation: Situation
    utterance: str
    meaning: Meaning
    is_trap: bool


class Business(NamedTuple):
    name: str
    pack: Pack
    turns: list[WrittenTurn]


class _Service(Struct, forbid_unknown_fields=True):
    noun: str
    columns: dict[str, str] = {}
    details: dict[str, str | list[str]] = {}
    rows: str = ""


class _File(Struct, forbid_unknown_fields=True):
    about: str
    voice: str
    turns: str
    services: dict[str, _Service] = {}
    # In place of services, the name of a built-in pack.
    pack: str = ""


def read_businesses(folder: Path, packs: Path) -> list[Business]:
    businesses, built_in = [], dict[str, Pack]()
    for path in sorted(folder.glob("*.yaml")):
        try:
            file = msgspec.yaml.decode(path.read_bytes(), type=_File)
            if file.pack and file.pack not in built_in:
                built_in[file.pack] = read_pack(packs / file.pack)
            pack = built_in.get(file.pack) or _pack(file.services)
            businesses.append(Business(path.stem, pack, _turns(file.turns, pack)))
        except (ValueError, InputError) as error:
            raise InputError(f"{path}: {error}") from None
    return businesses


def _pack(services: dict[str, _Service]) -> Pack:
    tables = {
        name: [
            {c: cell for c, cell in zip(about.columns, line.split("|"), strict=True) if cell}
            for line in about.rows.splitlines()
        ]
        for name, about in services.items()
        if about.rows
    }
    schema = {name: _service(name, about) for name, about in services.items()}
    settings = {name: _settings(about) for name, about in services.items()}
    return with_defaults(Pack(schema, tables), settings)


def _service(name: str, about: _Service) -> Service:
    slots = []
    for slot, kind in (about.columns | about.details).items():
        values = tuple(kind) if isinstance(kind, list) else _LISTED.get(kind, ())
        slots.append(Slot(slot, "", bool(values), values))
    searched = tuple(slot for slot, kind in about.columns.items() if kind not in _ONLY_ASKED)
    keys = [slot for slot, kind in about.columns.items() if kind == "name"]
    intents = [Intent(f"book_{name}", "", True, (*keys[:1], *about.details))]
    if searched:
        intents.insert(0, Intent(f"find_{name}", optional_slots=searched))
    return Service(name, tuple(slots), tuple(intents))


def _settings(about: _Service) -> dict[str, object]:
    slots = {}
    settings: dict[str, object] = {"noun": about.noun}
    for slot, written in (about.columns | about.details).items():
        kind, _, unit = ("category" if isinstance(written, list) else written).partition(" ")
        slots[slot] = {"kind": "number" if kind in _COUNTS else kind, "unit": unit}
        if kind in (*_COUNTS, "name"):
            settings.setdefault("key" if kind == "name" else kind, slot)
    return settings | {"slots": slots}


def _turns(text: str, pack: Pack) -> list[WrittenTurn]:
    turns, situation = [], Situation("open")
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("# "):
            kind, _, about = line[2:].partition(" ")
            service, _, slot = about.partition(".")
            situation = Situation(kind, service, slot)
            continue
        utterance, _, written = line.removeprefix("! ").rpartition(" => ")
        meaning = parse(written, pack.schema, situation.service)
        turns.append(WrittenTurn(situation, utterance, meaning, line.startswith("! ")))
    return turns
