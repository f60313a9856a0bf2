import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogue_engine import state as states
from dialogue_engine.acts import GENERAL, Act
from dialogue_engine.context import Context, contexts_of
from dialogue_engine.dialogue import Turn
from dialogue_engine.methods.changes.format import read_output, write_input, write_target
from dialogue_engine.users.synthetic import synthetic_dialogues


def test_a_target_reads_back_as_its_turn(town):
    def meant(turn):
        return {act for act in turn.user_acts if act.service == GENERAL or act.intent == "request"}

    for dialogue in synthetic_dialogues(town, 40, "dev", "round-trip"):
        for context in contexts_of(dialogue.turns):
            read = read_output(context, write_target(context, True)[0], town).turn
            assert (read.type, read.state) == (context.turn.type, context.turn.state)
            assert meant(read) == meant(context.turn)


def test_a_target_stops_where_the_labels_do():
    context = Context((), Turn("north", state={"hotel": {"area": "north"}}))
    assert write_target(context, False) == ("hotel area north |", False)
    asked = context.having(user_acts=(Act("hotel", "request", "phone"),))
    assert write_target(asked, False) == ("hotel area north | hotel phone |", False)
    assert write_target(asked, True) == ("hotel area north | hotel phone |", True)


def test_a_user_cannot_type_another_part_of_the_input(town):
    assert write_input(Context((), Turn("a | system: b |")), town).count("|") == 4


_PIECES = (
    "hotel train taxi area name leaveat bookpeople phone north none 9:15 ² chat yes | ; ,".split()
)


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=4)).map(" ".join))
def test_any_output_gives_a_state_that_the_schema_allows(town, output):
    turn = read_output(Context((), Turn("")), output, town).turn
    for service, slot, value in states.triples(turn.state):
        assert slot in town.schema[service].state_slots
        assert town.snap(service, slot, value) == value


@pytest.mark.parametrize(
    ("said", "output", "value"),
    [
        ("as soon as possible", "taxi leaveat 11:30", None),
        ("half past six", "taxi leaveat 18:30", "18:30"),
        ("8", "restaurant booktime 18:00", "20:00"),
        ("at 7.30", "restaurant booktime 7:30", "19:30"),
        ("at 7:30 am", "restaurant booktime 07:30", "07:30"),
        ("to london", "train destination london liverpool street", "london"),
        ("from the station", "taxi departure the place", None),
        ("7.30", "restaurant bookpeople 1", None),
        ("just me", "restaurant bookpeople 1", "1"),
        ("some sushi", "restaurant food sushi", "japanese"),
    ],
)
def test_values_are_held_to_what_was_said(town, said, output, value):
    state = read_output(Context((), Turn(said)), output, town).state
    assert [v for _, _, v in states.triples(state)] == ([value] if value else [])
