"""A neural policy's choices, and a neural responder's words, held to the table."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogue_engine.acts import Act, general
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.lookup import look_up
from dialogue_engine.methods.gradres import format as gradres
from dialogue_engine.methods.thesis.policy import read_acts
from dialogue_engine.methods.thesis.tracker import read_output as read_state
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.policy.grounding import GroundedPolicy
from dialogue_engine.responder.templates import TemplateResponder

THAI = {"restaurant": {"food": "thai"}}
TABLE = {
    "restaurant": {
        "name": "little orchid",
        "bookday": "friday",
        "bookpeople": "2",
        "booktime": "19:00",
    }
}


def reply(pack, state, chosen, history=(), said=()):
    context = look_up(
        Context(history, Turn("", "task", said, state, chosen=read_acts(chosen))), pack
    )
    return TemplateResponder(pack)(GroundedPolicy(list, pack, RehearsalDesk(pack))([context]))[
        0
    ].turn


@pytest.mark.parametrize(
    ("state", "chosen", "words"),
    [
        (THAI, "restaurant - inform(choice), request(area)", "two Thai restaurants. Which part"),
        (THAI, "restaurant - inform(name), inform(phone); booking - inform", "01632"),
        (THAI, "booking - book(ref)", "How many people"),
        (TABLE, "booking - book(ref); general - reqmore", "book Little Orchid for 2 people on"),
        ({"restaurant": {"food": "welsh"}}, "restaurant - nooffer(food)", "can't find a Welsh"),
        (
            {"taxi": {"departure": "a", "destination": "b", "leaveat": "10:00"}},
            "taxi - inform(phone)",
            "book a taxi from A to B",
        ),
    ],
)
def test_chosen_acts_get_their_values_from_the_table(town, state, chosen, words):
    turn = reply(town, state, chosen)
    assert words in turn.response and not turn.fallbacks


@pytest.mark.parametrize(
    "chosen", ["", "restaurant - nooffer", "booking - nobook", "police - inform(phone)"]
)
def test_empty_or_impossible_acts_go_to_the_rules_and_say_so(town, chosen):
    turn = reply(town, THAI, chosen)
    assert "Lemongrass Wharf" in turn.response and turn.fallbacks["policy"]


@pytest.mark.parametrize(
    ("said", "words"),
    [(Act("restaurant", "request", "phone"), "01632"), (general("reqalts"), "Little Orchid")],
)
def test_a_question_or_a_wish_for_another_is_never_passed_over(town, said, words):
    first = reply(town, THAI, "restaurant - inform(name)")
    second = reply(town, THAI, "restaurant - inform(area)", (first,), (said,))
    assert words in second.response and second.fallbacks["policy"]


def test_choosing_to_book_twice_makes_one_booking(town):
    first = reply(town, TABLE, "booking - book(ref)")
    turns = (first,)
    for _ in range(3):
        turns += (reply(town, TABLE, "booking - book(ref)", turns, (general("affirm"),)),)
    assert [any(act.intent == "book" for act in turn.acts) for turn in turns] == [0, 1, 0, 0]


_ACT = st.builds(
    "{}-{}({})".format,
    st.sampled_from(["restaurant", "booking", "taxi", "train", "attraction", "general"]),
    st.sampled_from(["inform", "request", "book", "offerbook", "offerbooked", "nooffer", "bye"]),
    st.sampled_from(["name", "choice", "ref", "phone", "bookday", "area", "leaveat"]),
)


@given(st.sampled_from([{}, THAI, TABLE]), st.lists(_ACT, max_size=4).map("; ".join))
def test_any_choice_gives_a_reply_of_true_facts(town, state, chosen):
    turn = reply(town, state, chosen)
    assert turn.response
    for act in turn.acts:
        if act.row is not None and act.intent in ("inform", "recommend") and act.slot != "ref":
            assert town.tables[act.service][act.row][act.slot] == act.value


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        ("Little Orchid is a nice one, on 01632 960111. I can book it.", None),
        ("Little Orchid is a nice one.", "left out restaurant-inform(phone)"),
        ("Little Orchid is on 01632 960111, and has 4 stars.", "added 4"),
        ("Little Orchid is on 01632 960111, and shuts at 9 pm.", "added 9"),
        ("Little Orchid, run by Marco, is on 01632 960111.", "added marco"),
        ("Ramen Raft or Little Orchid: 01632 960111.", "ramen raft"),
    ],
)
def test_a_response_that_drops_or_adds_a_fact_is_replaced(town, output, fault):
    acts = (
        Act("restaurant", "inform", "name", "little orchid"),
        Act("restaurant", "inform", "phone", "01632 960111"),
    )
    turn = gradres.read_output(Context((), Turn("", acts=acts)), output, town).turn
    assert (turn.response == output) == (fault is None)
    assert fault in turn.fallbacks["responder"] if fault else "[phone]" in turn.delexicalised


@pytest.mark.parametrize(
    ("state", "chosen"),
    [
        (THAI, "restaurant - inform(choice), request(food)"),
        (THAI, "restaurant - inform(choice)"),
        (TABLE, "booking - book(ref)"),
    ],
)
def test_a_policy_that_goes_round_in_circles_gives_way_to_the_rules(town, state, chosen):
    assert reply(town, state, chosen, (reply(town, state, chosen),)).fallbacks["policy"]


@pytest.mark.parametrize(
    ("act", "response", "is_kept"),
    [
        (Act("hotel", "inform", "address", "Rosa's Lane"), "It is located at Rosa's Lane.", True),
        (Act("hotel", "inform", "stars", "4"), "It has 4 stars and a pool.", False),
        (Act("hotel", "inform", "parking", "no"), "It has parking.", False),
        (Act("general", "help"), "I can help with events and flights.", False),
    ],
)
def test_a_claim_without_names_or_numbers_is_checked_too(town, act, response, is_kept):
    turn = gradres.read_output(Context((), Turn("", "task", acts=(act,))), response, town).turn
    assert (turn.response == response) == is_kept


def test_a_garbled_place_is_the_one_that_was_named_or_is_left_as_it_was(town):
    def read(history, utterance, places):
        return read_state(Context(history, Turn(utterance)), f"taxi - {places}", town).turn

    first = read((), "a taxi to Jade Sparrow", "destination : jade shaddai")
    second = read((first,), "from Cornflower Hotel", "departure : cornflower, destination : jade x")
    third = read((first, second), "at 7pm", "departure : corn exchange hotel, leaveat : 19:00")
    ends = {"departure": "cornflower hotel", "destination": "jade sparrow"}
    assert third.state == {"taxi": ends | {"leaveat": "19:00"}}
