"""Bookings: nothing without a read-back and a yes, and each one a thing to refer to."""

from random import Random

import pytest
from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.acts import READ_BACKS, Act, general
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.memory import bookings_in, recall
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.grounding import GroundedPolicy
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.tracking import task_turn
from tests.engine.talking import ORCHID, TABLE, TAXI, TRAIN, acts, intents, shoes, standing, talk

SATURDAY = "restaurant: name = forno rosso; bookday = saturday; book"


@pytest.fixture(scope="module")
def table(town):
    return talk(town, ORCHID, "yes")


@pytest.fixture(scope="module")
def with_taxi(town, table):
    return talk(town, TAXI, "yes", turns=table)


def test_the_read_back_states_the_row_and_every_detail(town, table):
    assert "Little Orchid for 2 people on Friday at 19:00?" in table[0].response
    assert not standing(table[:1])
    assert standing(table)[0].details == {
        "name": "little orchid",
        "bookpeople": "2",
        "bookday": "friday",
        "booktime": "19:00",
    }


@pytest.mark.parametrize(
    "replies",
    [
        ["no"],
        ["no", "yes"],  # Yes to "anything else?"
        ["none"],
        ["book"],
        ["thanks; bye"],
        ["yes; no"],
        ["yes; phone?"],
        ["yes; terms"],
        ["yes; bookpeople = 6"],
        ["yes; hotel:"],
        ["yes; area = riverside"],
        ["hotel: area = north", "yes"],
        ["cancel", "yes"],
        ["undo", "yes"],
        ["restart", "yes"],
    ],
)
def test_anything_but_a_plain_yes_books_nothing(town, replies):
    assert not standing(talk(town, ORCHID, *replies))


@pytest.mark.parametrize(
    "replies", [["yes; thanks"], ["yes; book; ref?"], ["chat", "yes"], ["phone?", "yes"]]
)
def test_a_plain_yes_books_once(town, replies):
    assert len(standing(talk(town, ORCHID, *replies, "yes", "yes; book"))) == 1


def test_a_yes_that_changes_something_gets_a_new_read_back(town):
    *_, again, done = talk(town, ORCHID, "yes; bookpeople = 2 + 3", "yes")
    assert "for 5 people" in again.response and "offerbook" in intents(again)
    assert acts(done)["restaurant-book(bookpeople)"] == "5"


@pytest.mark.parametrize("line", ["terms", "none", "bookpeople = 6", "cancel"])
def test_a_question_a_remark_or_a_mishearing_changes_nothing(town, table, line):
    """As in "Is there a fee if I cancel?" and "My son is 6", heard rightly or not."""
    assert standing(talk(town, line, "no", turns=table)) == standing(table)


@pytest.mark.parametrize(
    ("line", "slot", "value"),
    [
        ("change; bookpeople += 2", "bookpeople", "4"),
        ("bookpeople -= 1", "bookpeople", "1"),
        ("change; booktime += 1 hour", "booktime", "20:00"),
        ("change; bookday += 1 day", "bookday", "saturday"),
        ("change; bookday = tomorrow", "bookday", "wednesday"),
        ("change; name = forno rosso", "name", "forno rosso"),
    ],
)
def test_a_change_is_worked_out_from_the_booking(town, table, line, slot, value):
    [before] = standing(table)
    turns = talk(town, "change; bookpeople = 9", "no", line, "yes", turns=table)
    [after] = standing(turns)
    assert (after.ref, after.details) == (before.ref, before.details | {slot: value})


def test_a_stay_and_a_taxi_are_worked_out_from_other_values(town, table):
    stay = "hotel: name = the woolsack; bookpeople = 2; bookday = friday; bookstay = until monday"
    ride = TAXI.replace("18:45", "@restaurant.booktime - 15 minutes")
    _, hotel, taxi = standing(talk(town, stay, "yes", ride, "yes", turns=table))
    assert (hotel.details["bookstay"], taxi.details["arriveby"]) == ("3", "18:45")


def test_a_second_table_taxi_and_train_stand_beside_the_first(town, with_taxi):
    turns = talk(
        town,
        *(SATURDAY, "yes"),
        *("taxi: book another; destination = the airport; leaveat = 9 am", "yes"),
        *(f"{TRAIN}; leaveat = 9 am; bookpeople = 1; book", "yes"),
        *("departure = saltmere; destination = wrenford; leaveat = 5 pm", "yes", "yes"),
        "bookings",
        turns=with_taxi,
    )
    held = standing(turns)
    assert sorted(b.service for b in held) == ["restaurant"] * 2 + ["taxi"] * 2 + ["train"] * 2
    assert held[:2] == standing(with_taxi) and "arriveby" not in held[3].details
    assert all(booking.ref in turns[-1].response for booking in held)


