"""GradDST as published: a described schema and the whole history in, and the whole state out.

out  (type) TOD (action) inform>hotel-slot3-sunday || affirm (state) hotel-slot3-sunday
"""

import re
from random import Random

from dialogue_engine import state as states
from dialogue_engine.acts import Act, general
from dialogue_engine.context import Context
from dialogue_engine.methods.graddst.numbering import REPLIES, Numbering, replies_of
from dialogue_engine.methods.reading import allowed, intent_acts
from dialogue_engine.packs.pack import Pack
from dialogue_engine.tracking import chitchat_turn, task_turn
from dialogue_engine.values import first, unmarked

_INSTRUCTION = "Give the query's type, the user's actions and the state, using the ontology."
_ACTIONS = ", ".join(["inform", "request", "intent", *sorted(set(REPLIES.values()))])
_OUTPUT = re.compile(r"\(type\)(.*?)(?:\(action\)(.*?))?(?:\(state\)(.*))?", re.DOTALL)
_ITEM = re.compile(r"(?:(\w+)>)?(.+?)-(slot|intent)(\d+)(?:-(.*))?", re.DOTALL)


def numberings(context: Context, pack: Pack, shuffle: Random | None = None) -> dict[str, Numbering]:
    return {name: Numbering(pack.schema[name], shuffle) for name in context.frames or pack.schema}


def write_input(context: Context, pack: Pack, numbered: dict[str, Numbering] | None = None) -> str:
    ontology = " ".join(
        f"{name}: ["
        + " | ".join(
            [
                *(f"slot{n}={text}" for n, text in enumerate(numbering.slot_descriptions())),
                *(f"intent{n}={text}" for n, text in enumerate(numbering.intent_descriptions())),
            ]
        )
        + "]"
        for name, numbering in (numbered or numberings(context, pack)).items()
    )
    history = " ".join(
        f"USER: {_speech(turn.utterance)} SYSTEM: {_speech(turn.response or '')}"
        for turn in context.history
    )
    # The history comes first, as an input that is too long loses its start.
    return (
        f"[context] {history} [instruction] {_INSTRUCTION} [user actions] {_ACTIONS} "
        f"[ontology] {ontology} [query] USER: {_speech(context.turn.utterance)}"
    )


def write_target(context: Context, numbered: dict[str, Numbering]) -> str:
    turn = context.turn
    if turn.type == "chitchat":
        return "(type) ODD"

    def item(service: str, slot: str, value: str = "") -> str:
        number = numbered[service].slot_number[slot]
        return f"{service}-slot{number}" + (f"-{unmarked(first(value), '|')}" if value else "")

    def known(service: str, slot: str) -> bool:
        return service in numbered and slot in numbered[service].slot_number

    actions = [
        *(
            f"inform>{item(*change)}"
            for change in context.changes
            if known(*change[:2]) and change[2]
        ),
        *(f"request>{item(*asked)}" for asked in sorted(turn.requested) if known(*asked)),
        *(
            f"intent>{service}-intent{numbered[service].intent_number[intent]}"
            for service, intent in (turn.intents or {}).items()
            if service in numbered and intent in numbered[service].intent_number
        ),
        *sorted(
            {r for n in numbered.values() for r in replies_of(turn.user_acts or (), n.service)}
        ),
    ]
    state = [item(*triple) for triple in states.triples(context.state) if known(*triple[:2])]
    return f"(type) TOD (action) {' || '.join(actions)} (state) {' || '.join(state)}"


def read_output(context: Context, output: str, pack: Pack) -> Context:
    parts = _OUTPUT.fullmatch(output.strip())
    if parts is None or parts[3] is None:
        is_chat = parts is not None and parts[1].strip() == "ODD"
        return (
            chitchat_turn(context, intents={})
            if is_chat
            else task_turn(context, context.previous_state, (), intents={})
        )
    numbered, intents, acts = numberings(context, pack), {}, []
    for text in map(str.strip, (parts[2] or "").split("||")):
        if text in REPLIES.values():
            acts.append(general(text))
        elif (item := _ITEM.fullmatch(text)) and (numbering := numbered.get(item[2])):
            if item[1] == "request" and item[4] in numbering.slot_name:
                acts.append(Act(item[2], "request", numbering.slot_name[item[4]]))
            elif item[1] == "intent" and item[4] in numbering.intent_name:
                intents[item[2]] = numbering.intent_name[item[4]]
                acts += intent_acts(context, numbering.service, intents[item[2]])
    stated = (
        (item[2], numbered[item[2]].slot_name.get(item[4], ""), item[5] or "")
        for text in parts[3].split("||")
        if (item := _ITEM.fullmatch(text.strip())) and item[2] in numbered
    )
    kept = (
        triple for triple in states.triples(context.previous_state) if triple[0] not in numbered
    )
    return task_turn(context, states.build([*kept, *allowed(stated, pack)]), acts, intents=intents)


def _speech(text: str) -> str:
    return re.sub(r"\b(USER|SYSTEM):", lambda speaker: speaker[0].lower(), unmarked(text, "[]"))
