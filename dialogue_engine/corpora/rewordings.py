"""SGD-X: people's rewordings of SGD's schemas, and dialogues relabelled in their words."""

from pathlib import Path

from msgspec.structs import replace

from dialogue_engine.acts import Act
from dialogue_engine.dialogue import Dialogue, Split, Turn
from dialogue_engine.errors import InputError
from dialogue_engine.files import open_files
from dialogue_engine.schema import Schema, Service, make_schema

CREDIT = "SGD-X: Lee et al. 2022. CC BY-SA 4.0."


def read_rewordings(path: Path, split: Split) -> list[Schema]:
    """Return a split's schemas from `v1` to `v5`, with SGD's own names for the services."""
    with open_files(path) as files:
        paths = sorted(files.glob(f"v[1-5]/{split}/schema.json"))
        versions = [files.json(each, list[Service]) for each in paths]
    if not versions:
        raise InputError(f"{path}: not SGD-X, as it has no v1/{split}/schema.json")
    # `Banks_15` is the fifth rewording of `Banks_1`.
    return [make_schema([replace(s, name=s.name[:-1]) for s in each]) for each in versions]


def reworded(dialogues: list[Dialogue], old: Schema, new: Schema) -> list[Dialogue]:
    """Rename the slots and intents that a tracker is judged on. They correspond by position."""
    slots: dict[tuple[str, str], str] = {}
    intents: dict[tuple[str, str], str] = {}
    for name in old.keys() & new.keys():
        for names, pairs in (
            (slots, zip(old[name].slots, new[name].slots, strict=True)),
            (intents, zip(old[name].intents, new[name].intents, strict=True)),
        ):
            names |= {(name, ours.name): theirs.name for ours, theirs in pairs}

    def act(a: Act) -> Act:
        return replace(a, slot=slots.get((a.service, a.slot), a.slot))

    def turn(t: Turn) -> Turn:
        state = t.state and {
            service: {slots.get((service, slot), slot): value for slot, value in values.items()}
            for service, values in t.state.items()
        }
        named = t.intents and {s: intents.get((s, i), i) for s, i in t.intents.items()}
        acts = t.user_acts and tuple(map(act, t.user_acts))
        return replace(t, state=state, intents=named, user_acts=acts)

    return [replace(dialogue, turns=tuple(map(turn, dialogue.turns))) for dialogue in dialogues]
