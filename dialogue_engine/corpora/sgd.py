"""The Schema-Guided Dialogue layout, which MultiWOZ 2.2 shares."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.corpora import multiwoz_terms as terms
from dialogue_engine.corpora.corpus import Corpus
from dialogue_engine.corpora.spans import delexicalise
from dialogue_engine.dialogue import SPLIT_NAMES, Dialogue, Split, Turn, last_state
from dialogue_engine.errors import InputError
from dialogue_engine.files import Files
from dialogue_engine.schema import NO_INTENT, Service, make_schema
from dialogue_engine.state import State
from dialogue_engine.values import ALTERNATIVE, DONTCARE

_CREDIT = "Schema-Guided Dialogue: Rastogi et al. 2020. CC BY-SA 4.0."


class FrameState(Struct):
    active_intent: str = NO_INTENT
    requested_slots: list[str] = []
    slot_values: dict[str, list[str]] = {}


class _Action(Struct):
    act: str
    slot: str = ""
    values: list[str] = []


class _Span(Struct):
    slot: str
    start: int = 0
    exclusive_end: int = 0


class Frame(Struct, omit_defaults=True):
    service: str
    state: FrameState | None = None
    actions: list[_Action] = []
    slots: list[_Span] = []


class Utterance(Struct):
    speaker: str
    utterance: str = ""
    frames: list[Frame] = []


class SgdDialogue(Struct):
    dialogue_id: str
    turns: list[Utterance]
    services: list[str] = []


class _MultiwozActs(Struct):
    dialog_act: dict[str, list[list[str]]] = {}
    span_info: list[tuple[str, str, str, int, int]] = []


def read(files: Files) -> Corpus | None:
    paths, schema_paths = files.glob("dialogues_*.json"), files.glob("schema.json")
    if not paths:
        return None
    if not schema_paths:
        raise InputError(f"{files.name}: has {paths[0]} but no schema.json")
    # With the outer folder's own name, in case that is the split's.
    outer = PurePosixPath(files.name).stem
    services = {f"{outer}/{path}": files.json(path, list[Service]) for path in schema_paths}
    schema = make_schema([service for listed in services.values() for service in listed])
    sources = (
        (f"{outer}/{path}", source)
        for path in paths
        for source in files.json(path, list[SgdDialogue])
    )
    if terms.SCHEMA.keys() <= schema.keys():
        acts_path = files.find("dialog_acts.json")
        acts = files.json(acts_path, dict[str, dict[int, _MultiwozActs]]) if acts_path else {}
        acts = {terms.dialogue_id(key): turns for key, turns in acts.items()}
        dialogues = [multiwoz_dialogue(source, path, acts) for path, source in sources]
        tables = terms.read_tables(files)
        return Corpus("MultiWOZ 2.2", "multiwoz", terms.SCHEMA, dialogues, terms.CREDIT, tables)
    dialogues = [
        Dialogue(source.dialogue_id, read_turns(source, path), _split(path), replies_marked=True)
        for path, source in sources
    ]
    seen = [s.name for path, listed in services.items() if _split(path) == "train" for s in listed]
    return Corpus("SGD", "sgd", schema, dialogues, _CREDIT, seen_services=tuple(seen))


def read_turns(source: SgdDialogue, path: str) -> tuple[Turn, ...]:
    """Read a dialogue's turns. A service keeps its state while the user talks of others."""
    turns: list[Turn] = []
    for user, system in _exchanges(source, path):
        frames = {frame.service: frame.state for frame in user.frames if frame.state}
        stated: State = {
            service: {slot: ALTERNATIVE.join(values) for slot, values in state.slot_values.items()}
            for service, state in frames.items()
        }
        # Values stay as written: to SGD's own scorer, "None" is a value like any other.
        state = {service: slots for service, slots in (last_state(turns) | stated).items() if slots}
        turn = Turn(
            user.utterance,
            user_acts=tuple(dict.fromkeys([*_acts(user), *_requests(frames)])),
            state=state if frames else None,
            intents={service: state.active_intent for service, state in frames.items()},
        )
        if system:
            spans = [(s.start, s.exclusive_end, s.slot) for f in system.frames for s in f.slots]
            turn = replace(
                turn,
                acts=tuple(_acts(system)),
                response=system.utterance,
                delexicalised=delexicalise(system.utterance, spans),
            )
        turns.append(turn)
    return tuple(turns)


def multiwoz_dialogue(
    source: SgdDialogue, path: str, all_acts: dict[str, dict[int, _MultiwozActs]]
) -> Dialogue:
    """Read a 2.2 dialogue. Its frames list every service, and its acts lie in another file."""
    key = terms.dialogue_id(source.dialogue_id)
    acts = all_acts.get(key, {})
    turns = []
    for index, turn in enumerate(read_turns(source, path)):
        user, system = acts.get(2 * index), acts.get(2 * index + 1)
        requests = [
            Act(act.service, act.intent, terms.slot_name(act.service, act.slot))
            for act in turn.user_acts or ()
        ]
        others = terms.make_acts(user.dialog_act) if user else ()
        spans = [
            (start, end, terms.slot_name(act.lower().partition("-")[0], slot))
            for act, slot, value, start, end in (system.span_info if system else ())
            if value != DONTCARE
        ]
        turns.append(
            replace(
                turn,
                user_acts=(*requests, *(act for act in others if act.intent != "request")),
                state=None if turn.state is None else terms.make_state(states.triples(turn.state)),
                intents={s: i for s, i in (turn.intents or {}).items() if i != NO_INTENT},
                acts=terms.make_acts(system.dialog_act) if system else None,
                delexicalised=delexicalise(turn.response or "", spans) if system else None,
            )
        )
    return Dialogue(key, tuple(turns), _split(path))


def _split(path: str) -> Split:
    return SPLIT_NAMES.get(PurePosixPath(path.lower()).parent.name, "test")


def _exchanges(source: SgdDialogue, path: str) -> Iterator[tuple[Utterance, Utterance | None]]:
    for index, turn in enumerate(source.turns):
        expected = "SYSTEM" if index % 2 else "USER"
        if turn.speaker.upper() != expected:
            raise InputError(
                f"{path}, dialogue {source.dialogue_id}: utterance {index + 1} should be "
                f"the {expected}'s, but its speaker is {turn.speaker!r}"
            )
        if index % 2:
            yield source.turns[index - 1], turn
    if len(source.turns) % 2:
        yield source.turns[-1], None


def _acts(utterance: Utterance) -> Iterator[Act]:
    for frame in utterance.frames:
        for action in frame.actions:
            intent = action.act.lower()
            asked_by_user = intent == "request" and frame.state is not None
            if not asked_by_user:  # Those come from the frame's state.
                yield Act(frame.service, intent, action.slot, ALTERNATIVE.join(action.values))


def _requests(frames: dict[str, FrameState]) -> Iterator[Act]:
    for service, state in frames.items():
        for slot in state.requested_slots:
            yield Act(service, "request", slot)
