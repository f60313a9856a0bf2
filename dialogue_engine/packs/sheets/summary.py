"""What was understood of a spreadsheet, and what its owner has chosen to change."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from dialogue_engine.packs.settings import Kind

# The kinds that a column can be given, each in the owner's words.
KINDS: dict[Kind, str] = {
    "name": "name",
    "category": "category",
    "list": "list",
    "switch": "yes or no",
    "number": "number",
    "money": "money",
    "date": "date",
    "time": "time",
    "weekday": "weekday",
    "stock": "stock or places left",
    "availability": "availability",
    "description": "description",
    "text": "other text",
    "bookkeeping": "bookkeeping",
}
MOST_SHOWN = 200


class TableChoices(Struct, frozen=True, omit_defaults=True):
    noun: str = ""
    # By heading.
    kinds: dict[str, Kind] = {}
    units: dict[str, str] = {}
    # The details that each booking must have, such as a date.
    asks: tuple[str, ...] = ()
    is_one_off: bool | None = None
    # The texts of rows that were taken for headings or notes, and are rows.
    kept: tuple[str, ...] = ()


class Choices(Struct, frozen=True, omit_defaults=True):
    """What is left out is inferred."""

    # By the sheet's name, or under "" for a lone sheet, whose name may change with each upload.
    tables: dict[str, TableChoices] = {}
    dates: Literal["", "day-first", "month-first"] = ""
    decimals: Literal["", "point", "comma"] = ""
    # For sums that the sheet gives without a sign.
    currency: str = ""
    time_zone: str = ""
    title: str = ""


class Skipped(Struct, frozen=True):
    row: int
    text: str
    reason: str
    can_keep: bool = False


class ColumnSummary(Struct, frozen=True):
    heading: str
    kind: Kind
    unit: str = ""
    # Its key in the rows, or "" if it has become part of another column.
    slot: str = ""

    def __str__(self) -> str:
        return f"{self.heading}: {KINDS[self.kind]}" + (f" ({self.unit})" if self.unit else "")


class TableSummary(Struct, frozen=True):
    service: str
    noun: str
    rows: int
    # Of these, how many are sold or out of stock.
    gone: int = 0
    # Its key in `Choices.tables`, or None where a schema has settled everything.
    sheet: str | None = None
    columns: list[ColumnSummary] = []
    skipped: list[Skipped] = []
    notes: list[str] = []


class Summary(Struct, frozen=True):
    tables: list[TableSummary]
    notes: list[str] = []

    def lines(self) -> Iterator[str]:
        for table in self.tables:
            yield f"{table.service}: {f'{table.rows} rows' if table.rows else 'no table'}"
            if table.columns:
                yield f"  Noun: {table.noun}"
                yield "  Columns:"
                yield from (f"    {column}" for column in table.columns)
            if table.gone:
                yield f"  Rows that are not offered, as they are sold, full or out: {table.gone}"
            for each in table.skipped[:MOST_SHOWN]:
                yield f"  Skipped row {each.row} ({each.reason}): {each.text}"
            if more := len(table.skipped[MOST_SHOWN:]):
                yield f"  Skipped {more:,} more rows"
            yield from (f"  {note}" for note in table.notes)
        yield from self.notes
