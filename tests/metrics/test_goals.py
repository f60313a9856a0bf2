import pytest

from dialogue_engine.dialogue import Goal, Turn
from dialogue_engine.packs.pack import Pack
from evaluation.metrics.goals import active_domains
from evaluation.metrics.placeholders import standard_response
from tests.metrics.support import score, values

NORTH, SOUTH = ({"hotel": {"area": area}} for area in ("north", "south"))
HOTEL = Goal({"area": "north"}, ("phone", "stars"))


@pytest.fixture
def outcome(town):
    tables = {
        "hotel": [{"name": "elm lodge", "area": "north"}, {"name": "ash house", "area": "south"}],
        "train": [
            {"trainid": "t1", "leaveat": "05:59", "arriveby": "07:44"},
            {"trainid": "t2", "leaveat": "16:00", "arriveby": "17:00"},
        ],
    }
    pack = Pack(town.schema, tables, town.settings)

    def judged(goals, *turns, booked=(), gold_state=None):
        gold = [Turn("", state=gold_state, booked=booked) for _ in turns]
        predicted = [Turn("", state=state, delexicalised=text) for state, text in turns]
        scores = score(gold, predicted, goals=goals, family="multiwoz", pack=pack)
        return values(scores)["inform"], values(scores)["success"], *scores.warnings

    return judged


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([(NORTH, "[value_name] is on [hotel_phone]")], (1, 1)),
        ([(NORTH, "[name]")], (1, 0)),
        ([(NORTH, "[phone]")], (0, 0)),
        ([(NORTH, "[name] [phone]"), (SOUTH, "[name]")], (0, 0)),
        ([(NORTH, "[name] [phone]"), ({"hotel": {"stars": "4"}}, "[name]")], (1, 1)),
        ([({"hotel": {"name": "elm lodg"}}, "[name] [phone]")], (1, 1)),
        ([(NORTH, "[name]"), (NORTH | {"taxi": {"leaveat": "10:00"}}, "[phone]")], (1, 0)),
    ],
)
def test_inform_and_success(outcome, turns, expected):
    assert outcome({"hotel": HOTEL}, *turns) == expected


def test_a_reference_counts_only_where_gold_has_booked(outcome):
    goals, turn = {"hotel": Goal({"name": "x"}, booking={})}, (NORTH, "[ref]")
    assert (outcome(goals, turn), outcome(goals, turn, booked=("hotel",))) == ((1, 0), (1, 1))


@pytest.mark.parametrize(
    ("wishes", "state", "informed"),
    [
        ({"arriveby": "15:45"}, {"arriveby": "07:44"}, 1),
        ({"arriveby": "15:45"}, {"leaveat": "15:45"}, 0),
        ({"leaveat": "05:59"}, {"arriveby": "8:00"}, 1),
    ],
)
def test_a_trains_times_are_inclusive_bounds(outcome, wishes, state, informed):
    goals = {"train": Goal(wishes, ("trainid", "price"))}
    assert outcome(goals, ({"train": state}, "[train_id]")) == (informed, informed)


def test_gold_states_are_not_put_in_silently(outcome):
    informed, _, warning = outcome({"hotel": HOTEL}, (None, "[name]"), gold_state=NORTH)
    assert informed == 1 and "use the gold ones" in warning


def test_the_active_domain_follows_the_state():
    two = {"hotel": {"a": "1"}, "train": {"a": "1", "b": "2"}}
    assert list(active_domains([{}, two, two, two])) == [(), ("train",), ("hotel",), ("hotel",)]


def test_placeholders_are_merged():
    written = "[value_leave] [Arrive By] [restaurant_name]s [train_id] [attraction_id] hotel -s"
    assert standard_response(written).split() == ["TIME", "TIME", "NAME", "TRAINID", "ID", "hotel"]
