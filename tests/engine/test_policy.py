"""The rule policy and the templates, given what the user meant."""

import re

import pytest

from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.methods.changes.format import read_output
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.users.session import MAX_TURNS
from dialogue_engine.users.synthetic import synthetic_dialogues

TABLE = "restaurant bookday friday, bookpeople 2, booktime 19:00"
TRAIN = "train departure wrenford, destination saltmere, day monday, leaveat 09:00"


def talk(pack, *meanings):
    """Each meaning is written as the tracker writes it."""
    pipeline = Pipeline(
        pack,
        lambda batch: [read_output(c, c.turn.utterance, pack) for c in batch],
        RulePolicy(pack, RehearsalDesk(pack)),
        TemplateResponder(pack),
    )
    turns = ()
    for meaning in meanings:
        turns += (pipeline([Context(turns, Turn(meaning))])[0].turn,)
    return turns


def acts(turn):
    return {str(act): act.value for act in turn.acts}


def test_it_narrows_offers_asks_and_books(town):
    turns = talk(
        town,
        "| restaurant |",
        "restaurant food thai",
        "| restaurant phone |",
        "| | yes",
        "restaurant bookpeople 1, bookday friday",
        "restaurant booktime 19:00",
    )
    assert "restaurant-request(food)" in acts(turns[0])
    assert acts(turns[1])["restaurant-recommend(name)"] == "lemongrass wharf"
    row = next(row for row in town.tables["restaurant"] if row["name"] == "lemongrass wharf")
    assert row["phone"] in turns[2].response
    assert list(acts(turns[3])) == ["restaurant-request(bookpeople)"]
    assert list(acts(turns[4])) == ["restaurant-request(booktime)"]
    assert "Lemongrass Wharf for 1 person on Friday at 19:00" in turns[5].response
    assert acts(turns[5])["restaurant-book(ref)"] in turns[5].response


@pytest.mark.parametrize(
    ("meanings", "books"),
    [
        ([f"{TABLE}, food thai | | book"], False),  # The user has not heard which one.
        ([f"{TABLE}, food thai | | book", "| | yes"], True),
        ([f"{TABLE}, food thai", "| | no"], False),
        ([f"{TABLE}, food thai", "| restaurant phone |"], False),
        ([f"{TABLE}, food thai", "restaurant bookpeople 3 | | no"], False),
        ([f"{TABLE}, food thai", "| | another"], False),
        ([f"{TABLE}, food thai", "| | no", "| | yes"], False),  # Yes to "anything else?"
        ([f"{TABLE}, name little orchid | | book"], True),
        ([f"{TABLE}, name the moon | | book", "| | yes"], False),
        ([f"{TABLE}, name little orchid, bookpeople 0 | | book"], False),
        ([f"{TABLE}, name little orchid, bookday dontcare | | book"], False),
        (["taxi departure a, destination b"], False),
        (["taxi departure a, destination b", "taxi arriveby 10:00"], True),
    ],
)
def test_it_books_only_what_was_asked_for_and_complete(town, meanings, books):
    assert any(act.slot == "ref" for turn in talk(town, *meanings) for act in turn.acts) == books


@pytest.mark.parametrize(
    ("booking", "question"),
    [
        (f"{TABLE}, name little orchid | | book", "| restaurant ref |"),
        (f"{TABLE}, name little orchid | | book", "restaurant bookday sunday"),
        ("taxi departure a, destination b, leaveat 10:00", "| taxi phone |"),
    ],
)
def test_what_is_cancelled_is_not_booked_again_unasked(town, booking, question):
    booked, _, later = talk(town, booking, "| | cancel", question)
    assert [any(act.intent == "book" for act in turn.acts) for turn in (booked, later)] == [
        True,
        False,
    ]


def test_an_earlier_train_and_the_one_before(town):
    turns = talk(town, TRAIN, "| | earlier", "| | later", "| | later")
    assert [acts(turn)["train-recommend(leaveat)"] for turn in turns] == [
        "09:12",
        "07:12",
        "09:12",
        "11:12",
    ]


def test_a_booking_is_made_once_and_can_be_changed_and_cancelled(town):
    first = f"{TABLE}, name little orchid | | book"
    booked, again, changed, cancelled = talk(
        town, first, "| | yes book", "restaurant bookpeople 5", "| | cancel"
    )
    ref = acts(booked)["restaurant-book(ref)"]
    assert "restaurant-book(ref)" not in acts(again)
    assert acts(changed)["restaurant-amend(ref)"] == acts(cancelled)["restaurant-cancel"] == ref
    assert acts(changed)["restaurant-amend(bookpeople)"] == "5"


