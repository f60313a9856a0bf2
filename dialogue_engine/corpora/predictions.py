"""Systems' predictions in the field's formats: mwzeval's, SGD's, and the portal's JSON Lines."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from dialogue_engine.corpora import jsonl, sgd
from dialogue_engine.corpora import multiwoz_terms as terms
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.errors import InputError
from dialogue_engine.files import Files, open_files, parse_json
from dialogue_engine.state import State
from dialogue_engine.values import ALTERNATIVE


class Prediction(NamedTuple):
    id: str
    turns: tuple[Turn, ...]


class _MwzevalTurn(Struct, omit_defaults=True):
    response: str | None = None
    state: dict[str, dict[str, str | int | list[str] | None]] | None = None
    active_domains: list[str] | None = None


def read_predictions(path: Path, family: str, name: str | None = None) -> list[Prediction]:
    """Read a file, or a folder or zip of SGD's files, and tell its format from its shape."""
    with open_files(path, name) as files:
        if own := jsonl.read(files):
            found = [
                Prediction(
                    dialogue.id,
                    tuple(
                        replace(t, state=t.state and _state(t.state, family))
                        for t in dialogue.turns
                    ),
                )
                for dialogue in own.dialogues
            ]
        else:
            paths = files.glob("dialogues_*.json") or files.glob("*.json") or files.paths[:1]
            found = [each for path in paths for each in _read_json(files, path, family)]
    if not found:
        raise InputError(f"{files.name}: holds no predictions")
    if family == "multiwoz":
        return [Prediction(terms.dialogue_id(key), turns) for key, turns in found]
    return found


def read_references(path: Path, family: str, name: str | None = None) -> dict[str, list[str]]:
    """Read a map from dialogue id to its reference responses."""
    with open_files(path, name) as files:
        if len(files.paths) != 1:
            raise InputError(f"{files.name}: references must be one JSON file")
        references = files.json(files.paths[0], dict[str, list[str]])
    return {terms.dialogue_id(k) if family == "multiwoz" else k: v for k, v in references.items()}


def _read_json(files: Files, path: str, family: str) -> Iterator[Prediction]:
    content: Any = files.json(path, dict[str, Raw] | list[Raw])  # type: ignore[arg-type]
    if isinstance(content, dict):
        for key, raw in content.items():
            turns = parse_json(raw, list[_MwzevalTurn], f"{path}, dialogue {key}")
            yield Prediction(key, tuple(_from_mwzeval(turn, family) for turn in turns))
        return
    for number, raw in enumerate(content, 1):
        source = parse_json(raw, sgd.SgdDialogue, f"{path}, dialogue {number}")
        # The system's side of such a file is a copy of the corpus, not a prediction.
        yield Prediction(
            source.dialogue_id,
            tuple(
                Turn(
                    "",
                    user_acts=tuple(
                        replace(act, slot=_slot(act.service, act.slot, family))
                        for act in turn.user_acts or ()
                        if act.intent == "request"
                    ),
                    state=None if turn.state is None else _state(turn.state, family),
                    intents=turn.intents,
                )
                for turn in sgd.read_turns(source, path)
            ),
        )


def _from_mwzeval(turn: _MwzevalTurn, family: str) -> Turn:
    return Turn(
        "",
        state=None if turn.state is None else _state(turn.state, family),
        delexicalised=turn.response,
        response=None if family == "multiwoz" else turn.response,
        active=None if turn.active_domains is None else tuple(map(str.lower, turn.active_domains)),
    )


def _slot(service: str, slot: str, family: str) -> str:
    return terms.slot_name(service, slot) if family == "multiwoz" else slot


def _state(written: dict[str, dict[str, Any]], family: str) -> State:
    """Rename slots and keep all else as written, even a slot that the corpus lacks."""
    state: State = {}
    for service, slots in written.items():
        service = service.lower() if family == "multiwoz" else service
        state[service] = {
            _slot(service, slot, family): ALTERNATIVE.join(v) if isinstance(v, list) else str(v)
            for slot, v in slots.items()
            if v is not None
        }
    return state


def write_mwzeval(dialogues: Iterable[tuple[Dialogue, Sequence[Turn]]], family: str) -> bytes:
    def fields(turn: Turn) -> _MwzevalTurn:
        state = turn.state and _in_mwzeval_terms(turn.state) if family == "multiwoz" else turn.state
        response = turn.delexicalised if family == "multiwoz" else turn.response
        return _MwzevalTurn(response, state, None if turn.active is None else [*turn.active])  # type: ignore[arg-type]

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
        (turn.intents or {}).get(service, sgd.NO_INTENT),
        asked,
        {slot: value.split(ALTERNATIVE) for slot, value in slots.items()},
    )
    return {"service": service, "state": state, "slots": [], "actions": []}
