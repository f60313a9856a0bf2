"""Conversations about spreadsheets that have no settings."""

import csv
from random import Random

import pytest
from django.conf import settings

from dialogue_engine import suites
from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.errors import InputError
from dialogue_engine.packs import stock
from dialogue_engine.packs.booking import RehearsalDesk, units_of
from dialogue_engine.packs.loading import import_pack
from dialogue_engine.packs.versions import next_version
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.tracking import task_turn
from dialogue_engine.users.synthetic import synthetic_dialogues
from tests.engine.talking import TUESDAY, intents, standing, talk

ROOT = settings.FIXTURES_DIR.parent
FIRST = ROOT / "benchmarks" / "spreadsheets" / "first"


def read(path):
    return import_pack(path, today=TUESDAY)[0]


@pytest.mark.parametrize("sheet", [f.name for f in sorted(FIRST.iterdir()) if f.suffix != ".yaml"])
def test_an_owners_suite_passes_from_its_meanings(sheet):
    pack = read(FIRST / sheet)
    pipeline = Pipeline(pack, list, RulePolicy(pack, RehearsalDesk(pack)), TemplateResponder(pack))
    cases = suites.read_suite((FIRST / sheet).with_suffix(".suite.yaml"))
    assert not [
        fault for each in suites.play(cases, pipeline, by_meaning=True) for fault in each.faults
    ]


@pytest.mark.parametrize(
    ("sheet", "lines", "said"),
    [
        ("tea-shop", "name = earl grey; price?", "at £3.95"),
        ("tea-shop", "name = peppermint; book", "It can be 100 g or 250 g."),
        ("tea-shop", "name = chamomile; price?", "Chamomile is out of stock. The price is £4."),
        ("tea-shop", "name = jasmine; quantity = 3; book", "only 2 are available"),
        ("tea-shop", "name = jasmine; book / yes / stock?", "There is 1 left."),
        (
            "tea-shop",
            "name = sencha; quantity = 5; book / yes / name = smoky; book",
            "1 \u00d7 Smoky",
        ),
        ("tea-shop", "name = smoky; caffeine_free?", "No, it is not caffeine free."),
        ("tea-shop", "type = black; count", "There are three black teas."),
        ("tea-shop", "type = oolong", "can't find an oolong tea"),
        ("pottery-workshops", "date = april", "on Saturday 10 April 2027 at 10:00, at £48"),
        ("pottery-workshops", "date = saturday; level = advanced; count", "two advanced"),
        ("pottery-workshops", "name = taster; date?", "20 March 2027 at 14:00 is full"),
        ("pottery-workshops", "name = taster; book / date = 10 April", "can't find Wheel Taster"),
        ("pottery-workshops", "date = 12 June; quantity = 2; book", "for 2 people, at £35 each"),
    ],
)
def test_the_examples(sheet, lines, said):
    pack = read(ROOT / "examples" / f"{sheet}.csv")
    counted = lines.replace("stock?", f"{pack.stock(next(iter(pack.schema)))}?")
    assert said in talk(pack, *counted.split(" / "))[-1].response


def test_a_quantity_is_asked_for_where_the_tracker_writes_no_meanings():
    pack = read(ROOT / "examples" / "tea-shop.csv")
    state = {"tea_shop": {"name": "Spring Sencha"}}
    heard = task_turn(Context((), Turn("Two Sencha")), state, [Act("tea_shop", "book")])
    [replied] = RulePolicy(pack, RehearsalDesk(pack))([heard])
    assert str(replied.turn.acts[-1]) == "tea_shop-request(quantity)"


def test_a_day_that_has_gone_by_is_not_offered(tmp_path):
    (tmp_path / "walks.csv").write_text("Walk,Date\nMoor,2027-01-02\nCliff,2027-01-09")
    turns = talk(read(tmp_path / "walks.csv"), "date lowest", "name = Moor; book")
    assert "Cliff" in turns[0].response and "gone" in intents(turns[1])


COLUMNS = {
    "Name": "Ash|Elm|The Oak|none|A & B|{x}|7|Ash (SOLD)|Old, tall|é|-",
    "Make": "Ford|VW|ford",
    "Model": "Ka|500|Up!",
    "Colour": "red|RED|Dark red|blue|",
    "Size": "S|M|XL|One Size|10",
    "Price": "£5|£1,250|POA|free|3,50|from £2|SOLD|",
    "Sale price": "||£1|0",
    "Stock": "0|1|3|12|lots|",
    "Status": "SOLD|available|||reserved",
    "Day": "Mon|tues|Sat & Sun|",
    "Date": "3/4/27|31/02/2027|9 Jan|2020-01-01|TBC",
    "Time": "7pm|9.30|24:00|6-7pm|",
    "Length (mins)": "30|45|1 hr|",
    "Dogs?": "Y|n|",
    "Tags": "a, b|b|c; a|",
    "Notes": "A fine one.|ring > 5 & ask||",
    "Cost code": "secret-1|secret-2",
    "%": "5|10.5",
    "": "||see me",
}
VERBS = ("= {}", "= {}", "!= {}", "< {}", ">= {}", "lowest", "highest", "more", "any", "options")
COMMANDS = (
    "yes|yes|yes|no|book|book|list|count|another|back|pick 2|describe|available|compare|cancel"
    "|change|undo|bookings|book another|restart"
).split("|")


def random_pack(random, path):
    headings = random.sample(list(COLUMNS), random.randint(1, 9))
    with path.open("w") as file:
        writer = csv.writer(file, delimiter=random.choice(",;\t"))
        writer.writerow(headings)
        for _ in range(random.choice((1, 3, 12, 40))):
            writer.writerow(random.choice(COLUMNS[heading].split("|")) for heading in headings)
    return read(path)


def random_line(random, pack):
    [(service, rows)] = pack.tables.items()
    slot = random.choice(list(pack.schema[service].slot))
    value = random.choice(rows).get(slot, "2").replace(";", "")
    item = random.choice([f"{slot}?", *(f"{slot} {verb.format(value)}" for verb in VERBS)])
    return random.choice([item, random.choice(COMMANDS), f"{item}; {random.choice(COMMANDS)}"])


@pytest.mark.parametrize("seed", range(60))
def test_any_table_can_be_chatted_with_replaced_and_simulated(tmp_path, seed):
    random, turns, pack = Random(seed), (), None
    for _ in range(3):
        try:
            new = random_pack(random, tmp_path / "things.csv")
        except InputError as error:
            assert "things.csv" in str(error)
            continue
        assert len(synthetic_dialogues(new, 2, "test", "any")) == 2
        pack = next_version(pack, new) if pack else new
        for _ in range(12):
            turns = talk(pack, random_line(random, pack), turns=turns)
            for act in turns[-1].acts:
                if act.intent in ("recommend", "list", "book") and act.row is not None:
                    is_own = any(booking.row == act.row for booking in standing(turns[:-1]))
                    assert is_own or not stock.reason(pack, act.service, act.row, TUESDAY)
                if act.intent == "book":
                    own = [b for b in standing(turns) if b.row == act.row]
                    limit = stock.limit(pack, act.service, act.row)
                    assert limit is None or sum(units_of(pack, b) for b in own) <= limit
