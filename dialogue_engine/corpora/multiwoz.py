"""The `data.json` layout: MultiWOZ 2.0, 2.1 and 2.4, ConvLab's per-split files, and FusedChat."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from msgspec import Raw, Struct

from dialogue_engine.acts import Act
from dialogue_engine.corpora import multiwoz_terms as terms
from dialogue_engine.corpora.corpus import Corpus
from dialogue_engine.corpora.spans import delexicalise, locate
from dialogue_engine.dialogue import SPLIT_NAMES, Dialogue, Goal, Split, Turn, last_state
from dialogue_engine.errors import InputError
from dialogue_engine.files import Files, parse_json
from dialogue_engine.values import DONTCARE

_FUSEDCHAT_CREDIT = f"FusedChat: Young et al. 2022. MIT licence. {terms.CREDIT}"
_GOAL_SERVICES = (*terms.SCHEMA, "hospital", "police")

# A turn without acts holds a string such as "No Annotation".
_Acts = dict[str, list[list[str]]] | str


class _Domain(Struct):
    semi: dict[str, str | list[str] | None] = {}
    book: dict[str, str | list[Any] | None] = {}


class _Utterance(Struct):
    text: str
    metadata: dict[str, _Domain] = {}
    dialog_act: _Acts | None = None
    span_info: list[tuple[str, str, str, int, int]] | None = None


class _Goal(Struct):
    info: dict[str, str] = {}
    reqt: list[str] | dict[str, Any] = []
    book: dict[str, Any] | None = None


class _Dialogue(Struct):
    log: list[_Utterance]
    goal: dict[str, Raw] = {}


def read(files: Files) -> Corpus | None:
    fused = files.find("fusedchat_lexicalized.json")
    whole = fused or files.find("data.json")
    paths = [whole] if whole else files.glob(*(f"{name}.json" for name in SPLIT_NAMES))
    if not paths and len(files.paths) == 1:
        paths = files.glob("*.json")
    if not paths:
        return None
    listed = _listed_splits(files)
    separate_acts = _separate_acts(files)
    dialogues = []
    for path in paths:
        # Split lists name dev and test only. With no lists at all, nothing may be assumed
        # safe to train on.
        named = SPLIT_NAMES.get(PurePosixPath(path.lower()).stem)
        for written_id, raw in files.json(path, dict[str, Raw]).items():
            key, place = terms.dialogue_id(written_id), f"{path}, dialogue {written_id}"
            source = parse_json(raw, _Dialogue, place)
            turns = tuple(_turns(source.log, separate_acts.get(key, {}), typed=bool(fused)))
            split = named or listed.get(key, "train" if listed else "test")
            dialogues.append(Dialogue(key, turns, split, _goals(source.goal, place)))
    return Corpus(
        layout="FusedChat" if fused else "MultiWOZ data.json",
        family="multiwoz",
        schema=terms.SCHEMA,
        dialogues=dialogues,
        credit=_FUSEDCHAT_CREDIT if fused else terms.CREDIT,
        tables=terms.read_tables(files),
    )


def _listed_splits(files: Files) -> dict[str, Split]:
    lists: dict[str, list[str]] = {}
    if path := files.find("*partition_to_id.json"):
        lists = files.json(path, dict[str, list[str]])
    else:
        for name in ("val", "test"):
            if path := files.find(f"{name}listfile.*"):
                # One id a line, even where the name ends in .json.
                lists[name] = re.findall(r"[\w.-]+", files.text(path))
        if list(lists) == ["val"]:
            raise InputError(
                f"{files.name}: has valListFile but no testListFile, "
                "so test dialogues cannot be told from training ones"
            )
    return {
        terms.dialogue_id(key): split
        for name, split in SPLIT_NAMES.items()
        for key in lists.get(name, ())
    }


def _separate_acts(files: Files) -> dict[str, dict[str, _Acts]]:
    path = files.find("dialogue_acts.json", "system_acts.json")
    acts = files.json(path, dict[str, dict[str, _Acts]]) if path else {}
    return {terms.dialogue_id(key): turns for key, turns in acts.items()}


def _turns(log: list[_Utterance], separate_acts: dict[str, _Acts], typed: bool) -> Iterator[Turn]:
    turns: list[Turn] = []
    for index in range(0, len(log), 2):
        user = log[index]
        system = log[index + 1] if index + 1 < len(log) else None
        response = system.text.strip() if system else None
        if isinstance(user.dialog_act, dict) and "chitchat" in user.dialog_act:
            # A chit-chat turn's own metadata is unreliable.
            booked = turns[-1].booked if turns else ()
            state = last_state(turns)
            turn = Turn(user.text.strip(), "chitchat", (), state, response=response, booked=booked)
        else:
            metadata = system.metadata if system else {}
            acts = system.dialog_act if system else None
            if acts is None:
                acts = separate_acts.get(str(index // 2 + 1))
            turn = Turn(
                user.text.strip(),
                type="task" if typed else None,
                user_acts=_acts(user.dialog_act),
                state=terms.make_state(_slots(metadata)) if metadata else None,
                acts=_acts(acts),
                response=response,
                delexicalised=_delexicalised(system) if system else None,
                booked=tuple(
                    name for name, domain in metadata.items() if domain.book.get("booked")
                ),
            )
        turns.append(turn)
        yield turn


def _acts(written: _Acts | None) -> tuple[Act, ...] | None:
    if written is None:
        return None
    return () if isinstance(written, str) else terms.make_acts(written)


def _slots(metadata: dict[str, _Domain]) -> Iterator[tuple[str, str, str]]:
    for service, domain in metadata.items():
        for slot, value in (*domain.semi.items(), *domain.book.items()):
            if value and slot != "booked":
                yield service, slot, value if isinstance(value, str) else "|".join(map(str, value))


def _delexicalised(utterance: _Utterance) -> str | None:
    if utterance.span_info is None:
        return None
    text = utterance.text.strip()
    spans = (
        (*span, terms.slot_name(act.lower().partition("-")[0], slot))
        for act, slot, value, start, end in utterance.span_info
        if value != DONTCARE and (span := locate(text, value, start, end))
    )
    return delexicalise(text, spans)


def _goals(written: dict[str, Raw], place: str) -> dict[str, Goal] | None:
    goals = {}
    for service in filter(written.__contains__, _GOAL_SERVICES):
        goal = parse_json(written[service], _Goal, f"{place}, {service} goal")
        if goal.info or goal.reqt or goal.book:
            booking = {k: v for k, v in (goal.book or {}).items() if isinstance(v, str)}
            goals[service] = Goal(
                {terms.slot_name(service, slot): value for slot, value in goal.info.items()},
                tuple(terms.slot_name(service, slot) for slot in goal.reqt),
                {terms.slot_name(service, k): v for k, v in booking.items()} if goal.book else None,
            )
    return goals or None
