"""ConvLab-3's unified format: `ontology.json` and `dialogues.json`."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.acts import GENERAL, Act
from dialogue_engine.corpora import multiwoz_terms as terms
from dialogue_engine.corpora.corpus import Corpus
from dialogue_engine.corpora.spans import delexicalise
from dialogue_engine.dialogue import SPLIT_NAMES, Dialogue, Goal, Turn
from dialogue_engine.errors import InputError
from dialogue_engine.files import Files
from dialogue_engine.schema import Intent, Schema, Service, Slot
from dialogue_engine.state import State

_CREDITS = {"camrest": "CamRest: Wen et al. 2016."}


class _Slot(Struct):
    description: str = ""
    is_categorical: bool = False
    possible_values: tuple[str, ...] = ()


class _Domain(Struct):
    description: str = ""
    slots: dict[str, _Slot] = {}


class _Ontology(Struct):
    domains: dict[str, _Domain]
    state: State = {}


class _Act(Struct):
    intent: str
    domain: str = ""
    slot: str = ""
    value: str = ""
    start: int = 0
    end: int = 0


class _Utterance(Struct):
    speaker: str
    utterance: str
    dialogue_acts: dict[str, list[_Act]] | None = None
    state: State | None = None
    booked: dict[str, list[Any]] = {}


class _Goal(Struct):
    inform: State = {}
    request: State = {}


class _Dialogue(Struct):
    dialogue_id: str
    data_split: str
    turns: list[_Utterance]
    dataset: str = ""
    original_id: str | int = ""
    goal: _Goal | None = None


def read(files: Files) -> Corpus | None:
    path, ontology_path = files.find("dialogues.json"), files.find("ontology.json")
    if not path or not ontology_path:
        return None
    sources = files.json(path, list[_Dialogue])
    dataset = sources[0].dataset if sources else ""
    dialogues = [_dialogue(source, path) for source in sources]
    if dataset.startswith("multiwoz"):
        dialogues = list(map(_in_multiwoz_terms, dialogues, sources))
        tables = terms.read_tables(files)
        return Corpus("ConvLab-3", "multiwoz", terms.SCHEMA, dialogues, terms.CREDIT, tables)
    credit = f"{_CREDITS.get(dataset, dataset)} Converted by ConvLab-3."
    schema = _schema(files.json(ontology_path, _Ontology))
    return Corpus("ConvLab-3", "other", schema, dialogues, credit)


def _schema(ontology: _Ontology) -> Schema:
    return {
        name: Service(
            name,
            tuple(
                Slot(_name(slot), about.description, about.is_categorical, about.possible_values)
                for slot, about in domain.slots.items()
            ),
            (Intent("find", optional_slots=tuple(map(_name, ontology.state.get(name, ())))),),
            domain.description,
        )
        for name, domain in ontology.domains.items()
    }


def _dialogue(source: _Dialogue, path: str) -> Dialogue:
    place = f"{path}, dialogue {source.dialogue_id}"
    if source.data_split not in SPLIT_NAMES:
        raise InputError(f"{place}: unknown split {source.data_split!r}")
    turns: list[Turn] = []
    for said in source.turns:
        acts = None if said.dialogue_acts is None else tuple(_acts(said))
        if said.speaker == "user":
            named = ((s, _name(slot), value) for s, slot, value in states.triples(said.state or {}))
            state = None if said.state is None else states.build(named)
            turns.append(Turn(said.utterance, user_acts=acts, state=state))
        elif said.speaker == "system":
            if not turns or turns[-1].response is not None:
                turns.append(Turn(""))  # The system spoke first, or twice.
            marked = (said.dialogue_acts or {}).get("non-categorical", ())
            spans = [(act.start, act.end, _name(act.slot)) for act in marked]
            turns[-1] = replace(
                turns[-1],
                acts=acts,
                response=said.utterance,
                delexicalised=None if acts is None else delexicalise(said.utterance, spans),
                booked=tuple(service for service, booked in said.booked.items() if booked),
            )
        else:
            raise InputError(f"{place}: unknown speaker {said.speaker!r}")
    return Dialogue(source.dialogue_id, tuple(turns), SPLIT_NAMES[source.data_split])


def _name(slot: str) -> str:
    """ConvLab writes `price range`; a slot's name here is one word."""
    return slot.replace(" ", "")


def _acts(said: _Utterance) -> Iterator[Act]:
    for acts in (said.dialogue_acts or {}).values():
        for act in acts:
            yield Act(act.domain or GENERAL, act.intent.lower(), _name(act.slot), act.value)


def _in_multiwoz_terms(dialogue: Dialogue, source: _Dialogue) -> Dialogue:
    def renamed(acts: tuple[Act, ...] | None) -> tuple[Act, ...] | None:
        return acts and tuple(replace(a, slot=terms.slot_name(a.service, a.slot)) for a in acts)

    turns = tuple(
        replace(
            turn,
            state=turn.state and terms.make_state(states.triples(turn.state)),
            user_acts=renamed(turn.user_acts),
            acts=renamed(turn.acts),
        )
        for turn in dialogue.turns
    )
    key = terms.dialogue_id(str(source.original_id or source.dialogue_id))
    return replace(dialogue, id=key, turns=turns, goals=_multiwoz_goals(source.goal or _Goal()))


def _multiwoz_goals(goal: _Goal) -> dict[str, Goal] | None:
    goals = {}
    for service in {**goal.inform, **goal.request}:
        # "north|east" is a first wish that fails, then the one that stands.
        wanted = {
            terms.slot_name(service, slot): value.rpartition("|")[2]
            for slot, value in goal.inform.get(service, {}).items()
        }
        booking = {slot: value for slot, value in wanted.items() if slot.startswith("book")}
        goals[service] = Goal(
            {slot: value for slot, value in wanted.items() if slot not in booking},
            tuple(terms.slot_name(service, slot) for slot in goal.request.get(service, ())),
            booking or None,
        )
    return goals or None
