import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogue_engine import state as states
from dialogue_engine.language.times import clock, with_clock_times
from dialogue_engine.values import agrees, normalise


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("12:30 pm", "12:30"),
        ("12 am", "00:00"),
        ("9:15", "09:15"),
        ("7.45pm", "19:45"),
        ("7 P.M.", "19:00"),
        ("19:45:00", "19:45"),
        ("noon", "12:00"),
        ("24:08", "24:08"),
        ("7", None),
        ("25:00", None),
        ("23.60 pounds", None),
    ],
)
def test_clock(written, time):
    assert clock(written) == time
    assert time is None or agrees(written, time)


@pytest.mark.parametrize(
    ("predicted", "gold", "is_right"),
    [
        ("", "dontcare", False),
        ("cheap", "cheap|moderate", True),
        ("cheap|moderate|expensive", "cheap", False),
        ("moderate|cheap", "cheap|moderate", True),
        ("cheap|moderate", "cheap|moderate|expensive", False),
        ("red lion", "red lion city centre", False),
        ("1", "10", False),
        ("7 pm", "6 pm", False),
        ("Guest House", "guesthouse", True),
        ("The Rose & Crown", "rose and crown", True),
        ("theatre", "atre", False),
        ("two", "2", True),
        ("do n't care", "dontcare", True),
        ("city center", "City Centre", True),
        ("not mentioned", "none", True),
    ],
)
def test_agreement(predicted, gold, is_right):
    assert agrees(predicted, gold) == is_right


def test_times_in_text_but_not_prices():
    assert (
        with_clock_times("at 7pm or 9:15, for 7.45 pounds") == "at 19:00 or 09:15, for 7.45 pounds"
    )


@given(st.text())
def test_any_value_agrees_with_itself_and_ignores_padding(value):
    assert agrees(value, value)
    assert normalise(f" {value} ") == normalise(value)


_STATES = st.lists(st.tuples(*map(st.sampled_from, ("ab", "xyz", "123")))).map(states.build)


@given(_STATES, _STATES)
def test_changes_turn_one_state_into_the_other(before, after):
    assert states.update(before, states.changes(before, after)) == after
