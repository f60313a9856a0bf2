"""A service drafted from its table, for those who bring nothing but a spreadsheet."""

import re
from datetime import date
from itertools import groupby
from typing import Any, NamedTuple

from dialogue_engine.errors import InputError
from dialogue_engine.packs import stock
from dialogue_engine.packs.pack import Row
from dialogue_engine.packs.phrases import article
from dialogue_engine.packs.settings import Kind
from dialogue_engine.packs.sheets import naming, selling
from dialogue_engine.packs.sheets.grid import Grid
from dialogue_engine.packs.sheets.kinds import Column, kind_of
from dialogue_engine.packs.sheets.layout import SECTION, Table, table_of, unused
from dialogue_engine.packs.sheets.reshaping import reshape
from dialogue_engine.packs.sheets.summary import (
    Choices,
    ColumnSummary,
    TableChoices,
    TableSummary,
)
from dialogue_engine.packs.sheets.values import Read, Reader
from dialogue_engine.packs.topics import topic_of
from dialogue_engine.schema import Intent, Service, Slot

KEY = "name"
# What a booking can have beside its row: each detail's kind and description.
DETAILS: dict[str, tuple[Kind, str]] = {
    "quantity": ("number", "how many to reserve"),
    "date": ("date", "date of the booking"),
    "time": ("time", "time of the booking"),
    "days": ("number", "for how many days"),
    "nights": ("number", "for how many nights"),
}

_MOST_LISTED = 8
_CALENDAR: tuple[Kind, ...] = ("date", "weekday", "time")
_ONLY_ASKED: tuple[Kind, ...] = ("description", "text", "stock", "availability")
_INITIALS = ("mot", "abv", "mpg", "ram", "cpu", "epc")
_PLACES = re.compile(r"\b(places|spaces|spots|seats|tickets)\b")


class Draft(NamedTuple):
    service: Service
    rows: list[Row]
    # As settings.json would have them.
    settings: dict[str, Any]
    summary: TableSummary


def draft(grid: Grid, sheet: str, choices: Choices, today: date) -> Draft:
    """`sheet` is the table's key in the owner's choices."""
    own = choices.tables.get(sheet, TableChoices())
    table = table_of(grid, kept=own.kept)
    kinds = reshape(table) | own.kinds
    columns, naming_columns = _columns(table, kinds, own)
    reader = Reader(table, columns, kinds, choices, today)
    reads = [reader.read(column, own.units.get(column.heading)) for column in columns]
    summaries = {read.heading: read for read in reads}
    name = Read(KEY, "name", naming.joined([summaries[c.heading].cells for c in naming_columns]))
    reads = [name, *(read for read in reads if read.kind != "name"), *reader.derived]
    selling.settle_prices(reads)
    selling.settle_stock(reads)
    selling.settle_availability(name, columns, reads)
    if any(read.kind == "money" and not read.unit for read in reads):
        table.notes.append("The prices have no currency sign, so the bot gives them without one.")
    slots = _by_slot(reads)
    noun = own.noun or naming.noun_of(table, naming_columns[-1], columns)
    is_one_off = selling.is_one_off(reads) if own.is_one_off is None else own.is_one_off
    details = _details(slots, own.asks, is_one_off)
    service = _service(naming.service_name(table, noun), noun, slots, details, own.asks)
    settings = _settings(slots, details, today) | {"noun": noun, "is_one_off": is_one_off}
    settings["takes_article"] = naming_columns[-1].says("^model")
    rows = _rows(slots)
    keys = {read.heading: slot for slot, read in slots.items()}
    named = [column.heading for column in naming_columns]
    summary = TableSummary(
        service.name,
        noun,
        len(rows),
        sheet=sheet,
        columns=[
            ColumnSummary(h, "name" if h in named else read.kind, read.unit, keys.get(h, ""))
            for h, read in summaries.items()
        ],
        skipped=sorted(table.skipped, key=lambda each: each.row),
        notes=table.notes,
    )
    return Draft(service, rows, settings, summary)


