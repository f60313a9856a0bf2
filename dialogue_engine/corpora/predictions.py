"""Systems' predictions in the field's formats: mwzeval's, SGD's, and the portal's JSON Lines."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from dialogue_engine.corpora import jsonl, sgd
from dialogue_engine.corpora import multiwoz_terms as terms
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.errors import InputError
from dialogue_engine.files import Files, in_words, open_files, parse_json
from dialogue_engine.schema import NO_INTENT, Schema
from dialogue_engine.state import State
from dialogue_engine.values import ALTERNATIVE, normalise


class Prediction(NamedTuple):
    id: str
    turns: tuple[Turn, ...]


class _MwzevalTurn(Struct, omit_defaults=True):
    response: str | None = None
    state: dict[str, Any] | None = None
    active_domains: list[str] | None = None


# What other code calls a state.
_STATE_KEYS = ("state", "belief_state", "belief", "dialogue_state", "dialog_state", "pred_state")
_SWITCHES = {True: "yes", False: "no"}


def read_predictions(
    path: Path,
    family: str,
    name: str | None = None,
    split: str = "test",
    schema: Schema | None = None,
) -> list[Prediction]:
    """Read a file, or a folder or zip of SGD's files, and tell its format from its shape.

    Of files that cover several splits, only `split` is read.
    """
    with open_files(path, name) as files:
        if own := jsonl.read(files):
            wanted = [d for d in own.dialogues if d.split == split] or own.dialogues
            found = [Prediction(dialogue.id, dialogue.turns) for dialogue in wanted]
        else:
            patterns = (f"{split}/dialogues_*.json", "dialogues_*.json", "*.json")
            paths = next(filter(None, map(files.glob, patterns)), files.paths[:1])
            found = [each for path in paths for each in _read_json(files, path, family)]
    if not found:
        raise InputError(f"{files.name}: holds no predictions")
    rename = Renamer(family, schema or {})
    return [
        Prediction(
            terms.dialogue_id(key) if family == "multiwoz" else key, tuple(map(rename.turn, turns))
        )
        for key, turns in found
    ]


class Renamer:
    """Spells services and slots as the corpus does. One that it lacks is kept, to be counted."""

    def __init__(self, family: str, schema: Schema) -> None:
        self._is_multiwoz = family == "multiwoz"
        self._services = {normalise(name): name for name in schema}
        self._slots = {
            (name, normalise(slot)): slot for name in schema for slot in schema[name].slot
        }

    def turn(self, turn: Turn) -> Turn:
        named = ((self._service(name), slots) for name, slots in (turn.state or {}).items())
        state = turn.state and {
            s: {self._slot(s, slot): v for slot, v in slots.items()} for s, slots in named
        }
        acts = turn.user_acts and tuple(
            replace(a, slot=self._slot(a.service, a.slot)) for a in turn.user_acts
        )
        return replace(turn, state=state, user_acts=acts)

    def _service(self, name: str) -> str:
        return name.lower() if self._is_multiwoz else self._services.get(normalise(name), name)

    def _slot(self, service: str, name: str) -> str:
        if self._is_multiwoz:
            return terms.slot_name(service, name)
        return self._slots.get((service, normalise(name)), name)


def read_references(path: Path, family: str, name: str | None = None) -> dict[str, list[str]]:
    """Read a map from dialogue id to its reference responses."""
    with open_files(path, name) as files:
        if len(files.paths) != 1:
            raise InputError(f"{files.name}: references must be one JSON file")
        references = files.json(files.paths[0], dict[str, list[str]])
    return {terms.dialogue_id(k) if family == "multiwoz" else k: v for k, v in references.items()}


def check_references(
    references: Mapping[str, list[str]] | None, ids: Iterable[str], place: str
) -> None:
    if references is not None and references.keys().isdisjoint(ids):
        raise InputError(f"none of the references is for a dialogue in {place}")


def aligned(
    predictions: Sequence[Prediction], golds: Mapping[str, Dialogue], place: str
) -> list[Prediction]:
    """Return predictions under the corpus's ids and with its utterances, or say what is amiss."""
    by_lower_case = {key.lower(): gold for key, gold in golds.items()}
    every = [turn for _, turns in predictions for turn in turns]
    has_states = any(turn.state is not None for turn in every)
    given = (field for t in every for field in (t.delexicalised, t.response, t.acts, t.type))
    if not has_states and all(field is None for field in given):
        raise InputError('holds neither states nor responses; a turn needs "state" or "response"')
    found: dict[str, tuple[Turn, ...]] = {}
    for key, turns in predictions:
        gold = golds.get(key) or by_lower_case.get(key.lower())
        if gold is None:
            raise InputError(f"the dialogue {key} is not in {place}")
        if gold.id in found:
            raise InputError(f"the dialogue {key} is predicted twice")
        if len(turns) > len(gold.turns):
            raise InputError(
                f"the dialogue {key} has {len(gold.turns)} turns, but {len(turns)} are predicted"
            )
        pairs = list(zip(turns, gold.turns, strict=False))
        for number, (turn, wanted) in enumerate(pairs, 1):
            if has_states and turn.state is None and wanted.state is not None:
                raise InputError(
                    f"turn {number} of the dialogue {key} has no state, though other turns do. "
                    "Give every turn a state ({} if it is empty), or none"
                )
        found[gold.id] = tuple(replace(t, utterance=wanted.utterance) for t, wanted in pairs)
    return [Prediction(key, found[key]) for key in sorted(found)]


