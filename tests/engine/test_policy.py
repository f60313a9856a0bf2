"""The rule policy's search and answers, with the templates, given what the user meant."""

import re

import pytest

from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.packs.pack import Pack
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.users.session import MAX_TURNS
from dialogue_engine.users.synthetic import synthetic_dialogues
from tests.engine.talking import TRAIN, acts, intents, shoes, standing, talk


def rows(turn, intent):
    return list(dict.fromkeys(a.row for a in turn.acts if a.intent == intent and a.row is not None))


def offered(pack, turn):
    [act, *_] = (act for act in turn.acts if act.intent == "recommend")
    return pack.tables[act.service][act.row]


def test_it_narrows_offers_asks_reads_back_and_books(town):
    turns = talk(
        town,
        "restaurant:",
        "food = thai",
        "phone?",
        "yes",
        "bookpeople = 1; bookday = friday",
        "booktime = 7",
        "yes",
    )
    assert "restaurant-request(food)" in acts(turns[0])
    assert offered(town, turns[1])["phone"] in turns[2].response
    assert list(acts(turns[3])) == ["restaurant-request(bookpeople)"]
    assert list(acts(turns[4])) == ["restaurant-request(booktime)"]
    assert "Lemongrass Wharf for 1 person on Friday at 19:00?" in turns[5].response
    assert acts(turns[6])["restaurant-book(ref)"] in turns[6].response


@pytest.mark.parametrize(
    ("line", "holds"),
    [
        ("stars >= 4", lambda row: int(row["stars"]) >= 4),
        ("stars > 2; stars < 4", lambda row: row["stars"] == "3"),
        ("area = east | west", lambda row: row["area"] in ("east", "west")),
        ("area != centre | north", lambda row: row["area"] not in ("centre", "north")),
        ("pricerange < expensive", lambda row: row["pricerange"] != "expensive"),
    ],
)
def test_it_counts_and_lists_by_any_constraint(town, line, holds):
    fitting = [n for n, row in enumerate(town.tables["hotel"]) if holds(row)]
    counted, listed = talk(town, f"hotel: {line}; count", "list")
    assert acts(counted)["hotel-inform(choice)"] == str(len(fitting))
    assert set(rows(listed, "list")) <= set(fitting)
    assert len(rows(listed, "list")) == min(5, len(fitting))
    assert acts(listed).get("hotel-list(choice)", "0") == str(max(len(fitting) - 5, 0))


def test_a_list_goes_on_and_a_row_is_picked_by_place_or_by_a_value(town):
    first, second, picked = talk(town, "hotel: list", "another", "pick 2")
    assert not set(rows(first, "list")) & set(rows(second, "list"))
    assert rows(picked, "recommend") == [rows(second, "list")[1]]
    assert picked.state["hotel"]["name"] == offered(town, picked)["name"]
    area = town.tables["hotel"][rows(second, "list")[-1]]["area"]
    [*_, by_value] = talk(town, f"area = {area}", turns=(first, second))
    assert set(rows(by_value, "recommend")) < set(rows(second, "list"))


def test_the_last_train_and_the_one_before(town):
    turns = talk(town, f"{TRAIN}; leaveat highest", "leaveat less", "leaveat more")
    assert [offered(town, turn)["leaveat"] for turn in turns] == ["21:12", "19:12", "21:12"]


def test_anything_bigger_and_the_cheapest():
    pack = shoes()
    turns = talk(pack, "shoes: price lowest", "size more", "price highest")
    assert [offered(pack, turn)["price"] for turn in turns] == ["£40", "£60", "£95"]
    assert turns[2].state == {"shoes": {"price": "(highest)", "size": "> 7"}}


def test_two_rows_are_compared_with_both_values():
    [turn] = talk(shoes(), "shoes: compare court | hiker; price?")
    assert "for Court, the price is £40; for Hiker, the price is £95" in turn.response.replace(
        "For", "for"
    )