def _columns(
    table: Table, kinds: dict[str, Kind], own: TableChoices
) -> tuple[list[Column], list[Column]]:
    """Fill in `kinds`, and return all the columns and those that name the rows."""
    columns = [Column(heading, cells) for heading, cells in table.columns.items() if any(cells)]
    for column in columns:
        if column.heading not in kinds:
            kinds[column.heading] = kind_of(column, columns)
    chosen = [column for column in columns if own.kinds.get(column.heading) == "name"]
    free = [column for column in columns if column.heading not in own.kinds] or columns
    named = chosen or naming.name_columns(table, free, kinds)
    has_changed = [_fill_down(table, column, columns, kinds, named) for column in columns]
    names = naming.joined([column.cells for column in named])
    nameless = [at for at, name in enumerate(names) if not any(map(str.isalnum, name))]
    if len(nameless) == len(names):
        raise InputError(f"{table.grid.place}: no column has a name for the rows")
    if nameless or any(has_changed):
        table.skip(dict.fromkeys(nameless, "has no name"))
        columns = [Column(column.heading, table.columns[column.heading]) for column in columns]
        named = [new for old in named for new in columns if new.heading == old.heading]
    for column in columns:
        kind = kinds[column.heading]
        if column in named:
            # Of a name in parts, a make is still worth searching by.
            is_make = column is not named[-1] and topic_of(column.label) == "brand"
            kinds[column.heading] = "category" if is_make else "name"
        elif kind == "name":
            kinds[column.heading] = "text"
        elif column.heading == SECTION:
            _label_section(column, kinds, own)
    return columns, named


def _fill_down(
    table: Table, column: Column, columns: list[Column], kinds: dict[str, Kind], named: list[Column]
) -> bool:
    """Owners write a day, or a name with several sizes, only on the first row of its group."""
    cells, kind = column.cells, kinds[column.heading]
    is_grouping = kind in ("weekday", "date") or (kind == "category" and column is columns[0])
    if column in named:
        variants = [c for c in columns if topic_of(c.label) in ("size", "colour", "when")]
        needed = [c.cells for c in variants if c not in named and all(c.cells)]
        is_grouping = bool(needed)
    elif kind == "date":
        is_grouping = column is columns[0]
    if not (is_grouping and cells[0] and "" in cells):
        return False
    if any(value and len(list(run)) > 1 for value, run in groupby(cells)):
        return False
    first = table.numbers[cells.index("")]
    table.notes.append(
        f"Column {column.heading!r}: an empty cell, as in row {first}, takes the value above it."
    )
    for at in range(1, len(cells)):
        cells[at] = cells[at] or cells[at - 1]
    return True


def _label_section(column: Column, kinds: dict[str, Kind], own: TableChoices) -> None:
    """The headings between the rows are their days, or else their category."""
    kind = kinds[SECTION]
    if kind in ("weekday", "date"):
        column.label = "day" if kind == "weekday" else "date"
        is_repeat = list(kinds.values()).count(kind) > 1
    else:
        column.label, kind = "category", "category"
        is_repeat = not naming.has_words(column.sample)
    kinds[SECTION] = own.kinds.get(SECTION, "bookkeeping" if is_repeat else kind)


def _by_slot(reads: list[Read]) -> dict[str, Read]:
    """Name each column's slot. Headings that differ only in their unit keep it."""
    slots: dict[str, Read] = {}
    labels = [read.label for read in reads if read.kind != "bookkeeping"]
    for read in sorted(reads, key=lambda read: read.kind == "bookkeeping"):
        if labels.count(read.label) > 1 and read.unit:
            currency = {"£": "pounds", "€": "euros", "$": "dollars", "%": "percent"}
            read.label += f" in {currency.get(read.unit, read.unit)}"
        name = "_".join(re.findall(r"[^\W_]+", read.label.lower()))
        # The policy's acts use these two for a booking's reference and the number of matches.
        slots[unused(name, [*slots, "ref", "choice"], "_")] = read
    return slots


def _rows(slots: dict[str, Read]) -> list[Row]:
    rows = [{KEY: name} for name in slots[KEY].cells]
    for slot, read in slots.items():
        for row, cell in zip(rows, read.cells, strict=True):
            if cell:
                row[slot] = cell
    return rows


