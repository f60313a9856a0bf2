import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogue_engine.errors import InputError
from dialogue_engine.packs.booking import Booking, has_room
from dialogue_engine.packs.loading import read_pack
from dialogue_engine.packs.names import Name, NameIndex
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.search import matches
from tests.samples import write

SCHEMA = [
    {
        "service_name": "boat",
        "slots": [
            {"name": "name"},
            {"name": "has_cabin", "is_categorical": True, "possible_values": ["True", "False"]},
        ],
    }
]
ROWS = [{"name": "Gull, the", "has_cabin": "True", "capacity": "4"}, {"name": "Émile"}]


def table(tmp_path, text, name="boat.csv"):
    return read_pack(write(tmp_path / "pack.zip", {"schema.json": SCHEMA, name: text})).tables[
        "boat"
    ]


@pytest.mark.parametrize(
    "text",
    [
        'name,has_cabin,capacity\n"Gull, the",True,4\nÉmile,,\n',
        "\ufeffName;Has cabin;Capacity\r\nGull, the;TRUE;4\r\n;;\r\nÉmile;?\r\n",
        "Our boats, 2026\n\nNAME\tHAS_CABIN\tCAPACITY\t\nGull,  the \tyes\t4.0\t\n\nÉmile\n",
        "sep=;\nname;has_cabin;capacity\nGull, the;true;4\nÉmile\n",
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    assert table(tmp_path, text) == ROWS


def test_a_table_in_json(tmp_path):
    rows = [
        {"name": "Gull, the", "has_cabin": True, "capacity": 4},
        {"name": "Émile", "capacity": None},
    ]
    assert table(tmp_path, rows, "Boat.json") == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,colour\nGull,red\n", "row 2, column 'colour'"),
        ("name,has_cabin\nGull,true\nTern,perhaps\n", "row 3, column 'has_cabin': 'perhaps'"),
        ("name,capacity\nGull,many\n", "not a whole number"),
        ("name,capacity\nGull,4,red\n", "row 2: has more cells"),
        ('name\n"Gull\nTern\n', "not valid CSV"),
        ("Gull,true\n", "no header row"),
        ("name\n", "no rows"),
    ],
)
def test_a_mismatch_names_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        table(tmp_path, text)


@given(st.text('name,;"\n\r\0 x'))
def test_any_text_gives_rows_or_a_clear_error(tmp_path_factory, text):
    try:
        assert table(tmp_path_factory.mktemp("pack"), f"name\n{text}")
    except InputError as error:
        assert "boat.csv" in str(error)


@pytest.mark.parametrize(
    ("wishes", "rows"),
    [
        ({"arriveby": "08:00"}, [1, 0]),  # Not the one that arrives at 01:27 the next day.
        ({"leaveat": "05:59"}, [0, 1, 3, 2]),
        ({"leaveat": "06:00"}, [1, 3, 2]),
        ({"arriveby": "07:44"}, [1, 0]),
        ({"leaveat": "23:00", "arriveby": "02:00"}, [3, 2]),
    ],
)
def test_time_bounds(town, wishes, rows):
    times = [("05:59", "06:50"), ("07:00", "07:44"), ("23:59", "01:27"), ("23:40", "24:08")]
    trains = [{"trainid": "t1", "leaveat": start, "arriveby": end} for start, end in times]
    pack = Pack(town.schema, {"train": trains}, town.settings)
    assert list(matches(pack, "train", wishes)) == rows


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Is Thistledown free?", ["thistledown cottage"]),
        ("from the gilded herron to Pippin B&B", ["the gilded heron", "pippin bed and breakfast"]),
        ("a cheap hotel near a museum, on Beacon Road", []),
    ],
)
def test_names_in_text(town, text, names):
    assert [found.name for found in town.names.mentions(text)] == names


@pytest.mark.parametrize(
    ("slot", "value", "snapped"),
    [
        ("name", "woolsak", "the woolsack"),
        ("name", "woolsack palace deluxe", "woolsack palace deluxe"),
        ("type", "guest house", "guesthouse"),
        ("area", "moon", None),
        ("bookpeople", "twelve", "12"),
        ("bookpeople", "several", None),
    ],
)
def test_snapping(town, slot, value, snapped):
    assert town.snap("hotel", slot, value) == snapped


@pytest.mark.parametrize(
    ("day", "fits"), [("friday", True), ("sunday", False), ("monday", False), ("tuesday", True)]
)
def test_a_stay_takes_capacity_on_each_of_its_nights(town, day, fits):
    pack = Pack(town.schema, {"hotel": [{"name": "inn", "capacity": "3"}]}, town.settings)

    def stay(first, nights):
        return Booking("R", "hotel", 0, {"bookday": first, "bookstay": nights, "bookpeople": "2"})

    assert has_room(pack, stay(day, "1"), [stay("saturday", "3")]) == fits


PLANTS = [
    ["Name", "Light", "Price", "Capacity"],
    ["Boston Fern", "shade", "£12", "3"],
    ["Aloe", "sun", "£8", "5"],
    ["Ivy", "shade", "£6", "9"],
    ["Jade", "sun", "£15", "2"],
]


def test_a_lone_spreadsheet_is_a_pack_whether_csv_or_excel(tmp_path):
    write(
        tmp_path,
        {
            "plants.csv": "\n".join(
                map(";".join, [["Stock list"], [], *PLANTS, ["Total", "", "", "19"]])
            )
        },
    )
    book = openpyxl.Workbook()
    book.active.title = "Plants"
    for row in PLANTS:
        book.active.append([int(cell) if cell.isdecimal() else cell for cell in row])
    book.save(tmp_path / "plants.xlsx")
    plain, excel = (read_pack(tmp_path / f"plants.{ending}") for ending in ("csv", "xlsx"))
    assert (plain.schema, plain.tables) == (excel.schema, excel.tables)
    assert plain.schema["plants"].slot["light"].possible_values == ("shade", "sun")
    # A price is an upper bound, and the one that is named need not be in the table.
    assert sorted(matches(plain, "plants", {"price": "£10"})) == [1, 2]


def test_ordinary_words_are_no_misspelt_name():
    names = [Name("hotel", "acorn guesthouse"), Name("restaurant", "q restaurant")]
    index = NameIndex(names, ["guesthouse", "restaurant"])
    assert not index.mentions("A hotel or guesthouse, and a resturant")
    assert index.mentions("The Acron Guesthouse") == (names[0],)
