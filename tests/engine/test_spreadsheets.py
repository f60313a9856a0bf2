"""Spreadsheets as their owners keep them, read into packs."""

import datetime
import io
import zipfile

import openpyxl
import pytest

from dialogue_engine.corpora import read_corpus
from dialogue_engine.errors import InputError
from dialogue_engine.packs import stock
from dialogue_engine.packs.loading import import_pack
from dialogue_engine.packs.pack import RETIRED
from dialogue_engine.packs.sheets.summary import Choices, TableChoices
from dialogue_engine.packs.versions import next_version
from tests.engine.talking import TUESDAY
from tests.samples import write


@pytest.fixture
def load(tmp_path):
    def loaded(content, name="things.csv", choices=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return import_pack(tmp_path / name, None, choices, TUESDAY)

    return loaded


def rows_of(pack):
    [rows] = pack.tables.values()
    return rows


def cells(pack, slot):
    return [row.get(slot) for row in rows_of(pack)]


def workbook(fill=lambda book: None, **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    fill(book)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("heading", "written", "kind", "slot", "read"),
    [
        ("Price", "£1,250|POA|95p", "money", "price", "£1,250|POA|£0.95"),
        ("Preis", "1.250,00 €|8,50 €|2.000 €", "money", "price", "€1,250|€8.50|€2,000"),
        ("£", "4|4.5|12", "money", "price", "£4|£4.50|£12"),
        ("Miles", "48k|33,500|9000", "number", "mileage", "48000|33500|9000"),
        ("Duration", "1 hr|45 mins|2h 30", "number", "duration", "60|45|150"),
        ("Height", "40cm|1.5m|90 cm", "number", "height", "40|150|90"),
        ("2026", "3|4|5", "number", "2026", "3|4|5"),
        ("Gearbox", "Auto|automatic|MANUAL", "category", "gearbox", "automatic|automatic|MANUAL"),
        ("Fruit type", "Pea|Pear|Pear", "category", "fruit_type", "Pea|Pear|Pear"),
        ("Light", "Sun|sun|Sun", "category", "light", "Sun|Sun|Sun"),
        ("Dogs?", "Y|no|n", "switch", "dogs", "yes|no|no"),
        ("Day", "Tue|weds|Sat-Sun", "weekday", "day", "Tuesday|Wednesday|Saturday, Sunday"),
        ("Time", "7pm|9.30|6.30-7.30pm", "time", "time", "19:00|09:30|18:30"),
        ("Date", "3/4/27|13/4/27|1 May 27", "date", "date", "2027-04-03|2027-04-13|2027-05-01"),
        ("Date", "3/4/27|4/13/27|May 1", "date", "date", "2027-03-04|2027-04-13|2027-05-01"),
        ("Date", "6 Mar|1 July|20 Dec", "date", "date", "2027-03-06|2027-07-01|2027-12-20"),
        ("Date", "6 Sep|1 Dec|20 Feb", "date", "date", "2026-09-06|2026-12-01|2027-02-20"),
        ("Date", "46458|46459|46460", "date", "date", "2027-03-12|2027-03-13|2027-03-14"),
        ("Qty", "3|sold out|-1", "stock", "stock", "3|0|0"),
        ("Sold?", "y|n|n", "availability", "status", "sold|available|available"),
        ("Tags", "a, b|b|b/c, a", "list", "tags", "a, b|b|b/c, a"),
        ("SKU", "001|002|003", "bookkeeping", "sku", "001|002|003"),
    ],
)
def test_a_columns_kind_and_values(load, heading, written, kind, slot, read):
    lines = [
        f"{name};{cell}"
        for name, cell in zip(("Ash", "Elm", "Oak"), written.split("|"), strict=True)
    ]
    pack, summary = load("\n".join([f"Name;{heading}", *lines]))
    assert summary.tables[0].columns[1].kind == kind
    assert cells(pack, slot) == read.split("|")


@pytest.mark.parametrize(
    ("column", "note", "choices", "read"),
    [
        ("Date\n03/04/2027", "3 April 2027", Choices(dates="month-first"), "2027-03-04"),
        ("Weight\n1.250", "read as 1.25", Choices(decimals="comma"), "1250"),
    ],
)
def test_a_doubtful_cell_is_named_and_the_owner_can_settle_it(load, column, note, choices, read):
    heading, cell = column.split("\n")
    text = f"Name;{heading}\nAsh;{cell}"
    [told] = load(text)[1].tables[0].notes
    assert f"Row 2, column {heading!r}" in told and note in told
    pack, summary = load(text, choices=choices)
    assert cells(pack, heading.lower()) == [read] and not summary.tables[0].notes


def test_titles_sections_notes_and_totals_are_no_rows(load):
    text = (
        "Our trees,,Updated in May,\nName,Height (cm),Height (in),Price,\nNATIVE,,,,\n"
        "Ash*,254,100,£9,reorder\nNan,127,50,£7,\nEXOTIC,,,,\nFig,127,50,£8,SOLD\n"
        "Total,,,£24,\n* while stocks last,,,,"
    )
    pack, summary = load(text)
    assert cells(pack, "name") == ["Ash", "Nan", "Fig"]
    assert cells(pack, "category") == ["NATIVE", "NATIVE", "EXOTIC"]
    assert cells(pack, "height_in_inches") == ["100", "50", "50"]
    assert stock.on_offer(pack, "things").tolist() == [True, True, False]
    assert [each.row for each in summary.tables[0].skipped] == [1, 3, 6, 8, 9]
    kept = Choices({"": TableChoices(kept=("EXOTIC",))})
    assert "EXOTIC" in cells(load(text, choices=kept)[0], "name")


@pytest.mark.parametrize(
    ("name", "text", "noun", "first"),
    [
        ("Tree list 2026-03 (1).csv", "name,price\nAsh,£1", "tree", "Ash"),
        ("export.csv", ",name,price\n0,Ash,£1\n1,Elm,£2", "item", "Ash"),
        ("week 2.csv", "Teacher,Class,Day\nTom,Spin,Mon\nJo,Spin,Tue", "class", "Spin"),
        ("JAN.csv", "Reg,Make,Model,Fuel\nAB12,Ford,Ka,petrol", "car", "Ford Ka"),
        ("gigs.csv", "Date,Artist\n1 May,The Owls", "gig", "The Owls"),
    ],
)
def test_the_noun_and_the_name(load, name, text, noun, first):
    pack, summary = load(text, name)
    assert (summary.tables[0].noun, cells(pack, "name")[0]) == (noun, first)


@pytest.mark.parametrize(
    ("encoding", "name"), [("utf-8", "a.csv"), ("cp1252", "a.csv"), ("utf-16", "a.txt")]
)
def test_text_as_excel_saves_it(load, encoding, name):
    pack, _ = load("Name\tPrice\r\nCafé crème\t£3\r\n".encode(encoding), name)
    assert rows_of(pack) == [{"name": "Café crème", "price": "£3"}]


def test_a_workbook_is_read_as_it_is_shown(load):
    def fill(book):
        sheet = book["Trees"]
        sheet.merge_cells("B2:B3")
        for column, shown_as in zip("CDE", ('"£"#,##0.00', "0%", "00000"), strict=True):
            for cell in sheet[column][1:]:
                cell.number_format = shown_as
        sheet["A900000"], sheet["B900000"], sheet["C900000"] = "Yew", "shade", 3

    trees = [
        ["name", "light", "price", "discount", "code", "date"],
        ["Ash", "sun", 16.6583, 0.15, 12, datetime.date(2027, 3, 4)],
        ["Elm", None, 1250, 0.2, 13],
    ]
    notes = [["Exported on Monday"], ["Prices may change"]]
    pack, summary = load(workbook(fill, Notes=notes, Trees=trees), "shop.xlsx")
    assert list(rows_of(pack)[0].values()) == ["Ash", "sun", "£16.66", "15%", "2027-03-04", "00012"]
    assert cells(pack, "light") == ["sun", "sun", "shade"]
    assert "sheet 'Notes'" in summary.notes[0]


def test_a_timetable_in_each_of_its_shapes(load):
    def classes(*given):
        return {(row["name"], row["day"], row["time"]) for row in rows_of(load(*given)[0])}

    expected = {
        ("Spin", "Monday", "09:00"),
        ("Yoga", "Monday", "18:00"),
        ("Box", "Friday", "09:00"),
    }
    head = ["Class", "Time"]
    days = {"Mon": [head, ["Spin", "9am"], ["Yoga", "6pm"]], "Fri": [head, ["Box", "9am"]]}
    assert classes(workbook(**days), "classes.xlsx") == expected
    assert classes("Day,Class,Time\nMon,Spin,9am\n,Yoga,6pm\nFri,Box,9am") == expected
    assert classes("Class,Time\nMONDAY\nSpin,9am\nYoga,6pm\nFRIDAY\nBox,9am") == expected
    assert (
        classes("Class,When\nSpin,Mon 9am\nYoga,Mon 6pm\nBox,Fri 9am".replace("When", "Day"))
        == expected
    )
    assert classes(",Mon,Tue,Fri\n9am,Spin,Row,Box\n6pm,Yoga,,") == expected | {
        ("Row", "Tuesday", "09:00")
    }


SHOPIFY = """Handle,Title,Published,Option1 Name,Option1 Value,Variant Price,Image Position
cup,Tin Cup,TRUE,Size,Small,3.00,1
cup,,,,Large,5.00,
cup,,,,,,2
jug,Old Jug,FALSE,Title,Default Title,9.00,1
"""
WOOCOMMERCE = """ID,Type,SKU,Name,Published,Sale price,Regular price,Parent,\
Attribute 1 name,Attribute 1 value(s)
1,variable,cup,Tin Cup,1,,,,Size,"Small, Large"
2,variation,cup-s,Tin Cup - Small,1,3,4,cup,Size,Small
3,variation,cup-l,Tin Cup - Large,1,,5,id:1,Size,Large
"""


@pytest.mark.parametrize("text", [SHOPIFY, WOOCOMMERCE, "Item,Small,Large\nTin Cup,3.00,5.00"])
def test_each_variant_is_a_row_with_its_own_price(load, text):
    assert [(row["name"], row["size"], row["price"]) for row in rows_of(load(text)[0])] == [
        ("Tin Cup", "Small", "3.00"),
        ("Tin Cup", "Large", "5.00"),
    ]


def test_places_left_are_the_room_less_what_is_booked(load):
    pack, _ = load("Course,Max,Booked\nClay,12,9\nInk,10,10")
    assert [stock.limit(pack, "things", row) for row in (0, 1)] == [3, 0]


@pytest.mark.parametrize(("heading", "limit"), [("Plant", 80), ("Hall", None)])
def test_capacity_is_stock_unless_it_is_a_venues(load, heading, limit):
    assert stock.limit(load(f"{heading},Capacity\nOak,80")[0], "things", 0) == limit


def test_json_may_be_a_map_of_tables_with_lists_in_their_cells(load):
    text = '{"trees": [{"name": "Ash", "tags": ["tall", "native"]}], "pots": [{"a": "B", "n": 1}]}'
    pack, _ = load(text, "shop.json")
    assert pack.tables["trees"] == [{"name": "Ash", "tags": "tall, native"}]
    assert list(pack.schema) == ["trees", "pots"]


def zipped(size):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.csv", b"a" * size)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", lambda: "name,n\n" + "a,1\n" * 202_000, "limit of 200,000 rows"),
        ("a.csv", lambda: "a," * 300, "limit of 200 columns"),
        ("a.zip", lambda: zipped(65 << 20), "limit of 64 MiB"),
        ("a.csv", lambda: "name,price\nAsh,£5\nElm,£1,250", "row 3: has more cells"),
        ("a.csv", lambda: 'name,price\nAsh,5\n"Elm,6\nOak,7', "row 3: .*quotation mark"),
        ("a.csv", lambda: "Ash,£5\nElm,£6", "row 1: .*heading"),
        ("a.json", lambda: '[{"name": "Ash"}, 3]', "row 2: a table in JSON is a list of rows"),
        ("a.json", lambda: '[\n{"name": "Ash",}]', "trailing comma in object, in line 2"),
        ("a.xls", lambda: "", r"Save the sheet as an Excel workbook \(.xlsx\)"),
    ],
)
def test_a_refusal_names_its_cause(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(content(), name)


def test_rows_keep_their_numbers_from_version_to_version(load):
    head = "Name,Colour,Size,Fabric,Price\n"
    old, _ = load(
        head + "Tee,red,S,silk,£1\nTee,red,M,slik,£1\nCap,red,S,wool,£2\nTie,red,S,silk,£3"
    )
    new, _ = load(head + "Cap,blue,S,wool,£2\nTee,red,M,silk,£4\nTee,red,S,silk,£5", "May.csv")
    second = next_version(old, new)
    assert list(second.schema) == ["things"]
    assert cells(second, "price") == ["£5", "£4", "£2", "£3", "£2"]
    assert [RETIRED in row for row in rows_of(second)] == [False, False, True, True, False]
    assert rows_of(next_version(second, old))[:4] == rows_of(old)


def test_json_lines_as_people_write_them(tmp_path):
    files = {
        "train.jsonl": '{"dialogue": 1, "utterance": "Hi \\ud83d", "at": "noon"}',
        "test.jsonl": '{"dialogue": 1, "utterance": "Two", "state": {"cafe": {"people": 2}}}',
        "more.jsonl": '{"dialogue": 1, "utterance": "Bye", "split": "Validation"}',
    }
    turns = {d.split: d.turns[0] for d in read_corpus(write(tmp_path / "a.zip", files)).dialogues}
    assert (turns["train"].utterance, turns["train"].extra) == ("Hi \ufffd", {"at": "noon"})
    assert turns["test"].state == {"cafe": {"people": "2"}} and turns["dev"].utterance == "Bye"
