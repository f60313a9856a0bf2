"""Making one turn of a tracker's answers about each service. In a chat, it must choose."""

from collections.abc import Sequence
from typing import NamedTuple

from dialogue_engine import state as states
from dialogue_engine.acts import Act, general
from dialogue_engine.context import Context
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import NO_INTENT
from dialogue_engine.state import Triple
from dialogue_engine.trackers import spotting
from dialogue_engine.trackers.evidence import attested
from dialogue_engine.trackers.reading import allowed, chitchat_turn, task_turn, with_references
from dialogue_engine.values import normalise


class Answer(NamedTuple):
    changes: Sequence[Triple] = ()
    requests: Sequence[str] = ()
    # Empty if the turn is not about the service.
    intent: str = ""
    replies: Sequence[str] = ()


def merged(context: Context, answers: dict[str, Answer], pack: Pack) -> Context:
    about = {name: answer for name, answer in answers.items() if answer.intent}
    changes = allowed((item for answer in about.values() for item in answer.changes), pack)
    acts = [
        *(Act(name, "request", slot) for name, answer in about.items() for slot in answer.requests),
        *(
            Act(name, "inform")
            for name, answer in about.items()
            if answer.intent != NO_INTENT and context.previous_intent(name) is None
        ),
        *(general(reply) for answer in about.values() for reply in answer.replies),
    ]
    intents = {name: answer.intent for name, answer in about.items()}
    return task_turn(context, states.update(context.previous_state, changes), acts, intents=intents)


def read_turn(context: Context, answers: dict[str, Answer], is_chat: bool, pack: Pack) -> Context:
    cued, topic = spotting.cued(context, pack), spotting.in_hand(context)
    answers = {name: _checked(context, answer, pack) for name, answer in answers.items()}
    claimed = [name for name, answer in answers.items() if answer.intent]
    busy = [name for name in claimed if answers[name].changes or answers[name].requests]
    if is_chat and topic not in claimed and not busy and not set(cued) & set(claimed):
        replies = next(filter(None, (answer.replies for answer in answers.values())), ())
        return chitchat_turn(context, map(general, replies), intents={})
    # A value or a question that would suit several services goes to the likeliest of them.
    chosen: dict[str, Answer] = {}
    for name in sorted(claimed, key=lambda s: (s not in cued, s != topic, s not in busy)):
        answer = answers[name] if name in cued else _unclaimed(answers[name], chosen)
        is_wanted = name in cued or answer.changes or answer.requests
        if is_wanted or name == topic or not (chosen or topic in claimed):
            chosen[name] = answer
    for name in [s for s in cued if s not in context.state] if chosen else cued or [topic]:
        if name in pack.schema:
            chosen.setdefault(name, Answer(intent=_first_intent(name, pack)))
    if len(focus := [s for s in chosen if s in cued] or list(chosen)) == 1:
        chosen[focus[0]] = _with_spotted(context, focus[0], chosen[focus[0]], pack)
    turn = merged(context, chosen, pack)
    if topic in chosen and topic not in cued:  # Going on with it does not bring it up.
        acts = (act for act in turn.turn.user_acts or () if act != Act(topic, "inform"))
        turn = turn.having(user_acts=tuple(acts))
    return with_references(turn, pack)


def _checked(context: Context, answer: Answer, pack: Pack) -> Answer:
    named = (item for item in answer.changes if item[1])
    kept = allowed(attested(named, context, pack), pack)
    new = [
        (service, slot, value)
        for service, slot, value in kept
        if normalise(value) != normalise(states.get(context.previous_state, service, slot))
    ]
    return answer._replace(changes=[(s, slot, value or "none") for s, slot, value in new])


def _unclaimed(answer: Answer, chosen: dict[str, Answer]) -> Answer:
    values = {normalise(value) for other in chosen.values() for _, _, value in other.changes}
    return answer._replace(
        changes=[item for item in answer.changes if normalise(item[2]) not in values],
        requests=() if any(other.requests for other in chosen.values()) else answer.requests,
    )


def _with_spotted(context: Context, service: str, answer: Answer, pack: Pack) -> Answer:
    """What stands in the utterance overrules the model, unless the user asks about that slot."""
    plain = [i for i in spotting.spotted(context, service, pack) if i[1] not in answer.requests]
    values = {normalise(value) for _, _, value in plain}
    others = [i for i in answer.changes if normalise(i[2]) not in values or i[2].isdecimal()]
    return answer._replace(changes=[*others, *plain])


def _first_intent(service: str, pack: Pack) -> str:
    return next((intent.name for intent in pack.schema[service].intents), NO_INTENT)
