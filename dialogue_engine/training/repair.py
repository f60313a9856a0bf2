"""Repairs for the faults that MultiWOZ's training labels are known for.

Version 2.4 corrected dev and test only. These rules move the training labels towards its
conventions. They run on training dialogues alone, and never change a stored corpus.
"""

import re

from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.context import contexts_of
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.language.times import with_clock_times
from dialogue_engine.language.words import words
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import State, Triple
from dialogue_engine.values import DONTCARE, first, normalise

# What one turn changes: (service, slot) -> value.
Changes = dict[tuple[str, str], str]

_TAKES_OFFER = re.compile(
    r"\b(address|post ?code|postal|phone|number|fee|cost|book|reserv\w*|table|room|area|type"
    r"|sounds?|perfect|great|fine|good|works?|will do|yes|yeah|sure|ok|okay|try (it|that)"
    r"|(do|does|is|are) (they|it|that|this)|their)\b"
)
_REFUSES_OFFER = re.compile(
    r"\b(instead|rather|another|others?|else|different|how about|what about|recommend|suggest)\b"
)
_INDIFFERENT = re.compile(
    r"(n'?t|not) (really |much )?(matter|care|mind|picky|particular|important)"
    r"|no (\w+ )?preference|(n'?t|not) (really )?have (a|any) (\w+ )?preference"
    r"|\bany(thing|where| \w+| \w+ of \w+| price range)? (is|will|would|works|should)\b|surprise me"
)
_MAY_BE_INDIFFERENT = re.compile(
    r"\b(no|not|nope|any\w*|what\w*|wh\w+ever|either|dont|doesnt|open|surprise|you)\b|n't"
)
_ASKS_PREFERENCE = re.compile(r"prefer|particular|specific|certain|matter|in mind|is there a time")
_SLOT_CUES = {
    "area": re.compile(r"\b(area|(part|side) of (the )?(town|city)|location)\b"),
    "pricerange": re.compile(r"\b(price|budget)"),
    "food": re.compile(r"\b(food|cuisine)"),
    "stars": re.compile(r"\bstar"),
    "leaveat": re.compile(r"\bdepart\w* time|time.*(leav|depart)|when.*(leav|depart)"),
}
_SPELLINGS = {
    "moderate": "moderate|moderately",
    "centre": "centre|downtown",
    "guesthouse": "guesthouses?|guest houses?",
    # Alone, "hotel" is as often the service's name as a wish for the type.
    "hotel": r"(stars?|cheap|expensive|priced?|type of) hotel|hotel type|not a guest ?house",
}
_AMENITIES = {"parking": "parking", "internet": "wifi|internet|wi fi"}
_LOOK_BACK = 3


def repair(dialogue: Dialogue, pack: Pack) -> Dialogue:
    """Return the dialogue with repaired states."""
    turns = dialogue.turns
    changes = [_spelt(context.changes, pack) for context in contexts_of(turns)]
    goals = (dialogue.goals or {}).items()
    listed = [
        (s, *item) for s, goal in goals for item in (goal.wishes | (goal.booking or {})).items()
    ]
    wanted = _spelt(listed, pack)
    state: State = {}
    topic = ""
    repaired = []
    for index, turn in enumerate(turns):
        response = (turns[index - 1].response or "") if index else ""
        changed = changes[index]
        if turn.type != "chitchat":
            _drop_system_facts(changed, turn, response, pack)
            _drop_unprompted(changed, turn, pack)
            later = [*changes[index + 1 : index + 1 + _LOOK_BACK], wanted]
            # What the user's own acts inform of, and the state misses (GradBot report, section 10).
            acts = [
                (a.service, a.slot, a.value) for a in turn.user_acts or () if a.intent == "inform"
            ]
            for place, value in _spelt(acts, pack).items():
                if not states.get(state, *place):
                    changed.setdefault(place, value)
            _pull_forward(changed, later, turn, state, topic)
            _add_names(changed, turn, response, state, pack)
            _add_dontcare(changed, turn, response, state, topic, pack)
        fresh = [
            (service, slot, value)
            for (service, slot), value in changed.items()
            if normalise(value) != normalise(states.get(state, service, slot))
        ]
        state = states.update(state, fresh)
        topic = fresh[-1][0] if fresh else topic
        repaired.append(turn if turn.state is None else replace(turn, state=state))
    return replace(dialogue, turns=tuple(repaired))


def _spelt(changed: list[Triple], pack: Pack) -> Changes:
    """Spell values as the tables do. Removals go: nearly all are an annotator's slip."""
    spelt = {}
    for service, slot, value in changed:
        if service not in pack.schema or slot not in pack.schema[service].state_slots:
            continue
        value = "yes" if slot in _AMENITIES and value == "free" else first(value)
        if snapped := pack.snap(service, slot, value):
            owners = {name.service for name in pack.names.mentions(snapped)}
            if slot != "name" or not owners or service in owners:
                spelt[service, slot] = snapped.lower()
    return spelt


