import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.dialogue import Turn
from evaluation.metrics.errors import compare, is_inherited
from tests.metrics.support import score, values


def turns(*each):
    return [Turn("", state=state) for state in each]


def test_the_worked_example_of_the_gradbot_report():
    """Five turns, of which the third and fourth have the train's slots wrong."""
    named = {"restaurant": {"name": "the lantern"}}
    booked = {"restaurant": {"name": "the lantern", "bookday": "tuesday"}}
    route = {"departure": "a", "destination": "b", "arriveby": "09:15"}
    whole = booked | {"train": route | {"day": "tuesday"}}
    gold = turns(
        named, booked, booked | {"train": {"departure": "a"}}, booked | {"train": route}, whole
    )
    guess = booked | {"train": {"day": "tuesday", "destination": "a"}}
    assert (
        values(score(gold, turns(named, booked, guess, whole, whole)))["joint_goal_accuracy"] == 0.6
    )


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds", "slot_accuracy"),
    [
        ({"area": "dontcare"}, {}, ["missed"], 29 / 30),
        ({"area": "north", "stars": "4"}, {}, ["missed", "missed"], 28 / 30),
        ({"pricerange": "cheap|moderate"}, {"pricerange": "cheap"}, [], 1),
        ({"pricerange": "cheap"}, {"pricerange": "cheap|moderate|expensive"}, ["wrong"], 28 / 30),
        (
            {"name": "red lion city centre", "bookpeople": "10"},
            {"name": "red lion", "bookpeople": "1"},
            ["wrong", "wrong"],
            26 / 30,
        ),
        ({}, {"area": "not mentioned", "name": "none"}, [], 1),
        ({}, {"stars": "4"}, ["invented"], 29 / 30),
    ],
)
def test_one_turn(gold, predicted, kinds, slot_accuracy):
    gold, predicted = {"restaurant": gold}, {"restaurant": predicted}
    found = values(score(turns(gold), turns(predicted)))
    assert [error.kind for error in compare(gold, predicted).errors] == kinds
    assert found["joint_goal_accuracy"] == (not kinds)
    assert found["slot_accuracy"] == pytest.approx(slot_accuracy)


def test_a_missing_turn_is_wrong_even_where_gold_is_empty():
    assert values(score(turns({}, {}), turns({})))["joint_goal_accuracy"] == 0.5


def test_a_turn_without_a_gold_state_is_not_scored():
    assert values(score(turns({}, None), turns({}, {"a": {"b": "c"}})))["joint_goal_accuracy"] == 1


def test_what_has_no_labels_is_unavailable_and_not_zero():
    scores = score(turns({}), [Turn("", "task", state={}, acts=())])
    assert {
        "task_f1",
        "action_accuracy",
        "inform",
    } <= scores.unavailable.keys() - scores.metrics.keys()


def test_an_error_is_inherited_only_if_it_is_the_same():
    def errors(value):
        return compare({"hotel": {"area": "north"}}, {"hotel": {"area": value}}).errors

    assert is_inherited(errors("South")[0], errors("south"))
    assert not is_inherited(errors("east")[0], errors("south"))


def test_the_thesis_also_compares_intents_and_requests():
    def turn(intent, *slots):
        asked = tuple(Act("hotel", "request", slot) for slot in slots)
        return Turn("", user_acts=asked, state={}, intents={"hotel": intent})

    found = values(
        score(
            [turn("find", "phone")] * 3,
            [turn("find", "phone"), turn("book", "phone"), turn("find")],
        )
    )
    assert (found["joint_goal_accuracy"], found["thesis_joint_goal_accuracy"]) == (
        1,
        pytest.approx(1 / 3),
    )


_TRIPLES = st.tuples(*map(st.sampled_from, (["hotel", "taxi"], "xyz", "123")))
_STATES = st.lists(_TRIPLES, max_size=4).map(states.build)


@given(st.lists(st.tuples(_STATES, _STATES), min_size=1, max_size=8))
def test_slot_and_domain_scores_agree_with_scikit_learn(pairs):
    gold, predicted = zip(*pairs, strict=True)
    assume(any(gold))
    scores = score(turns(*gold), turns(*predicted))
    labellers = {"slot": lambda s: {"-".join(t) for t in states.triples(s)}, "domain": set}
    for kind, labels in labellers.items():
        binary = MultiLabelBinarizer().fit([*map(labels, gold + predicted), {"spare", "spare too"}])
        sides = [binary.transform(map(labels, side)) for side in (gold, predicted)]
        expected = precision_recall_fscore_support(*sides, average="micro", zero_division=0)[:3]
        found = [values(scores)[f"{kind}_{name}"] for name in ("precision", "recall", "f1")]
        assert found == pytest.approx(expected)
        for name, row in scores.tables[f"{kind}s"].items():
            own = np.flatnonzero([label.startswith(name) for label in binary.classes_])
            each = f1_score(*sides, labels=own, average="micro", zero_division=0)
            assert row.measures["f1"][0] == pytest.approx(each)


@given(st.lists(st.tuples(*[st.sampled_from(["task", "chitchat"])] * 2), min_size=1))
def test_turn_type_f1_agrees_with_scikit_learn(pairs):
    gold, predicted = zip(*pairs, strict=True)
    found = values(score([Turn("", kind) for kind in gold], [Turn("", kind) for kind in predicted]))
    for kind in {*gold, *predicted}:
        assert found[f"{kind}_f1"] == pytest.approx(
            f1_score(gold, predicted, labels=[kind], average="macro")
        )
