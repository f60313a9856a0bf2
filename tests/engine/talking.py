"""Conversations in which each utterance is its own meaning, as a tracker would write it."""

from datetime import date

from dialogue_engine import meaning
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.memory import recall
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.tracking import interpret

TUESDAY = date(2027, 1, 5)
TABLE = "restaurant: bookday = friday; bookpeople = 2; booktime = 7 pm"
ORCHID = f"{TABLE}; name = little orchid; book"
TAXI = "taxi: departure = the station; destination = little orchid; arriveby = 18:45; book"
TRAIN = "train: departure = wrenford; destination = saltmere; day = monday"


def talk(pack, *lines, turns=(), is_replay=False):
    def track(batch):
        parsed = (meaning.parse(c.turn.utterance, pack.schema, c.previous_topic()) for c in batch)
        return [interpret(c, each, pack) for c, each in zip(batch, parsed, strict=True)]

    pipeline = Pipeline(pack, track, RulePolicy(pack, RehearsalDesk(pack)), TemplateResponder(pack))
    for line in lines:
        context = Context(turns, Turn(line), is_replay=is_replay, today=TUESDAY)
        turns += (pipeline([context])[0].turn,)
    return turns


def acts(turn):
    return {str(act): act.value for act in turn.acts}


def intents(turn):
    return {act.intent for act in turn.acts}


def standing(turns):
    return recall(turns).held()