def _details(slots: dict[str, Read], asks: tuple[str, ...], is_one_off: bool) -> list[str]:
    """Return the details that a booking may have. It need have only those that the owner asks."""
    kinds = {read.kind for read in slots.values()}
    is_timed = any(r.kind in _CALENDAR and topic_of(r.label) == "when" for r in slots.values())
    prices = " ".join(read.label for read in slots.values() if read.kind == "money")
    details = [] if is_one_off else ["quantity"]
    if not is_timed and (hire := re.search(r"\b(night|day|daily)", prices)):
        details += ["date", "nights" if hire[1] == "night" else "days"]
    elif not is_timed and "stock" not in kinds:
        details += ["date", "time"]
    return [slot for slot in DETAILS if slot in (*details, *asks) and slot not in slots]


def _service(
    name: str, noun: str, reads: dict[str, Read], details: list[str], asks: tuple[str, ...]
) -> Service:
    slots, searched, stated = [], [], []
    for slot, read in reads.items():
        if read.kind == "bookkeeping":
            continue  # It stays in the rows for the owner, where no tracker or reply can reach it.
        is_choice = read.kind in ("category", "switch") or (
            read.kind == "number" and topic_of(read.label) == "size"
        )
        values = sorted({*read.cells} - {""}) if is_choice else []
        values = sorted({*values, "yes", "no"}) if read.kind == "switch" else values
        listed = tuple(values) if len(values) <= _MOST_LISTED else ()
        slots.append(Slot(slot, f"{read.label} of the {noun}", bool(listed), listed))
        if read.kind not in _ONLY_ASKED and read.label not in (selling.USUAL_PRICE, "end time"):
            searched.append(slot)
            if read.kind in _CALENDAR and topic_of(read.label) == "when":
                stated.append(slot)
    prices = [slot for slot in searched if reads[slot].kind == "money"]
    stated += prices if len(prices) == 1 else []
    slots += [Slot(slot, DETAILS[slot][1]) for slot in details]
    required = (KEY, *(slot for slot in details if slot in asks))
    optional = (*stated, *(slot for slot in details if slot not in asks))
    a_noun = f"{article(noun)} {noun}"
    intents = (
        Intent(f"find_{name}", f"look for {a_noun}", optional_slots=tuple(searched)),
        Intent(f"reserve_{name}", f"reserve {a_noun}", True, required, optional),
    )
    return Service(name, tuple(slots), intents)


def _settings(reads: dict[str, Read], details: list[str], today: date) -> dict[str, Any]:
    slots: dict[str, dict[str, Any]] = {
        slot: {"kind": read.kind, "unit": read.unit} for slot, read in reads.items()
    }
    for slot, read in reads.items():
        initials = {word.lower(): word for word in re.findall(r"\b[A-Z]{2,4}\b", read.heading)}
        if initials and (not read.heading.isupper() or read.label in _INITIALS):
            slots[slot]["label"] = " ".join(initials.get(w, w) for w in read.label.split())
    slots |= {slot: {"kind": DETAILS[slot][0]} for slot in details}
    dated = [s for s, r in reads.items() if r.kind == "date" and topic_of(r.label) == "when"]
    is_event = bool(dated) or any(read.kind == "weekday" for read in reads.values())
    counted = next((slot for slot, read in reads.items() if read.kind == "stock"), "")
    is_for_people = is_event or _PLACES.search(reads[counted].label if counted else "")
    if counted and is_for_people:
        slots[counted]["unit"] = stock.PLACES
    if "quantity" in details:
        slots["quantity"] |= {"usual": "1" if counted else ""}
        slots["quantity"] |= (
            {"after": "for {} {person/people}"} if is_for_people else {"before": "{} \u00d7"}
        )
    length = next((slot for slot in details if slot in ("days", "nights")), "")
    # A column in which every day has gone by says when something was, and not when it will be.
    coming = [
        slot
        for slot in dated
        if any(c[:1].isdigit() and c >= str(today) for c in {*reads[slot].cells})
    ]
    return {
        "key": KEY,
        "slots": slots,
        "party": "quantity" if "quantity" in details else "",
        "sitting": ["date"] if length else [],
        "length": length,
        "expires": next(iter(coming), ""),
    }