def _says(text: str, slot: str, value: str) -> bool:
    pattern = _AMENITIES.get(slot) or _SPELLINGS.get(value) or re.escape(" ".join(words(value)))
    if slot == "stars":
        pattern += " ?star"
    elif slot == "bookstay":
        pattern += " (night|day)s?"
    elif slot == "bookpeople":
        pattern = rf"{pattern} (people|person|tickets?|seats?|of us)|for {pattern}(?! (night|day))"
        pattern += r"|just (be )?(for )?(me|myself)|a (ticket|seat)" * (value == "1")
    said = " ".join(words(with_clock_times(text.lower())))
    return re.search(rf"\b({pattern})(s|ern)?\b", said) is not None


def _drop_system_facts(changed: Changes, turn: Turn, response: str, pack: Pack) -> None:
    """Drop facts that the system told of a place and the user never wished for."""
    described = {name.service for name in pack.names.mentions(response)}
    for (service, slot), value in list(changed.items()):
        is_fact = slot != "name" and slot in pack.columns.get(service, ())
        told = is_fact and service in described and _says(response, slot, value)
        if told and not _says(turn.utterance, slot, value):
            del changed[service, slot]


def _drop_unprompted(changed: Changes, turn: Turn, pack: Pack) -> None:
    """Drop what was filled in as an afterthought: at a goodbye, or as a blanket `dontcare`."""
    text = turn.utterance.lower()
    for (service, slot), value in list(changed.items()):
        afterthought = _is_farewell(text) and not _says(text, slot, value)
        blanket = value == DONTCARE and (slot == "name" or not _MAY_BE_INDIFFERENT.search(text))
        if blanket or (afterthought and not pack.names.mentions(text)):
            del changed[service, slot]


def _is_farewell(text: str) -> bool:
    goes_on = re.search(r"\?|\b(also|book|please|looking|can|could|taxi|like|sounds?)\b", text)
    return bool(re.search(r"\bthank|bye\b|\ball i need|big help", text)) and not goes_on


def _pull_forward(
    changed: Changes, later: list[Changes], turn: Turn, state: State, topic: str
) -> None:
    """Set a value in the turn where the user said it, if only a later label or the goal has it."""
    about = {service for service, _ in changed} or {topic}
    explained = {normalise(value) for value in changed.values()}
    for future in later:
        for (service, slot), value in future.items():
            is_new = (service, slot) not in changed and not states.get(state, service, slot)
            is_clear = value not in (DONTCARE, "no") and (
                slot in _AMENITIES or normalise(value) not in explained
            )
            if service in about and is_new and is_clear and _says(turn.utterance, slot, value):
                changed[service, slot] = value
                explained.add(normalise(value))


def _add_names(changed: Changes, turn: Turn, response: str, state: State, pack: Pack) -> None:
    """Add a name that the user said, or the one name offered if the user took it up."""
    text = turn.utterance.lower()
    about_taxi = "taxi" in dict(changed.keys()) or re.search(r"taxi|\bcab\b", text)
    if about_taxi or _REFUSES_OFFER.search(text):
        return
    said, offered = pack.names.mentions(turn.utterance), pack.names.mentions(response)
    for service in {name.service for name in (*said, *offered)}:
        names = [name for s, name in said if s == service]
        # A short name may be an ordinary word, so the user's own must be whole or an echo.
        names = [n for n in names if (service, n) in offered or _is_whole(n, text)]
        wishes = any(s == service and slot in pack.columns[s] for s, slot in changed)
        if not names and not wishes and _TAKES_OFFER.search(text):
            names = [name for s, name in offered if s == service]
            if re.search(r"\b(booked|reference|taxi|car)\b", response.lower()):
                names = []
        if len(names) == 1 and "taxi" not in state and (said or not _is_farewell(text)):
            changed.setdefault((service, "name"), names[0].lower())


def _is_whole(name: str, text: str) -> bool:
    return len(normalise(name)) > 5 and normalise(name) in "".join(words(text))


def _add_dontcare(
    changed: Changes, turn: Turn, response: str, state: State, topic: str, pack: Pack
) -> None:
    """Mark the slots that the user waves off."""
    service = next((service for service, _ in changed), topic)
    text = turn.utterance.lower()
    clauses = [c for c in re.split(r"[.,!?]|\bbut\b|as long as", text) if _INDIFFERENT.search(c)]
    question = " ".join(re.findall(r"[^.!?]*\?", response.lower()))
    says_no = re.match(r"no\b|nope|not really|i do not\.", text) and _ASKS_PREFERENCE.search(
        question
    )
    if not (clauses or says_no) or service not in pack.schema:
        return
    named = [slot for slot, cue in _SLOT_CUES.items() if cue.search(" ".join(clauses))]
    asked = [slot for slot, cue in _SLOT_CUES.items() if cue.search(question)]
    for slot in named or asked:
        if slot in pack.schema[service].state_slots and not states.get(state, service, slot):
            changed.setdefault((service, slot), DONTCARE)
