"""A tracker that reads the schema, held to the tables of a pack that it has never seen."""

import pytest
from django.conf import settings

from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.methods.changes import format as changes
from dialogue_engine.methods.graddst import changes as graddst_changes
from dialogue_engine.packs.loading import read_pack

OFFERED = Turn(
    "a road bike",
    "task",
    state={"bikes": {"type": "road"}},
    acts=(Act("bikes", "recommend", "name", "Kestrel", 0), Act("bikes", "offerbook", row=0)),
    response="I suggest Kestrel. Shall I book it?",
)


@pytest.fixture(scope="module")
def shop():
    return read_pack(settings.FIXTURES_DIR / "packs" / "bike-shop")


def read(pack, utterance, *outputs, history=(OFFERED,)):
    return graddst_changes.read_outputs(Context(history, Turn(utterance)), list(outputs), pack).turn


@pytest.mark.parametrize(
    ("utterance", "output", "slots"),
    [
        ("Perfect", "1 | affirm | | name = kestrel brewery", {"name": "Kestrel"}),
        ("Perfect", "1 | affirm | | name = goshawk", {"name": "Kestrel"}),
        ("a small road bike", "0 | | | name = small road bike", {"frame_size": "small"}),
        ("how tall is it?", "1 | | | number of days = 1", {}),
        ("for 2 people", "1 | | | number of days = 2", {}),
        ("under 30 pounds", "1 | | | number of days = 30", {}),
        ("for 2 days", "1 | | | number of days = 2", {"number_of_days": "2"}),
        ("a bike called Zephyr", "0 | | |", {"name": "Zephyr"}),
        ("a mountain one", "0 | | | name = kestrel", {"type": "mountain"}),
        ("Make it electric", "0 | | | is electric = electric", {"is_electric": "yes"}),
        ("Electric", "0 | | | name = kestrel", {"is_electric": "yes"}),
        ("Is it electric?", "0 | | is electric |", {}),
        ("Not electric", "0 | | |", {}),
        ("for 2 weeks", "0 | | name; number of days = 14", {"number_of_days": "14"}),
        ("large", "none", {"frame_size": "large"}),
    ],
)
def test_what_the_user_said_overrules_the_model(shop, utterance, output, slots):
    assert read(shop, utterance, output, "none").state == {"bikes": {"type": "road"} | slots}


def test_a_fact_is_asked_for_by_its_name(shop):
    turn = read(shop, "And the weight and gears?", "0 | | frame size |", "none")
    assert turn.requested == {("bikes", "weight"), ("bikes", "gears")}


def test_another_services_row_is_no_name_of_this_one(shop):
    turn = read(shop, "How about Seven Locks", "1 | | | name = seven locks", "none")
    assert turn.state == {"bikes": {"type": "road"}, "tours": {"name": "Seven Locks"}}


def test_a_lone_spreadsheet_has_a_price_limit_and_a_quantity(tmp_path):
    (tmp_path / "plants.csv").write_text("name,price,capacity\nAloe,£8,5\nJade,£15,2\nIvy,£6,1")
    turn = read(
        read_pack(tmp_path / "plants.csv"), "a plant under £10", "0 | | | price = 10", history=()
    )
    assert turn.state == {"plants": {"price": "10"}}


def test_wishes_that_are_said_again_free_the_state_of_a_name(town):
    state = {"hotel": {"area": "east", "name": "nowhere inn"}}
    before = Turn("", "task", state=state, acts=(Act("hotel", "nooffer", "name", "nowhere inn"),))
    turn = changes.read_output(Context((before,), Turn("try the east")), "| |", town).turn
    assert turn.state == {"hotel": {"area": "east"}}


def test_a_journey_never_keeps_one_place_at_both_ends(town):
    said = Turn("a taxi from Little Orchid to the Woolsack")
    output = "taxi departure little orchid, destination little orchid | |"
    assert changes.read_output(Context((), said), output, town).state == {
        "taxi": {"departure": "little orchid", "destination": "the woolsack"}
    }


def test_prepositions_settle_a_journey(town):
    said = "a train from Wrenford to Port Ellery that arrives by 9pm"
    outputs = [
        "0 | | | departure = port ellery; leaveat = 21:00" if s == "train" else "none"
        for s in town.schema
    ]
    assert read(town, said, *outputs, history=()).state == {
        "train": {"departure": "wrenford", "destination": "port ellery", "arriveby": "21:00"}
    }


@pytest.mark.parametrize(
    ("utterance", "nights"),
    [("Try one night", "1"), ("Not for one night", "3"), ("Is it 2 nights?", "3")],
)
def test_a_count_that_the_tracker_misses_is_still_heard(town, utterance, nights):
    before = Turn("", "task", state={"hotel": {"bookstay": "3"}})
    turn = changes.read_output(Context((before,), Turn(utterance)), "| |", town).turn
    assert turn.state == {"hotel": {"bookstay": nights}}
