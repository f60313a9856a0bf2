"""The default tracker's text format: the turn type, the user's acts and the state's changes.

    in   hotel | hotel area north | hotel the mill | system: how about the mill? | user: book it
         (topic)  (previous state)   (names just mentioned)
    out  hotel name the mill | hotel phone | yes book
         (changes)             (requests)    (replies)

Chit-chat is `chat`, with its replies if it has any. The parts stand in order of how many
corpora label them, so a target can stop where its labels do.
"""

from collections.abc import Iterable, Iterator

from dialogue_engine import state as states
from dialogue_engine.acts import GENERAL, Act, general
from dialogue_engine.context import Context
from dialogue_engine.language.times import with_clock_times
from dialogue_engine.methods.patterns.evidence import attested
from dialogue_engine.methods.reading import allowed, with_references
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import Triple
from dialogue_engine.tracking import chitchat_turn, task_turn
from dialogue_engine.values import first, unmarked

CHITCHAT = "chat"
# Each is one token to the model.
REPLY_WORDS = {
    "affirm": "yes",
    "negate": "no",
    "reqalts": "another",
    "earlier": "earlier",
    "later": "later",
    "back": "back",
    "book": "book",
    "cancel": "cancel",
    "thank": "thanks",
    "bye": "goodbye",
    "greet": "hello",
    "help": "help",
    "beyond": "other",
}

_REPLY_INTENTS = {word: intent for intent, word in REPLY_WORDS.items()}
_REMOVED = "none"
_NAMES_FROM_TURNS = 3
_LONGEST_RESPONSE = 400


def write_input(context: Context, pack: Pack) -> str:
    return " | ".join(
        [
            context.previous_topic(),
            _slots(sorted(states.triples(context.previous_state))),
            ", ".join(f"{service} {_value(name)}" for service, name in _names(context, pack)),
            f"system: {_speech(context.previous_response)[-_LONGEST_RESPONSE:]}",
            f"user: {_speech(context.turn.utterance)}",
        ]
    )


def write_target(context: Context, replies_known: bool) -> tuple[str, bool]:
    """Return as much of the target as the turn has labels for, and whether that is all of it."""
    acts = context.turn.user_acts
    said = {act.intent for act in acts or () if act.service == GENERAL}
    replies = " ".join(word for intent, word in REPLY_WORDS.items() if intent in said)
    if context.turn.type == "chitchat":
        return f"{CHITCHAT} {replies}".strip(), True
    changed = _slots(sorted(context.changes))
    if acts is None:
        return f"{changed} |".strip(), False
    # A service with no changes and no requests is named alone, as in "I need a taxi".
    unchanged = set(context.services()) - {service for service, _, _ in context.changes}
    requests: dict[str, set[str]] = {service: set() for service in unchanged}
    for act in acts:
        if act.intent == "request":
            requests.setdefault(act.service, set()).add(act.slot or "other")
    asked = "; ".join(" ".join([s, *sorted(slots)]) for s, slots in sorted(requests.items()))
    target = f"{changed} | {asked} | {replies if replies_known else ''}"
    return " ".join(target.split()), replies_known


def read_output(context: Context, output: str, pack: Pack) -> Context:
    """Apply a model's output to the turn. Whatever the schema does not allow is dropped."""
    if output.split()[:1] == [CHITCHAT]:
        return chitchat_turn(context, _replies(output))
    changed, asked, replies, *_ = *output.split("|"), "", ""
    items = allowed(attested(_read_slots(changed), context, pack), pack)
    state = states.update(context.previous_state, items)
    acts = [*_read_requests(asked, pack), *_replies(replies)]
    return with_references(task_turn(context, state, acts), pack)


def _speech(text: str) -> str:
    return with_clock_times(unmarked(text.lower().replace("\u2019", "'"), "|"))


def _value(value: str) -> str:
    return unmarked(first(value).lower(), ",;") or _REMOVED


def _slots(items: Iterable[Triple]) -> str:
    by_service: dict[str, list[str]] = {}
    for service, slot, value in items:
        by_service.setdefault(service, []).append(f"{slot} {_value(value)}")
    return "; ".join(f"{service} {', '.join(slots)}" for service, slots in by_service.items())


def _names(context: Context, pack: Pack) -> list[tuple[str, str]]:
    """Return the names in the last two utterances, else the last one offered before them."""
    found = [
        *pack.names.mentions(context.previous_response)[-3:],
        *pack.names.mentions(context.turn.utterance)[-4:],
    ]
    for turn in reversed(context.history[-_NAMES_FROM_TURNS:-1]):
        found = found or list(pack.names.mentions(turn.response or "")[-1:])
    return list(dict.fromkeys(found))


def _read_slots(text: str) -> Iterator[Triple]:
    for group in text.split(";"):
        service, _, rest = group.strip().partition(" ")
        for item in rest.split(","):
            slot, _, value = item.strip().partition(" ")
            yield service, slot, value


def _read_requests(text: str, pack: Pack) -> Iterator[Act]:
    for group in text.split(";"):
        service, *slots = group.split() or [""]
        if service in pack.schema:
            known = [slot for slot in slots if slot in pack.schema[service].slot]
            yield from (Act(service, "request", slot) for slot in known)
            if not slots:
                yield Act(service, "inform")
            elif len(known) < len(slots):
                yield Act(service, "request")  # A fact that the schema has no slot for.


def _replies(text: str) -> tuple[Act, ...]:
    return tuple(general(_REPLY_INTENTS[word]) for word in text.split() if word in _REPLY_INTENTS)
