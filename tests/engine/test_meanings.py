"""Meanings and constraints: their spellings, and the values that code works out from them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogue_engine import constraints, meaning
from dialogue_engine.constraints import Clause
from dialogue_engine.errors import InputError
from dialogue_engine.language import numbers, times
from dialogue_engine.language.dates import days_of
from dialogue_engine.language.replies import is_plain_yes
from dialogue_engine.values import agrees
from tests.engine.talking import TUESDAY, talk

VALUES = st.text("abc 12£.", min_size=1).map(str.strip).filter(bool)
CLAUSES = st.builds(Clause, st.sampled_from(constraints.OPERATORS[:6]), VALUES)


@given(st.lists(CLAUSES | st.sampled_from(constraints.ORDERS).map(Clause), min_size=1))
def test_a_constraint_has_one_spelling(clauses):
    text = constraints.spell(clauses)
    assert set(constraints.parse(text)) == set(clauses)
    assert constraints.spell(reversed(clauses)) == text


@pytest.mark.parametrize("text", ["thai", "B & B", "<5", "cheap|moderate", "not today", "a & = b"])
def test_a_plain_value_is_itself(text):
    assert constraints.is_plain(text) and constraints.spell(constraints.parse(text)) == text


def test_metrics_tell_constraints_apart():
    texts = ["5", "< 5", "<= 5", "> 5", "!= 5", "!= 5|6", "5|6", "(lowest)", "lowest", "2.5", "25"]
    assert [(a, b) for a in texts for b in texts if a != b and agrees(a, b)] == [("5", "5|6")]
    assert agrees("!= North|South", "!= south|north")


@pytest.mark.parametrize(
    "line",
    [
        "hotel: area != north | south; stars >= 4; parking any; phone?; taxi: leaveat = 7:30 pm",
        "yes; restaurant: change Jade Sparrow; bookpeople += 2; thanks",
        "cancel all",
        "train:",
    ],
)
def test_a_line_reads_back_as_it_was_written(town, line):
    assert meaning.spell(meaning.parse(line, town.schema)) == line


@pytest.mark.parametrize("line", ["hotel: colour = red", "pick", "area", "yes please"])
def test_a_line_outside_the_vocabulary_is_refused(town, line):
    with pytest.raises(InputError):
        meaning.parse(line, town.schema)


@pytest.mark.parametrize(
    ("lines", "state"),
    [
        (["hotel: stars >= 3", "stars <= 4"], {"stars": ">= 3 & <= 4"}),
        (["hotel: stars >= 4", "stars < 3"], {"stars": "< 3"}),
        (["hotel: area != north", "area != east"], {"area": "!= north|east"}),
        (["hotel: area = north", "area != north"], {"area": "!= north"}),
        (["hotel: area != north", "area = north"], {"area": "north"}),
        (["hotel: parking = yes; area any", "parking unset"], {"area": "dontcare"}),
        (["hotel: stars highest", "pricerange lowest"], {"pricerange": "(lowest)"}),
        (["hotel: bookday = Fri; bookpeople = 2 + 1"], {"bookday": "friday", "bookpeople": "3"}),
        (["train: leaveat > five"], {"leaveat": "17:00"}),
        (["train: leaveat < 9 am"], {"leaveat": "< 09:00"}),
        (["train: leaveat = the afternoon"], {"leaveat": ">= 12:00 & <= 16:59"}),
        (["hotel: bookpeople += 2"], None),
    ],
)
def test_the_state_that_comes_of_some_meanings(town, lines, state):
    assert next(iter(talk(town, *lines)[-1].state.values()), None) == state


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("half past seven", "07:30 19:30"),
        ("quarter to 1", "00:45 12:45"),
        ("ten past 6 in the evening", "18:10"),
        ("seven thirty p.m.", "19:30"),
        ("0730", "07:30"),
        ("12 noon", "12:00"),
        ("midnight", "00:00"),
        ("99", ""),
    ],
)
def test_times(text, expected):
    assert " ".join(map(times.clock_at, times.readings(text))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tomorrow", "01-06"),
        ("the third of March", "03-03"),
        ("the 2nd", "02-02"),
        ("this weekend", "01-09 01-10"),
        ("Friday next week", "01-15"),
        ("31 February", ""),
    ],
)
def test_days(text, expected):
    assert " ".join(f"{day:%m-%d}" for day in days_of(text, TUESDAY)) == expected


def test_amounts():
    texts = ("£1,250", "15k", "fifteen grand", "8.4 kg", "a dozen", "none at all")
    assert list(map(numbers.amount, texts)) == [1250, 15000, 15000, 8.4, 12, None]


@given(st.text(max_size=30) | st.text("0123456789:./- +amp", max_size=30))
def test_no_text_breaks_a_reader(text):
    assert all(0 <= time < 25 * 60 for time in times.readings(text))
    assert all(day.year > 0 for day in days_of(text, TUESDAY))
    assert numbers.count(text) is None or numbers.amount(text) is not None


def test_a_plain_yes_says_nothing_else():
    assert all(map(is_plain_yes, ["Yes", "yes please!", "OK, go ahead", "That's right, thanks"]))
    assert not any(
        map(is_plain_yes, ["yes but for 4", "ok?", "not right", "thanks", "yes, and a taxi"])
    )
