"""The false fact rate, on planted falsehoods."""

import pytest

from dialogue_engine.acts import Act
from dialogue_engine.dialogue import Turn
from evaluation.metrics.facts import false_responses


@pytest.mark.parametrize(
    ("response", "is_false"),
    [
        ("{name} is in the {area}. Call {phone}.", False),
        ("1. {name}, {stars} stars\n2. Anything else for the 3 of you", False),
        ("{name} is not in the {elsewhere}.", False),
        ("{name} is in the {elsewhere}.", True),
        ("{name} is on 0555 987654.", True),
        ("{name} costs 87 pounds a night.", True),
    ],
)
def test_words_are_held_against_the_table(town, response, is_false):
    row = town.tables["hotel"][0]
    elsewhere = "south" if row["area"] == "north" else "north"
    turn = Turn("A room for three", response=response.format(**row, elsewhere=elsewhere))
    assert false_responses([turn], town) == [is_false]


def test_an_act_that_contradicts_its_row_is_false(town):
    turn = Turn("Where?", acts=(Act("hotel", "inform", "area", "the moon", 0),), response="Far.")
    assert false_responses([turn], town) == [True]