def test_it_tells_which_values_there_are(town):
    [turn] = talk(town, "restaurant: food = italian; area options")
    assert set(acts(turn)["restaurant-options(area)"].split("|")) == {"centre", "north", "south"}


def test_a_name_does_not_overrule_what_was_said_with_it():
    pack = shoes()
    turns = talk(pack, "shoes: name = trail runner; size = 9; colour = red; book", "yes")
    [booking] = standing(turns)
    assert pack.tables["shoes"][booking.row] == booking.details | {"price": "£60"}
    assert (booking.details["size"], booking.details["colour"]) == ("9", "red")
    [none] = talk(pack, "shoes: name = trail runner; size = 7; colour = red")
    assert {"nooffer", "relax"} <= intents(none)


def test_rows_that_share_a_name_are_asked_about():
    [turn] = talk(shoes(), "shoes: name = trail runner; book")
    assert set(acts(turn)["shoes-request(size)"].split("|")) == {"7", "9"}


@pytest.mark.parametrize("line", ["area = riverside", "name highest", "address > 3"])
def test_it_says_which_constraint_it_could_not_apply(town, line):
    [turn] = talk(town, f"hotel: {line}")
    assert f"hotel-ignore({line.split()[0]})" in acts(turn) and "left that out" in turn.response


def test_it_says_which_constraint_has_no_match_and_offers_the_nearest(town):
    [turn] = talk(town, "restaurant: food = thai; area = west")
    assert acts(turn)["restaurant-recommend(food)"] == "thai"
    assert "can't find a Thai restaurant in the west. If the area can differ" in turn.response


def test_another_is_never_one_already_shown(town):
    turns = talk(town, "restaurant: food = italian", *["another"] * 3)
    assert len({acts(turn)["restaurant-recommend(name)"] for turn in turns[:3]}) == 3
    assert "restaurant-nomore" in acts(turns[3])


def test_a_new_constraint_overrules_an_old_name_and_says_so(town):
    turns = talk(town, "restaurant: name = little orchid", "food = french")
    assert acts(turns[1])["restaurant-recommend(food)"] == "french"
    assert "Little Orchid does not fit" in turns[1].response


@pytest.mark.parametrize("reply", ["{} any", "none", "no"])
def test_a_question_that_was_waved_off_is_not_asked_again(town, reply):
    turns = talk(town, "hotel:", reply.format("area"), reply.format("pricerange"))
    asked = [act.slot for turn in turns for act in turn.acts if act.intent == "request"]
    assert asked == ["area", "pricerange"] and "recommend" in intents(turns[2])


@pytest.mark.parametrize("slot", ["name", "food"])
def test_a_named_row_is_found_whatever_was_asked(town, slot):
    turn = talk(town, "restaurant:", f"{slot} = Jade Sparrow; book")[-1]
    assert offered(town, turn)["name"] == "jade sparrow"
    assert intents(turn) == {"recommend", "request"} and "request(bookpeople)" in str(turn.acts[-1])


def test_two_services_in_one_message(town):
    turns = talk(town, f"restaurant: food = thai; {TRAIN}; leaveat = 9 am", "no")
    assert "train-defer" in acts(turns[0])
    assert acts(turns[1])["train-recommend(leaveat)"] == "09:12"


def test_chitchat_leaves_the_state_and_returns_to_the_task(town):
    before, aside = talk(town, "train: day = monday", "chat")
    assert aside.state == before.state
    assert list(acts(aside)) == ["general-chitchat", "train-request(departure)"]


def test_starting_again_forgets_the_search(town):
    *_, again, new = talk(town, "hotel: area = north", "restart", "hotel:")
    assert again.state == {} and "hotel-request(area)" in acts(new)


def test_a_fact_that_the_table_lacks(town):
    pack = Pack(town.schema, {"hotel": [{"name": "inn"}]}, town.settings)
    assert "don't know its phone number" in talk(pack, "hotel: name = inn; phone?")[0].response


def test_simulated_dialogues_end_and_state_only_facts_from_the_table(town):
    for dialogue in synthetic_dialogues(town, 100, "dev", "facts"):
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
