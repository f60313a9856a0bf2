"""Each method's strings. A model that gave its target must give back the turn."""

import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.backends.runner import Runner
from dialogue_engine.context import Context
from dialogue_engine.corpora import read_corpus
from dialogue_engine.dialogue import Lookup, Turn
from dialogue_engine.methods.graddst import changes as graddst_changes
from dialogue_engine.methods.graddst import published as graddst
from dialogue_engine.methods.graddst.naming import Naming
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.methods.thesis import policy as thesis_policy
from dialogue_engine.methods.thesis import tracker as thesis
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.replay import replay
from dialogue_engine.training.examples import TrainingSet
from dialogue_engine.training.sources import with_intents
from dialogue_engine.users.synthetic import synthetic_dialogues
from tests import samples

TEXT_METHODS = [name for name, method in METHODS.items() if method.format]
TARGETS = {
    "thesis-tracker": lambda c, pack: [thesis.write_target(c)],
    "graddst": lambda c, pack: [graddst.write_target(c, graddst.numberings(c, pack))],
    "graddst-changes": lambda c, pack: [
        graddst_changes.write_target(c, Naming(s)) for s in pack.schema.values()
    ],
}


@pytest.mark.parametrize("method", TARGETS)
def test_a_trackers_target_reads_back_as_its_turn(town, method):
    for dialogue in synthetic_dialogues(town, 25, "dev", "methods"):
        for context in with_intents(dialogue, town):
            blank = replace(context, turn=Turn(context.turn.utterance))
            read = (
                METHODS[method]
                .format.read_outputs(blank, TARGETS[method](context, town), town)
                .turn
            )
            intents = {name: each for name, each in read.intents.items() if each != "NONE"}
            # A name that no table has keeps the user's own capitals.
            assert json.loads(json.dumps(read.state).lower()) == context.turn.state
            assert intents.items() <= (context.turn.intents or {}).items()
            assert bool(intents) == bool(context.turn.intents)
            assert read.requested == {pair for pair in context.turn.requested if pair[1]}


def test_the_thesiss_strings(town):
    state = {"train": {"day": "monday"}, "hotel": {"stars": "4", "area": "north"}}
    before = Turn("", state=state, intents={"hotel": "book_hotel"}, response="Which day?")
    turn = Turn("[state] Sunday", state={"hotel": {"area": "north"}}, lookups=(Lookup("hotel", 3),))
    context = Context((before,), turn)
    assert thesis.write_input(context, town) == (
        "Update state [state] hotel - area : north, intent : book_hotel, stars : 4; "
        "train - day : monday [context] Which day? [user] state Sunday"
    )
    assert thesis_policy.write_generative_input(context, town).endswith("[database] hotel - 3")
    names = [
        "hotel-inform(name)",
        "booking-request(bookday)",
        "general-greet",
        "hotel-inform(area)",
    ]
    grouped = "booking - request(bookday); general - greet; hotel - inform(area), inform(name)"
    assert thesis_policy.write_grouped(names) == grouped
    for written in (grouped, thesis_policy.write_list(names)):
        assert list(map(str, thesis_policy.read_acts(written))) == sorted(names)


def test_a_value_that_the_thesiss_tracker_carries_over_is_not_respelt(town):
    held = {"hotel": {"name": "drovers in"}}
    context = Context((Turn("", state=held),), Turn("Thanks"))
    assert thesis.read_output(context, "hotel - name : drovers in", town).state == held


def test_on_sgd_the_tracker_is_asked_only_about_each_frames_service(tmp_path):
    corpus = read_corpus(samples.write(tmp_path, samples.sgd()))
    pack = Pack(corpus.schema)
    tracker = Runner(
        "tracker",
        METHODS["graddst-changes"].format,
        lambda texts: ["0 | | price | time; seats = 2"] * len(texts),
        pack,
    )
    dialogue = next(d for d in corpus.dialogues if d.split == "test")
    [[first, second]] = replay(
        Pipeline(pack, tracker, list, list), [dialogue], "rollout", tells_frames=True
    )
    assert (first.state, first.requested) == ({"Ferry_1": {"seats": "2"}}, {("Ferry_1", "price")})
    assert (len(second.calls), second.intents) == (1, {"Opera_1": "Buy"})


@pytest.mark.parametrize("method", TEXT_METHODS)
def test_every_method_draws_examples_from_the_sample_corpus(town, method):
    sets = [TrainingSet(synthetic_dialogues(town, 15, "train", "draw"), town, "other")]
    examples = METHODS[method].examples(sets)(Random(0))
    assert len(examples) > 50 and any(example.target for example in examples)


_PIECES = (
    "hotel train - : = ; , | || > ( ) (type) TOD ODD (action) (state) slot0 slot99 intent0 0 4 ² "
    "request inform intent requested area north none chat hotel-slot4-north request>hotel-slot1"
).split()


@pytest.mark.parametrize("method", TEXT_METHODS)
@given(st.lists(st.sampled_from([*_PIECES, " "]) | st.text(max_size=3)).map("".join))
def test_any_output_gives_a_valid_turn(town, method, output):
    context = Context((), Turn("hello", acts=(Act("hotel", "inform", "area", "north"),)))
    [done] = Runner("stage", METHODS[method].format, lambda texts: [output] * len(texts), town)(
        [context]
    )
    for service, slot, value in states.triples(done.state):
        assert town.snap(service, slot, value) == value
    assert all(
        act.slot in town.schema[act.service].slot for act in done.turn.user_acts or () if act.slot
    )
    assert METHODS[method].stage != "responder" or "north" in done.turn.response.lower()


@pytest.mark.parametrize(
    ("utterance", "output", "slots"),
    [
        ("Play some music", "chat other", {}),
        ("And the number?", "restaurant - food : thai, name : cense", {"name": "little orchid"}),
        ("Try the Zed Bar", "restaurant - food : thai, name : zed bar", {"name": "zed bar"}),
        ("Near Drovers Inn", "restaurant - food : thai, name : drovers inn", {}),
        ("For 6 adults", "restaurant - food : thai, booktime : 18:00", {}),
    ],
)
def test_a_tracker_neither_makes_up_values_nor_loses_the_state(town, utterance, output, slots):
    before = Turn("", state={"restaurant": {"food": "thai"}}, response="Try Little Orchid.")
    state = thesis.read_output(Context((before,), Turn(utterance)), output, town).state
    assert state == {"restaurant": {"food": "thai"} | slots}
