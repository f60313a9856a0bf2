"""How GradDST and GradRES are taught to work on services that they never saw."""

from random import Random

import pytest
from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.corpora import read_corpus
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.methods.graddst import changes as graddst_changes
from dialogue_engine.methods.graddst.naming import Naming
from dialogue_engine.methods.graddst.rewording import reworded
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import Intent, Service, Slot
from dialogue_engine.training.examples import TrainingSet
from dialogue_engine.training.slips import with_slips, without_unseen
from tests import samples

FERRY = Service(
    "ferry",
    (
        Slot("from_port", "Port that the trip starts at"),
        Slot("to_port", "Port that the trip ends at"),
        Slot("date", "Date of the trip"),
        Slot("seats", "Number of seats", True, ("1", "2", "3")),
        Slot("price", "Cost of a seat"),
    ),
    (Intent("Buy", "Buy a seat", True, ("from_port", "to_port", "date", "seats")),),
)
PACK = Pack({"ferry": FERRY})
BOTH_ENDS = {"from_port": "Mull", "to_port": "Mull"}


def turn(utterance, response="", asks=(), **slots):
    acts = tuple(Act("ferry", "request", slot) for slot in asks)
    state = {"ferry": slots} if slots else {}
    return Turn(utterance, "task", acts, state, {"ferry": "Buy"}, response=response)


def drawn(method, dialogues, pack, epochs=30):
    draw = METHODS[method].examples([TrainingSet(dialogues, pack, "sgd")])
    return [example for seed in range(epochs) for example in draw(Random(seed))]


def test_the_published_forms_slot_numbers_are_shuffled():
    dialogue = Dialogue("d", (turn("To Oban", to_port="Oban"),))
    assert len({example.target for example in drawn("graddst", [dialogue], PACK)}) == 5


@pytest.mark.parametrize("method", ["graddst", "graddst-changes"])
def test_a_service_of_the_test_split_is_in_no_training_example(tmp_path, method):
    corpus = read_corpus(samples.write(tmp_path, samples.sgd()))
    opera = replace(corpus.schema["Opera_1"], intents=(Intent("Hear", "Hear an aria"),))
    train = [dialogue for dialogue in corpus.dialogues if dialogue.split == "train"]
    examples = drawn(method, train, Pack(corpus.schema | {"Opera_1": opera}))
    assert examples and not any("aria" in example.source for example in examples)


def test_a_reworded_schema_still_has_one_name_for_each_slot():
    namings = [reworded(FERRY, Random(seed)) for seed in range(200)]
    for naming in namings:
        assert {naming.slot_called(label) for label in naming.label.values()} == set(FERRY.slot)
    assert {"date", "day", "date trip", "0"} <= {naming.label["date"] for naming in namings}


def test_names_that_a_model_cannot_write_or_tell_apart_become_numbers():
    naming = Naming(Service("s", (Slot("a_b"), Slot("A b"), Slot("цена"), Slot("2"))))
    assert naming.label == {"a_b": "a b", "A b": "1", "цена": "2", "2": "3"}


@pytest.mark.parametrize(
    ("label", "slot"), [("the date", "date"), ("9", ""), ("zzz", ""), ("", "")]
)
def test_a_name_that_is_nearly_right_finds_its_slot(label, slot):
    assert Naming(FERRY).slot_called(label) == slot


def test_an_offer_stays_in_view_while_the_user_asks_about_it():
    questions = [turn("How much?", f"It is ${n}.", ["price"]) for n in range(5)]
    history = (turn("Hello", "Where to?"), turn("Anywhere", "There is one to Oban."), *questions)
    source = graddst_changes.write_input(Context(history, Turn("Fine")), Naming(FERRY))
    assert "Oban" in source and "Where to" not in source and "$2" not in source


def test_only_what_the_last_exchange_shows_is_taken_out_of_the_previous_state():
    slots = {"date": "Friday", "to_port": "Oban"}
    history = (turn("On Friday", date="Friday"), turn("To Oban", **slots))
    context = Context(history, turn("Hm", **slots), frames=("ferry",))
    slipped = [with_slips(context, FERRY, Random(seed)) for seed in range(60)]
    assert all(each.state == context.state for each in slipped)
    assert {tuple(sorted(states.triples(each.previous_state))) for each in slipped} == {
        (("ferry", "date", "Friday"), *rest)
        for rest in ([], [("ferry", "to_port", "Oban")], [("ferry", "from_port", "Oban")])
    }


def test_a_value_that_is_out_of_view_is_not_asked_of_the_model():
    context = Context((turn("Hi", "Oban?"),), turn("On Friday", date="Friday", to_port="Oban"))
    given = without_unseen(context, "ferry", "user: On Friday")
    assert given.changes == [("ferry", "date", "Friday")]


def test_a_response_that_drops_a_fact_is_not_learnt():
    acts = (Act("ferry", "offer", "to_port", "Oban"), Act("ferry", "offer", "price", "$9"))
    turns = (Turn("", acts=acts, response=text) for text in ("Oban, for $9.", "There is Oban."))
    examples = drawn("gradres", [Dialogue("d", tuple(turns))], PACK)
    assert {example.target for example in examples} == {"Oban, for $9."}


def test_a_fact_that_is_added_to_the_acts_is_added_to_the_response():
    ferry = Turn("", acts=(Act("ferry", "offer", "to_port", "Oban"),), response="Oban. Shall I?")
    opera = Turn("", acts=(Act("opera", "offer", "singer", "Mo"),), response="Mo sings")
    examples = drawn("gradres", [Dialogue("d", (ferry, opera))], PACK, epochs=200)
    assert {e.target for e in examples if "ferry offer singer = Mo" in e.source} == {
        "Oban. The singer is Mo. Shall I?"
    }


@pytest.mark.parametrize(
    ("utterance", "output", "slots"),
    [
        ("To Mull", "0 | | | from port = Mull; to port = Mull", {"to_port": "Mull"}),
        ("Mull to Mull", "0 | | | from port = Mull; to port = Mull", BOTH_ENDS),
        ("To Tobermory", "0 | | | to port = Tober; date = Monday", {"to_port": "Tobermory"}),
        ("How much is it?", "0 | | price | to port = Oban", {}),
        ("Something else", "0 | reqalts | | to port = Oban", {}),
        ("Good. How much?", "0 | select | price | to port = Oban", {"to_port": "Oban"}),
        ("Upper deck, with my dog", "0 | | | deck; pets = dog", {"deck": "Upper", "pets": "True"}),
        ("Is it the upper deck?", "0 | | deck | deck", {}),
    ],
)
def test_a_told_services_values_are_held_to_what_was_said(utterance, output, slots):
    more = Slot("deck", "", True, ("Upper", "Lower")), Slot("pets", "", True, ("True", "False"))
    buy = replace(FERRY.intents[0], optional_slots=("deck", "pets"))
    pack = Pack({"ferry": Service("ferry", (*FERRY.slots, *more), (buy,))})
    context = Context((turn("Hi", "There is one to Oban."),), Turn(utterance), frames=("ferry",))
    assert graddst_changes.read_outputs(context, [output], pack).state.get("ferry", {}) == slots
