"""The dev sets that a tracker is judged on, each scored with the checks and without.

docs/systems.md says what counts as right in each.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from random import Random
from statistics import fmean
from typing import NamedTuple

from dialogue_engine import constraints
from dialogue_engine import state as states
from dialogue_engine.checks import unchecked
from dialogue_engine.context import Context
from dialogue_engine.corpora.businesses import Business
from dialogue_engine.corpora.sentences import RESTAURANT
from dialogue_engine.dialogue import Dialogue, Turn, last_state
from dialogue_engine.language.words import words
from dialogue_engine.meaning import parse
from dialogue_engine.methods.meanings.hosting import hosted, slots_for
from dialogue_engine.methods.meanings.splicing import splice
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.replay import replay
from dialogue_engine.schema import Schema, Service
from dialogue_engine.state import State
from dialogue_engine.tracking import interpret
from dialogue_engine.values import ALTERNATIVE
from evaluation.metrics.errors import compare
from evaluation.metrics.frames import slot_score

PipelineFor = Callable[[Pack], Pipeline]

# The policy does the same with these as without.
_IDLE_ACTS = ("inform", "doubt", "greet", "thank")
# So many dialogues' earlier turns fit in a causal model's cache.
_IN_STEP = 32


class Case(NamedTuple):
    """One thing that was scored, from 0 to 1, and what it takes to see why."""

    score: float
    raw_score: float
    reply: str
    utterance: str
    expected: str
    meaning: str | None
    confidence: float | None


def scores(cases: Sequence[Case]) -> tuple[float, float]:
    return fmean(case.score for case in cases), fmean(case.raw_score for case in cases)


def sample(dialogues: Sequence[Dialogue], most: int) -> list[Dialogue]:
    """A smaller sample is part of a larger one."""
    return Random(0).sample(dialogues, len(dialogues))[:most]


def written_turns(businesses: list[Business], most: int, build: PipelineFor) -> Iterator[Case]:
    for business in businesses:
        dialogues = list(splice(business, Random(0), "dev"))
        own = sample(dialogues, max(1, most // len(businesses)))
        for gold, turn, raw in _last_turns(own, business.pack, build):
            has_acts = _orders(gold) == _orders(turn)
            right = (has_acts and _is_same(gold.turn.state, s) for s in (turn.turn.state, raw))
            yield _case(turn, gold.turn.meaning or "", *right)


def is_testing(sentence: Dialogue) -> bool:
    """Whether a caller gives a party size or a time, or a number that could pass for one."""
    turn = sentence.turns[-1]
    given = (turn.state or {}).get(RESTAURANT, {})
    return "people" in given or "time" in given or any(map(str.isdecimal, words(turn.utterance)))


def sentences(
    dialogues: list[Dialogue], schema: Schema, town: Pack, build: PipelineFor
) -> Iterator[Case]:
    """Callers' sentences, as said to the town's restaurants."""
    names = slots_for(town, RESTAURANT)

    def judged(state: State | None) -> State:
        slots = names["people"], names["time"]
        return states.build((RESTAURANT, s, states.get(state or {}, RESTAURANT, s)) for s in slots)

    moved = [hosted(dialogue, schema, town, RESTAURANT) for dialogue in dialogues]
    for gold, turn, raw in _last_turns(moved, town, build):
        right = (_is_same(judged(gold.turn.state), judged(s)) for s in (turn.turn.state, raw))
        yield _case(turn, gold.turn.meaning or "", *right)


def whole_tasks(dialogues: list[Dialogue], schema: Schema, build: PipelineFor) -> Iterator[Case]:
    """STAR's labels lack some of what was said, so a value beyond them is no error.

    Nor is another operator, as its wizards chose those freely.
    """
    for name, service in schema.items():
        own = [dialogue for dialogue in dialogues if name in last_state(dialogue.turns)]
        if not own:
            continue
        for dialogue, turns in zip(own, _rollout(build(Pack({name: service})), own), strict=True):
            gold = _values(last_state(dialogue.turns))
            missed, raw_missed = (
                [error for error in compare(gold, _values(state)).errors if error.gold]
                for state in (last_state(turns), unchecked(turns)[-1])
            )
            said = " / ".join(f"{turn.utterance} => {turn.meaning}" for turn in turns)
            expected = "; ".join(f"{e.slot} = {e.gold} (not {e.predicted!r})" for e in missed)
            yield Case(not missed, not raw_missed, "", said, expected, None, None)


def _values(state: State) -> State:
    return states.build(
        (service, slot, ALTERNATIVE.join(clause.value for clause in constraints.parse(text)))
        for service, slot, text in states.triples(state)
    )


def joint_goals(
    dialogues: list[Dialogue], pipeline: Pipeline, told: Sequence[str] = ()
) -> Iterator[Case]:
    """Score each turn, or with `told` each frame of those services, as SGD does."""
    schema = pipeline.pack.schema
    for dialogue, turns in zip(dialogues, _rollout(pipeline, dialogues, bool(told)), strict=True):
        history: tuple[Turn, ...] = ()
        for gold, turn, raw in zip(dialogue.turns, turns, unchecked(turns), strict=True):
            wanted, both = gold.state or {}, (turn.state or {}, raw)
            changes = Context(history, gold).changes
            expected = "; ".join(f"{service}: {slot} = {value}" for service, slot, value in changes)
            context, history = Context(history, turn), (*history, gold)
            if not told and gold.state is not None:
                yield _case(context, expected, *(_is_same(wanted, state) for state in both))
            for name in filter(told.__contains__, gold.intents or ()):
                right = (_frame_score(schema[name], wanted, state) for state in both)
                yield _case(context, expected, *right)


def _frame_score(service: Service, gold: State, state: State) -> float:
    wanted, given = gold.get(service.name, {}), state.get(service.name, {})
    if wanted.keys() != given.keys():
        return 0
    return math.prod(slot_score(wanted[s], given[s], service.slot[s].is_categorical) for s in given)


def _rollout(
    pipeline: Pipeline, dialogues: list[Dialogue], tells: bool = False
) -> list[list[Turn]]:
    groups = (dialogues[at : at + _IN_STEP] for at in range(0, len(dialogues), _IN_STEP))
    return [t for g in groups for t in replay(pipeline, g, "rollout", tells_frames=tells) or ()]


def _last_turns(
    dialogues: list[Dialogue], pack: Pack, build: PipelineFor
) -> Iterator[tuple[Context, Context, State]]:
    """Yield each last turn as it was meant and as it was tracked, and its unchecked state."""
    contexts = [Context(d.turns[:-1], Turn(d.turns[-1].utterance), d.id) for d in dialogues]
    for dialogue, context, own in zip(
        dialogues, contexts, build(pack).track(contexts), strict=True
    ):
        meaning = parse(dialogue.turns[-1].meaning or "", pack.schema, context.in_hand())
        yield interpret(context, meaning, pack), own, unchecked([own.turn])[0]


def _orders(context: Context) -> set[tuple[str, str, str]]:
    acts = (act for act in context.turn.user_acts or () if act.intent not in _IDLE_ACTS)
    return {(act.intent, act.slot, act.value.lower()) for act in acts}


def _is_same(gold: State | None, state: State | None) -> bool:
    return not compare(gold or {}, state or {}).errors


def _case(context: Context, expected: str, *both: float) -> Case:
    turn, (score, raw_score) = context.turn, map(float, both)
    said = context.previous_response, turn.utterance
    written = turn.meaning or " ".join(call.output for call in turn.calls)
    return Case(score, raw_score, *said, expected, written, turn.confidence)
