"""Making one turn of a tracker's answers about each service. In a chat, it must choose."""

from collections.abc import Sequence
from typing import NamedTuple

from dialogue_engine import state as states
from dialogue_engine.acts import Act, general
from dialogue_engine.context import Context
from dialogue_engine.methods.patterns import directions, spotting
from dialogue_engine.methods.patterns.evidence import attested
from dialogue_engine.methods.patterns.vetting import vetted
from dialogue_engine.methods.reading import allowed, with_references
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import NO_INTENT
from dialogue_engine.state import Triple
from dialogue_engine.tracking import chitchat_turn, task_turn
from dialogue_engine.values import normalise


class Answer(NamedTuple):
    changes: Sequence[Triple] = ()
    requests: Sequence[str] = ()
    # Empty if the turn is not about the service.
    intent: str = ""
    replies: Sequence[str] = ()

    @property
    def is_busy(self) -> bool:
        return bool(self.changes or self.requests)


class _Cues(NamedTuple):
    """What the words and the dialogue so far say of the services, whatever the model says."""

    topic: str
    services: list[str]
    # Those of which the utterance names a row.
    with_rows: set[str]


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
    answers = {name: _checked(context, answer, pack) for name, answer in answers.items()}
    cues = _cues(context, answers, pack)
    claimed = {name for name, answer in answers.items() if answer.intent}
    # A model may not see that a bare value, or a fact's name, is about a service that is new to it.
    if not (claimed or cues.services) and (not is_chat or len(context.turn.utterance.split()) == 1):
        cues = _guessed(context, cues, pack)
        is_chat = is_chat and not cues.services
    is_task = any(answers[s].is_busy or s in (cues.topic, *cues.services) for s in claimed)
    if is_chat and not is_task:
        replies = next(filter(None, (answer.replies for answer in answers.values())), ())
        return chitchat_turn(context, map(general, replies), intents={})
    chosen = _chosen(context, answers, cues, pack)
    focus = [s for s in chosen if s in cues.services] or list(chosen)
    for name in focus:
        taken = {value for s in chosen if s != name for _, _, value in chosen[s].changes}
        chosen[name] = _with_spotted(context, name, chosen[name], set(focus) - {name}, taken, pack)
    turn = merged(context, chosen, pack)
    if cues.topic not in cues.services:  # Going on with it does not bring it up.
        acts = (act for act in turn.turn.user_acts or () if act != Act(cues.topic, "inform"))
        turn = turn.having(user_acts=tuple(acts))
    return with_references(turn, pack)


def _cues(context: Context, answers: dict[str, Answer], pack: Pack) -> _Cues:
    topic, text = spotting.in_hand(context), context.turn.utterance
    spoken_of = {topic, *spotting.cued(context, pack, set())} & pack.schema.keys()
    changes = [item for answer in answers.values() for item in answer.changes]
    changes += [item for service in spoken_of for item in directions.ends(text, service, pack)]
    # A name that is one end of a journey does not bring up its own service.
    ends = {normalise(v) for s, slot, v in changes if pack.slot(s, slot).kind == "place"}
    rows = {name.service for name in pack.names.mentions(text) if normalise(name.name) not in ends}
    return _Cues(topic, spotting.cued(context, pack, rows), rows)


def _guessed(context: Context, cues: _Cues, pack: Pack) -> _Cues:
    touched = [s for s in pack.schema if spotting.touches(context, s, pack)]
    only = next(iter(pack.schema)) if len(pack.schema) == 1 else ""
    return _Cues(cues.topic or only, [cues.topic] if cues.topic in touched else touched[:1], set())


def _chosen(
    context: Context, answers: dict[str, Answer], cues: _Cues, pack: Pack
) -> dict[str, Answer]:
    """A value or a question that would suit several services goes to the likeliest of them."""
    topic, cued, rows = cues
    claimed = [name for name, answer in answers.items() if answer.intent]
    chosen: dict[str, Answer] = {}
    for name in sorted(claimed, key=lambda s: (s not in cued, s != topic, not answers[s].is_busy)):
        answer = answers[name] if name in cued else _unclaimed(answers[name], chosen)
        if name in (topic, *cued) or answer.is_busy or not (chosen or topic in claimed):
            chosen[name] = answer
    new = [s for s in cued if s not in context.state or s in rows]
    for name in new if chosen else cued or [topic]:
        if name in pack.schema:
            chosen.setdefault(name, Answer(intent=_first_intent(name, pack)))
    return chosen


def _checked(context: Context, answer: Answer, pack: Pack) -> Answer:
    named = (item for item in answer.changes if item[1])
    kept = vetted(allowed(attested(named, context, pack), pack), context, pack)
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


def _with_spotted(
    context: Context, service: str, answer: Answer, rivals: set[str], taken: set[str], pack: Pack
) -> Answer:
    """What stands in the utterance overrules the model, unless it suits another service too."""
    named = spotting.asked(context, service, pack) if not rivals else []
    # The model often has the right number of questions, and the wrong slots.
    unnamed = set(answer.requests) - set(named)
    requests = [*named, *(sorted(unnamed) if len(set(answer.requests)) > len(named) else ())]
    shared = {value for rival in rivals for _, _, value in spotting.spotted(context, rival, pack)}
    plain = [
        (service, slot, value)
        for _, slot, value in attested(spotting.spotted(context, service, pack), context, pack)
        if slot not in requests and value not in shared | taken
    ]
    values = {normalise(value) for _, _, value in plain}
    decided = {*requests, *(slot for _, slot, _ in answer.changes)}
    switched = () if rivals else spotting.switched_on(context, service, pack)
    on = [item for item in switched if item[1] not in decided]
    others = [i for i in answer.changes if normalise(i[2]) not in values or i[2].isdecimal()]
    others = [item for item in others if item[1] not in named]
    key = pack.key(service)
    name = states.get(states.update(context.previous_state, others), service, key)
    given_up = [(service, key, "none")] * spotting.outgrown(context, service, name, pack, on)
    return answer._replace(changes=[*others, *given_up, *plain, *on], requests=requests)


def _first_intent(service: str, pack: Pack) -> str:
    return next((intent.name for intent in pack.schema[service].intents), NO_INTENT)