def test_another_day_moves_a_booking_but_the_way_back_is_a_new_one(town):
    start = [TRAIN, "train bookpeople 2 | | yes"]
    moved = talk(town, *start, "train day friday", "| | yes")
    back = talk(town, *start, "train departure saltmere, destination wrenford", "| | yes")
    assert acts(moved[-1])["train-amend(ref)"] == acts(moved[1])["train-book(ref)"]
    assert acts(back[-1])["train-book(ref)"] != acts(back[1])["train-book(ref)"]


def test_a_booking_holds_the_offered_row_when_ids_repeat(town):
    shared = {"trainid": "t1", "departure": "wrenford", "destination": "saltmere", "day": "monday"}
    trains = [shared | {"leaveat": "08:00"}, shared | {"leaveat": "10:00"}]
    pack = Pack(town.schema, {"train": trains}, town.settings)
    booked = talk(pack, TRAIN, "train bookpeople 2 | | yes")[-1]
    assert {act.row for act in booked.acts if act.intent == "book"} == {1}
    assert "10:00" in booked.response


def test_a_full_row_is_not_booked(town):
    pack = Pack(town.schema, {"restaurant": [{"name": "nook", "capacity": "1"}]}, town.settings)
    [turn] = talk(pack, f"{TABLE}, name nook | | book")
    assert {act.intent for act in turn.acts} >= {"nobook"} and "restaurant-book(ref)" not in acts(
        turn
    )


def test_it_says_which_wish_has_no_match_and_offers_the_nearest(town):
    [turn] = talk(town, "restaurant food thai, area west")
    assert acts(turn)["restaurant-recommend(food)"] == "thai"
    assert "can't find a Thai restaurant in the west. If the area can differ" in turn.response


def test_another_is_never_one_already_shown(town):
    turns = talk(town, "restaurant food italian", *["| | another"] * 3)
    assert len({acts(turn)["restaurant-recommend(name)"] for turn in turns[:3]}) == 3
    assert "restaurant-nomore" in acts(turns[3])


def test_a_new_wish_overrules_an_old_name(town):
    turns = talk(town, "restaurant name little orchid", "restaurant food french")
    assert acts(turns[1])["restaurant-recommend(food)"] == "french"


def test_a_question_that_was_waved_off_is_not_asked_again(town):
    turns = talk(town, "| hotel |", "hotel area dontcare", "hotel pricerange dontcare")
    asked = [act.slot for turn in turns for act in turn.acts if act.intent == "request"]
    assert asked == ["area", "pricerange"]


def test_two_services_in_one_message(town):
    turns = talk(town, f"restaurant food thai; {TRAIN}", "| | no")
    assert "train-defer" in acts(turns[0])
    assert acts(turns[1])["train-recommend(leaveat)"] == "09:12"


def test_chitchat_leaves_the_state_and_returns_to_the_task(town):
    before, aside = talk(town, "train day monday", "chat")
    assert aside.state == before.state
    assert list(acts(aside)) == ["general-chitchat", "train-request(departure)"]


def test_a_fact_that_the_table_lacks(town):
    pack = Pack(town.schema, {"hotel": [{"name": "inn"}]}, town.settings)
    assert "don't know its phone number" in talk(pack, "hotel name inn | hotel phone |")[0].response


def test_simulated_dialogues_end_and_state_only_facts_from_the_table(town):
    for dialogue in synthetic_dialogues(town, 150, "dev", "facts"):
        assert len(dialogue.turns) < MAX_TURNS
        for turn in dialogue.turns:
            carried = " ".join(act.value for act in turn.acts).lower()
            named = " ".join(
                " ".join(town.tables[a.service][a.row].values())
                for a in turn.acts
                if a.row is not None
            )
            assert all(n in carried + named for n in re.findall(r"\d[\d:]*\d|\d", turn.response))
            for act in turn.acts:
                if act.intent == "recommend":
                    assert town.tables[act.service][act.row][act.slot] == act.value


@pytest.mark.parametrize(
    "act", ["booking-book(ref=AB12)", "hotel-confirm(stars=AB12)", "hotel-offer(name=AB12)"]
)
def test_templates_state_the_facts_of_a_corpuss_own_acts(town, act):
    [said] = TemplateResponder(town)([Context((), Turn("", acts=(Act.parse(act),)))])
    assert "AB12" in said.turn.response
