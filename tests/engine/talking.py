"""Conversations in which each utterance is its own meaning, as a tracker would write it."""

from datetime import date

from dialogue_engine import meaning
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.memory import recall
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.packs.loading import with_defaults
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.schema import Intent, Service, Slot
from dialogue_engine.tracking import interpret

TUESDAY = date(2027, 1, 5)
TABLE = "restaurant: bookday = friday; bookpeople = 2; booktime = 7 pm"
ORCHID = f"{TABLE}; name = little orchid; book"
TAXI = "taxi: departure = the station; destination = little orchid; arriveby = 18:45; book"
TRAIN = "train: departure = wrenford; destination = saltmere; day = monday"


def talk(pack, *lines, turns=(), is_replay=False):
    def track(batch):
        parsed = (meaning.parse(c.turn.utterance, pack.schema, c.in_hand()) for c in batch)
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


def shoes(capacity=None):
    """A shop whose rows share names."""
    columns = ("name", "size", "colour", "price")
    cells = [
        ("Trail Runner", "7", "blue", "£60"),
        ("Trail Runner", "9", "blue", "£60"),
        ("Trail Runner", "9", "red", "£60"),
        ("Court", "7", "white", "£40"),
        ("Hiker", "10", "brown", "£95"),
    ]
    stock = {"capacity": str(capacity)} if capacity else {}
    details = ("quantity",) if capacity else ()
    wants = (
        Intent("find", optional_slots=columns[:3]),
        Intent("buy", "", True, ("name", *details)),
    )
    service = Service("shoes", tuple(map(Slot, (*columns, *details))), wants)
    table = [dict(zip(columns, row, strict=True)) | stock for row in cells]
    return with_defaults(Pack({"shoes": service}, {"shoes": table}), {})
