"""Sheets whose rows are not yet one thing each: shops' exports, and grids of days or sizes."""

import html
import re
from collections.abc import Iterable

from dialogue_engine.language.dates import weekday_of
from dialogue_engine.packs.settings import Kind
from dialogue_engine.packs.sheets import amounts, calendar, naming
from dialogue_engine.packs.sheets.grid import Grid, check_rows
from dialogue_engine.packs.sheets.layout import Table

_OPTION = re.compile(r"(option ?\d|attribute \d+) name")
# A customer's business in an export. Its dozens of other columns are bookkeeping.
_SHOWN: dict[str, Kind] = {
    "title|name": "name",
    r"body \(html\)|(short )?description": "description",
    "vendor|brands?|type|product type": "category",
    "tags|categories": "list",
    "(variant |regular |sale )?price|(variant )?compare.at price": "money",
    "variant inventory qty|inventory quantity|stock": "stock",
    r"in stock\?": "availability",
}
_OF_A_VARIANT = re.compile(r"variant|price|sku|inventory|stock|value|image|^id$|parent")
_HIDDEN = {"false", "0", "-1", "draft", "archived", "hidden"}
_SIZE = re.compile(
    r"(x{0,2}[sl]|m|small|medium|regular|large|\d\d? ?(\"|inch|in|cm)|\d+ ?ml)( [£$€])?",
    re.IGNORECASE,
)
_TAG = re.compile(r"<(script|style)\b.{0,5000}?</\1>|<[^<>]*>|\\n")


def with_days_joined(grids: list[Grid]) -> list[Grid]:
    """A sheet for each day or month, all with the same headings, is one table in sections."""
    [first, *others] = grids
    is_alike = all(grid.lines[0][1] == first.lines[0][1] for grid in others)
    names = [grid.name for grid in grids]
    if not (others and is_alike) or naming.has_words(names):
        return grids
    lines = [line for grid in grids for line in [(0, [f"{grid.name}:"]), *grid.lines]]
    return [Grid(first.file, first.file, first.place.partition(", sheet")[0], lines)]


def reshape(table: Table) -> dict[str, Kind]:
    """Give each thing on offer a row of its own. Return the kinds that the layout settles."""
    export = _Export(table)
    if export.has("option1 name", "title") or export.has("handle", "title", "variant price"):
        return export.of_shopify()
    if export.has("type", "name", "regular price", "published"):
        return export.of_woocommerce()
    return _unfold_week(table) or _unfold_sizes(table)