@pytest.mark.parametrize(
    ("order", "left"),
    [
        ("cancel {ref}", ["taxi"]),
        ("cancel little orchid", ["taxi"]),
        ("cancel orchid", ["taxi"]),
        ("cancel friday", ["taxi"]),
        ("restaurant: cancel", ["taxi"]),
        ("cancel taxi", ["restaurant"]),
        ("cancel all", []),
        ("restaurant: cancel; taxi: cancel", []),
        ("cancel ZZZZ9999", ["restaurant", "taxi"]),
        ("hotel: cancel", ["restaurant", "taxi"]),
        ("cancel", ["restaurant", "taxi"]),
    ],
)
def test_a_booking_is_named_by_reference_name_or_kind(town, with_taxi, order, left):
    line = order.format(ref=standing(with_taxi)[0].ref)
    assert [b.service for b in standing(talk(town, line, "yes", turns=with_taxi))] == left


def test_it_asks_which_and_then_changes_that_one(town, table):
    turns = talk(town, "bookpeople = 6", "no", SATURDAY, "bookpeople = 6", "yes", turns=table)
    turns = talk(town, "chat", "change; bookpeople += 2", "pick friday", "yes", turns=turns)
    assert "which" in intents(turns[-3])
    assert [b.details["bookpeople"] for b in standing(turns)] == ["4", "6"]


@pytest.mark.parametrize("order", ["change; bookpeople = 5", "cancel", SATURDAY])
def test_the_last_change_can_be_undone(town, table, order):
    changed = talk(town, order, "yes", turns=table)
    assert standing(changed) != standing(table)
    assert standing(talk(town, "undo", turns=changed)) == standing(changed)
    assert standing(talk(town, "undo", "yes", turns=changed)) == standing(table)


def test_it_asks_about_the_taxi_when_its_table_moves_or_goes(town, with_taxi):
    later = talk(town, "restaurant: change; booktime += 30 minutes", "yes", turns=with_taxi)
    assert "taxi-offermove" in acts(later[-1]) and standing(later)[1] == standing(with_taxi)[1]
    assert standing(talk(town, "yes", turns=later))[1].details["arriveby"] == "19:15"
    gone = talk(town, "restaurant: cancel", "yes", turns=with_taxi)
    assert "taxi-offercancel" in acts(gone[-1])
    assert [len(standing(talk(town, reply, turns=gone))) for reply in ("yes", "no")] == [0, 1]
    other_day = talk(town, "restaurant: change; bookday = sunday", "yes", turns=with_taxi)
    assert {"taxi-linked", "taxi-request"} <= acts(other_day[-1]).keys()
    bigger = talk(town, "restaurant: change; bookpeople = 3", "yes", turns=with_taxi)
    assert "linked" not in intents(bigger[-1])


@pytest.mark.parametrize(
    ("detail", "said"),
    [
        ("bookpeople = 200", "at most 20"),
        ("bookpeople = 0", "at least 1"),
        ("booktime = 03:00", "between 10:00 and 23:00"),
    ],
)
def test_the_town_has_limits_and_opening_hours(town, table, detail, said):
    new = talk(town, ORCHID, detail, "yes", "yes")
    assert said in new[1].response and not standing(new)
    assert standing(talk(town, f"change; {detail}", "yes", "yes", turns=table)) == standing(table)


def test_morning_or_evening_is_settled_by_the_hours_or_asked(town):
    [dinner] = talk(town, "restaurant: booktime = half past seven")
    assert dinner.state["restaurant"]["booktime"] == "19:30"
    asked, answered = talk(town, TAXI.replace("18:45", "7"), "arriveby = 7 pm")
    assert acts(asked) == {"taxi-clarify(arriveby)": "07:00|19:00"}
    assert acts(answered)["taxi-confirm(arriveby)"] == "19:00"


def test_one_of_several_days_has_to_be_chosen(town):
    turns = talk(town, ORCHID.replace("friday", "this weekend"), "yes")
    assert "Saturday or Sunday?" in turns[0].response and not standing(turns)


def test_a_train_moves_to_the_same_time_on_another_day(town):
    booked = talk(town, f"{TRAIN}; leaveat = 9 am", "leaveat more", "book; bookpeople = 2", "yes")
    [before], [after] = (
        standing(booked),
        standing(talk(town, "change; day = friday", "yes", turns=booked)),
    )
    assert (after.ref, after.details["day"]) == (before.ref, "friday")
    assert after.details["leaveat"] == before.details["leaveat"] == "11:12"


def test_a_booking_holds_the_offered_row_when_ids_repeat(town):
    shared = {"trainid": "t1", "departure": "wrenford", "destination": "saltmere", "day": "monday"}
    trains = [shared | {"leaveat": "08:00"}, shared | {"leaveat": "10:00"}]
    pack = Pack(town.schema, {"train": trains}, town.settings)
    [booking] = standing(talk(pack, f"{TRAIN}; leaveat = 9 am", "yes; bookpeople = 2", "yes"))
    assert (booking.row, booking.details["leaveat"]) == (1, "10:00")


def test_a_full_row_is_not_read_back(town):
    pack = Pack(town.schema, {"restaurant": [{"name": "nook", "capacity": "1"}]}, town.settings)
    turns = talk(pack, f"{TABLE}; name = nook; book", "yes")
    assert "nobook" in intents(turns[0]) and not standing(turns)


def test_a_replayed_corpus_is_booked_at_once(town):
    assert standing(talk(town, ORCHID, is_replay=True))


