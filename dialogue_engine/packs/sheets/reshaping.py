"""Sheets whose rows are not yet one thing each: shops' exports, and a week drawn as a grid."""

import html
import re
from collections.abc import Iterable

from dialogue_engine.language.dates import weekday_of
from dialogue_engine.packs.settings import Kind
from dialogue_engine.packs.sheets import calendar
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
_TAG = re.compile(r"<(script|style)\b.{0,5000}?</\1>|<[^<>]*>|\\n")


def reshape(table: Table) -> dict[str, Kind]:
    """Give each thing on offer a row of its own. Return the kinds that the layout settles."""
    export = _Export(table)
    if export.has("option1 name", "title") or export.has("handle", "title", "variant price"):
        return export.of_shopify()
    if export.has("type", "name", "regular price", "published"):
        return export.of_woocommerce()
    return _unfold_week(table)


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
    places = [(day, at) for day in days for at, cell in enumerate(table.columns[day]) if cell]
    before = table.columns
    table.numbers = [table.numbers[at] for _, at in places]
    table.columns = {"Class": [before[day][at] for day, at in places]}
    table.add("Day", [day for day, _ in places])
    for heading in others:
        table.add(
            "Time" if heading == others[0] else heading, [before[heading][at] for _, at in places]
        )
    return {"Class": "name", "Day": "weekday", "Time": "time"}