class _Export:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._places = range(len(table.numbers))

    def has(self, *headings: str) -> bool:
        return {*headings} <= {heading.lower() for heading in self._table.columns}

    def cells(self, *headings: str) -> list[str]:
        found = (cells for h, cells in self._table.columns.items() if h.lower() in headings)
        return next(found, [""] * len(self._places))

    def of_shopify(self) -> dict[str, Kind]:
        """A product's first row has its title. The others have only what their variant adds."""
        titles, firsts = self.cells("title"), dict[str, int]()
        handles = self.cells("handle", "url handle")
        self._inherit(
            (at, firsts.setdefault(handle or titles[at], at)) for at, handle in enumerate(handles)
        )
        prices, options = self.cells("variant price", "price"), self.cells("option1 value")
        stock = self.cells("variant inventory qty", "inventory quantity")
        policies = self.cells("variant inventory policy", "continue selling when out of stock")
        trackers = self.cells("variant inventory tracker", "inventory tracker")
        is_tracked = any(trackers)
        for at in self._places:
            if policies[at].lower() in ("continue", "true") or (is_tracked and not trackers[at]):
                stock[at] = ""
        images = [at for at in self._places if not (prices[at] or options[at])]
        return self._finished(dict.fromkeys(images, "only an image"))

    def of_woocommerce(self) -> dict[str, Kind]:
        """A variable product has a row of its own, which its variations name as their parent."""
        keys = {f"id:{own}": at for at, own in enumerate(self.cells("id"))}
        keys |= {sku: at for at, sku in enumerate(self.cells("sku")) if sku}
        parents = {at: keys[key] for at, key in enumerate(self.cells("parent")) if key in keys}
        self._inherit(parents.items())
        names, categories = self.cells("name"), self.cells("categories")
        for at, parent in parents.items():
            names[at] = names[parent]
        categories[:] = [cell.replace(" > ", ", ") for cell in categories]
        kinds = self._finished(dict.fromkeys(parents.values(), "offered as its variations"))
        return kinds | {heading: "bookkeeping" for heading in kinds if heading.lower() == "type"}

    def _inherit(self, parents: Iterable[tuple[int, int]]) -> None:
        shared = [c for h, c in self._table.columns.items() if not _OF_A_VARIANT.search(h.lower())]
        for at, parent in parents:
            for cells in shared:
                cells[at] = cells[at] or cells[parent]

    def _finished(self, reasons: dict[int, str]) -> dict[str, Kind]:
        table = self._table
        for heading in ("published", "published on online store", "status"):
            hidden = (at for at, cell in enumerate(self.cells(heading)) if cell.lower() in _HIDDEN)
            reasons = dict.fromkeys(hidden, "not published") | reasons
        kinds: dict[str, Kind] = {}
        for heading, cells in table.columns.items():
            shown = (kind for cue, kind in _SHOWN.items() if re.fullmatch(cue, heading.lower()))
            kinds[heading] = next(shown, "bookkeeping")
            if kinds[heading] == "description":
                cells[:] = [" ".join(html.unescape(_TAG.sub(" ", c)).split()) for c in cells]
        for name, cells in self._options().items():
            kinds[table.add(name, cells)] = "category"
        table.skip(reasons)
        return kinds

    def _options(self) -> dict[str, list[str]]:
        """Return a column for each option, such as a size, wherever a product has put it."""
        options: dict[str, list[str]] = {}
        for match in filter(None, (_OPTION.fullmatch(h.lower()) for h in self._table.columns)):
            values = self.cells(f"{match[1]} value", f"{match[1]} value(s)")
            for at, name in enumerate(map(str.capitalize, self.cells(match[0]))):
                if name not in ("", "Title") and values[at]:
                    if name not in options:
                        options[name] = [""] * len(values)
                    options[name][at] = values[at]
        return options


def _unfold_week(table: Table) -> dict[str, Kind]:
    """With the days across the top and the times down the side, each cell is a class."""
    days = [heading for heading in table.columns if weekday_of(heading) is not None]
    others = [heading for heading in table.columns if heading not in days]
    if len(days) < 3 or not others or not calendar.are_times(table.columns[others[0]], True):
        return {}
    table.columns = {"Time" if h == others[0] else h: cells for h, cells in table.columns.items()}
    day, name = _unfold(table, days, "Day", "Class")
    return {"Time": "time", day: "weekday", name: "name"}


def _unfold_sizes(table: Table) -> dict[str, Kind]:
    """With a column for each size, each cell is that size's price, or else its stock."""
    sizes = [heading for heading in table.columns if _SIZE.fullmatch(heading)]
    cells = [cell for size in sizes for cell in table.columns[size][:200] if cell]
    if len(sizes) < 2 or not calendar.mostly(map(amounts.amount_in, cells)):
        return {}
    has_price = any(
        re.search("price|cost|[£$€]", h.lower()) for h in table.columns if h not in sizes
    )
    sign = amounts.currency_in(" ".join(sizes))
    is_price = sign or not all(map(str.isdecimal, cells)) or not has_price
    size, amount = _unfold(table, sizes, "Size", f"Price {sign}".strip() if is_price else "Stock")
    table.columns[size] = [amounts.without_currency(cell).strip() for cell in table.columns[size]]
    return {size: "category", amount: "money" if is_price else "stock"}


def _unfold(table: Table, across: list[str], of_heading: str, of_cell: str) -> tuple[str, str]:
    """Make a row of each filled cell in some columns. Return the two columns that replace them."""
    before = table.columns
    # A row with none of those cells stays a row, so that it is not lost in silence.
    places = [
        (at, heading)
        for at in range(len(table.numbers))
        for heading in [h for h in across if before[h][at]] or [""]
    ]
    check_rows(len(places), table.grid.place)
    table.numbers = [table.numbers[at] for at, _ in places]
    table.columns = {h: [before[h][at] for at, _ in places] for h in before if h not in across}
    return (
        table.add(of_heading, [heading for _, heading in places]),
        table.add(of_cell, [heading and before[heading][at] for at, heading in places]),
    )