@pytest.mark.parametrize("button", ["Yes", "No"])
def test_a_button_means_what_it_says_whatever_the_tracker_hears(town, button):
    before = talk(town, ORCHID)
    misheard = task_turn(Context(before, Turn(button)), {"hotel": {"area": "north"}}, [])
    [done] = RulePolicy(town, RehearsalDesk(town))([misheard])
    assert ("book" in intents(done.turn)) == (button == "Yes")
    assert done.state == before[0].state


def test_an_endpoints_booking_needs_no_reference():
    turn = Turn("", acts=(Act.parse("hotel-book"), Act.parse("hotel-book(name=inn)")))
    assert [booking.details for booking in recall([turn]).held()] == [{"name": "inn"}]


class Diary:
    """A desk that takes whatever it is given, so that only the policy stands in the way."""

    def __init__(self):
        self.held = {}

    def has_room(self, dialogue, booking):
        return True

    def book(self, dialogue, booking):
        self.held[booking.ref] = booking
        return True

    def cancel(self, dialogue, ref):
        del self.held[ref]

    def taken(self, dialogue, service):
        return {}


COMMANDS = (
    "negate book book book rebook change change cancel undo undo reqalts back earlier later select "
    "list count compare describe available bookings terms restart repeat thank bye unclear"
).split()
ODD = ("0", "200", "03:00", "dontcare", "", "> 3", "(lowest)", "!= north", "2|3", "nonsense")


def random_turn(context, pack, service, random):
    """What a tracker might write: often a yes, often complete, and now and then nonsense."""
    if random.random() < 0.3:
        return task_turn(context, context.previous_state, [general("affirm")])
    if random.random() < 0.2:
        service = random.choice([*pack.schema, "nowhere"])
    about, changes = pack.schema.get(service), []
    wanted = (
        (*about.booking.required_slots, *pack.service(service).one_of[:1])
        if about and about.booking
        else ()
    )
    share = random.choice((0, 0, 0.2, 1))
    for slot in pack.settable(service) if about else ["slot"]:
        usual = {"number": ["1", "2", "3"], "time": ["12:00", "19:00"]}
        known = about and (
            usual.get(pack.kind(service, slot)) or [*pack.choices(service, slot).values()][:3]
        )
        if random.random() < (share if slot in wanted else 0.04):
            changes.append(
                (service, slot, random.choice(known if known and random.random() < 0.93 else ODD))
            )
    refs = [booking.ref for booking in recall(context.history).held()]
    said = [
        Act(
            random.choice((service, "general")),
            intent,
            value=random.choice(("", "", "", "all", "1", *refs)),
        )
        for intent in random.sample([*COMMANDS, *["affirm"] * 6], random.choice((0, 1, 1, 2)))
    ]
    return task_turn(context, states.update(context.previous_state, changes), said)


def random_choices(batch):
    random = Random(len(batch[0].history))
    service = next(iter(batch[0].state), "general")
    chosen = [Act("booking", "book"), Act(service, "inform", "name"), Act(service, "offerbooked")]
    return [context.having(chosen=tuple(random.sample(chosen, 2))) for context in batch]


@pytest.mark.parametrize("setting", ["town", "shop", "neural"])
def test_whatever_a_tracker_writes_only_a_yes_to_a_read_back_acts(town, setting):
    pack, done = shoes(capacity=3) if setting == "shop" else town, set()
    for seed in range(80):
        random, desk, turns = Random(seed), Diary(), ()
        policy = (
            GroundedPolicy(random_choices, pack, desk)
            if setting == "neural"
            else RulePolicy(pack, desk)
        )
        pipeline = Pipeline(pack, list, policy, TemplateResponder(pack))
        service = random.choice([name for name in pack.schema if pack.schema[name].booking])
        for _ in range(25):
            before = dict(desk.held)
            heard = random_turn(Context(turns, Turn("...")), pack, service, random)
            [replied] = pipeline.reply([heard])
            for ref in before.keys() | desk.held.keys():
                if (now := desk.held.get(ref)) == before.get(ref):
                    continue
                intent = "cancel" if now is None else "amend" if ref in before else "book"
                done.add(intent)
                assert {"affirm"} == {a.intent for a in heard.turn.user_acts} & {"affirm", "negate"}
                own = now or before[ref]
                unassigned = {
                    s: v for s, v in own.details.items() if not pack.slot(own.service, s).assign
                }
                assert any(
                    READ_BACKS.get(offer) == intent
                    and read.ref in ("", ref)
                    and (read.service, read.row) == (own.service, own.row)
                    and read.details in (own.details, unassigned)
                    for offer, read in bookings_in(turns[-1].acts)
                )
                assert all(own.details.get(slot) for _, slot, _ in heard.changes)
            turns += (replied.turn,)
            remembered = [replace(b, made=desk.held[b.ref].made) for b in standing(turns)]
            assert {b.ref: b for b in remembered} == desk.held
            for row in range(5) if setting == "shop" else ():
                assert sum(int(b.details["quantity"]) for b in remembered if b.row == row) <= 3
    assert done == {"book", "amend", "cancel"}