def _read_json(files: Files, path: str, family: str) -> Iterator[Prediction]:
    content: Any = files.json(path, dict[str, Raw] | list[Raw])  # type: ignore[arg-type]
    if isinstance(content, dict):
        for key, raw in content.items():
            place = f"{path}, dialogue {key}"
            turns = enumerate(parse_json(raw, list[dict[str, Any]], place), 1)
            read = (_from_mwzeval(turn, family, f"{place}, turn {n}") for n, turn in turns)
            yield Prediction(key, tuple(read))
        return
    for number, raw in enumerate(content, 1):
        source = parse_json(raw, sgd.SgdDialogue, f"{path}, dialogue {number}")
        # The system's side of such a file is a copy of the corpus, not a prediction.
        own = (
            Turn(
                "",
                user_acts=tuple(a for a in t.user_acts or () if a.intent == "request"),
                state=t.state,
                intents=t.intents,
            )
            for t in sgd.read_turns(source, path)
        )
        yield Prediction(source.dialogue_id, tuple(own))


def as_state(written: Mapping[str, Any]) -> State:
    """Read a state as people's code writes it: nested or with `hotel-area` keys, in any types."""
    state: State = {}
    for key, slots in written.items():
        service = key
        if not isinstance(slots, Mapping):
            service, dash, slot = key.partition("-")
            if not dash:
                raise InputError(f"write the key {key!r} as service-slot, or give it its slots")
            slots = {slot: slots}
        state.setdefault(service, {}).update(
            (slot, _as_text(value, service, slot))
            for slot, value in slots.items()
            if value is not None
        )
    return state


def _as_text(value: object, service: str, slot: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return _SWITCHES[value]
    if isinstance(value, int | float):
        return str(value).removesuffix(".0")
    if isinstance(value, list | tuple) and all(isinstance(v, str | int | float) for v in value):
        return ALTERNATIVE.join(_as_text(each, service, slot) for each in value)
    raise InputError(f"the value of {service}-{slot} must be text, a number or a list of them")


def _from_mwzeval(fields: dict[str, Any], family: str, place: str) -> Turn:
    key = next((key for key in _STATE_KEYS if key in fields), None)
    # Passed over in silence, such a key would leave the run to be scored on the gold states.
    if key is None and (key := next((k for k in fields if _is_like_state(k)), None)):
        raise InputError(f'{place}: if {key!r} is the predicted state, call it "state"')
    try:
        turn = msgspec.convert(fields | {"state": fields.get(key or "")}, _MwzevalTurn)
        state = None if turn.state is None else as_state(turn.state)
    except (msgspec.ValidationError, InputError) as error:
        raise InputError(f"{place}: {in_words(error)}") from None
    return Turn(
        "",
        state=state,
        delexicalised=turn.response if family == "multiwoz" else None,
        response=None if family == "multiwoz" else turn.response,
        active=None if turn.active_domains is None else tuple(map(str.lower, turn.active_domains)),
    )


def _is_like_state(key: str) -> bool:
    return any(part in key.lower() for part in ("state", "belief", "bspn", "slot"))


def write_mwzeval(dialogues: Iterable[tuple[Dialogue, Sequence[Turn]]], family: str) -> bytes:
    def fields(turn: Turn) -> _MwzevalTurn:
        state = turn.state and _in_mwzeval_terms(turn.state) if family == "multiwoz" else turn.state
        response = turn.delexicalised if family == "multiwoz" else turn.response
        return _MwzevalTurn(response, state, None if turn.active is None else [*turn.active])

    return msgspec.json.encode(
        {gold.id.lower(): [*map(fields, turns)] for gold, turns in dialogues}
    )


def _in_mwzeval_terms(state: State) -> State:
    return {
        service: {slot.removeprefix("book"): value for slot, value in slots.items()}
        for service, slots in state.items()
    }


def write_sgd(dialogues: Iterable[tuple[Dialogue, Sequence[Turn]]]) -> bytes:
    written = []
    for gold, turns in dialogues:
        utterances: list[dict[str, Any]] = []
        for wanted, turn in zip(gold.turns, turns, strict=False):
            frames = [_frame(service, turn) for service in wanted.intents or turn.state or ()]
            utterances.append({"speaker": "USER", "utterance": wanted.utterance, "frames": frames})
            if wanted.response is not None:
                utterances.append({"speaker": "SYSTEM", "utterance": wanted.response, "frames": []})
        services = sorted({service for turn in gold.turns for service in turn.intents or ()})
        written.append({"dialogue_id": gold.id, "services": services, "turns": utterances})
    return msgspec.json.encode(written)


def _frame(service: str, turn: Turn) -> dict[str, Any]:
    asked = [a.slot for a in turn.user_acts or () if (a.service, a.intent) == (service, "request")]
    slots = (turn.state or {}).get(service, {})
    state = sgd.FrameState(
        (turn.intents or {}).get(service, NO_INTENT),
        asked,
        {slot: value.split(ALTERNATIVE) for slot, value in slots.items()},
    )
    return {"service": service, "state": state, "slots": [], "actions": []}
