import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from dialogue_engine.acts import Act
from dialogue_engine.dialogue import Turn
from tests.metrics.support import score, values

SUPPORT = {"a-x": 10, "a-y(s)": 50, "b-x": 11, "b-rare": 9}
SUPPORTED = ["a-x", "a-y(s)", "b-x"]


def turn(names, response=None):
    return Turn("", acts=tuple(map(Act.parse, names)), response=response)


_ACTS = st.sets(st.sampled_from([*SUPPORT, "c-unseen"]))


@given(st.lists(st.tuples(_ACTS, _ACTS), min_size=1, max_size=10))
def test_action_scores_agree_with_scikit_learn(pairs):
    gold, predicted = zip(*pairs, strict=True)
    binary = MultiLabelBinarizer(classes=SUPPORTED).fit([])
    sides = [binary.transform([acts & {*SUPPORTED} for acts in side]) for side in (gold, predicted)]
    assume(sides[0].any())
    occurring = (sides[0] | sides[1]).any(axis=0).nonzero()[0]
    found = values(score(map(turn, gold), map(turn, predicted), act_support=SUPPORT))
    assert found["action_accuracy"] == pytest.approx(accuracy_score(*sides))
    for average, suffix in (("micro", ""), ("macro", "_macro"), ("weighted", "_weighted")):
        expected = precision_recall_fscore_support(
            *sides, labels=occurring, average=average, zero_division=0
        )
        ours = [found[f"action_{name}{suffix}"] for name in ("precision", "recall", "f1")]
        assert ours == pytest.approx(expected[:3])


def test_a_policys_booking_acts_count_under_multiwozs_names():
    gold = ["booking-book(ref)", "train-offerbooked(ref)", "booking-request(bookday)"]
    ours = ["hotel-book(ref)", "train-book(ref)", "restaurant-request(bookday)"]
    scores = score(
        [turn(gold)], [turn(ours)], family="multiwoz", act_support=dict.fromkeys(gold, 10)
    )
    assert values(scores)["action_accuracy"] == 1


@pytest.mark.parametrize(
    ("response", "rate"),
    [
        ("The Mill has two rooms from 7pm.", 0),
        ("It has 2 rooms from 19:00.", 1),
        ("The Mill has 20 rooms from 19:00.", 1),
    ],
)
def test_slot_error_rate(response, rate):
    acts = ["a-inform(name=the mill)", "a-inform(n=2)", "a-inform(t=19:00)", "a-inform(wifi=yes)"]
    assert values(score([Turn("")], [turn(acts, response)]))["slot_error_rate"] == rate
