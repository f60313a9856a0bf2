"""What a row costs and whether it is to be had, which a sheet may spread over several columns."""

import re

from dialogue_engine.packs import stock
from dialogue_engine.packs.sheets.amounts import amount_in
from dialogue_engine.packs.sheets.kinds import TAKEN, Column
from dialogue_engine.packs.sheets.values import Read

USUAL_PRICE = "usual price"

_REDUCED = re.compile(r"\b(sale|offer|special|reduced|discounted|promo|clearance|now)\b")
_FORMER = re.compile(r"\b(was|compare|rrp|msrp|original|old|previous)\b")
_PRICE_WORD = re.compile(r"\b(price|cost|fee|fare|rent|rate|deposit|charge|salary|pay|bond)")
_LEFT = re.compile(r"\b(left|remaining|available|free)\b")
_MARKED_NAME = re.compile(r"(.+?) ?(?:[(\[*]+|- )([a-z ]+)[)\]*!]*$|(.+) (SOLD(?: OUT)?)$", re.I)
# Only a thing that there is one of is sold, let or booked for good.
_ONE_OFF = {"sold", "reserved", "booked", "let", "under offer", "taken", "adopted"}


def settle_prices(reads: list[Read]) -> None:
    """Where there is a sale price, it is the price, and the other is the usual price."""
    prices = [read for read in reads if read.kind == "money"]
    reduced = next((read for read in prices if _REDUCED.search(read.label)), None)
    others = [read for read in prices if read is not reduced]
    full = next((read for read in others if not _FORMER.search(read.label)), None)
    if reduced and others and "deposit" not in (full := full or others[0]).label:
        pairs = list(zip(full.cells, reduced.cells, strict=True))
        on_sale = [(amount := amount_in(sale)) and amount.number > 0 for _, sale in pairs]
        full.cells = [b if is_on else a for (a, b), is_on in zip(pairs, on_sale, strict=True)]
        reduced.cells = [a if is_on else "" for (a, _), is_on in zip(pairs, on_sale, strict=True)]
        full.label = "price" if _FORMER.search(full.label) else full.label
        reduced.label = USUAL_PRICE
    for read in prices:
        if _FORMER.search(read.label) and len(prices) > 1:
            read.label = USUAL_PRICE
        elif read.label.startswith("per "):
            read.label = f"price {read.label}"
        elif not _PRICE_WORD.search(read.label):
            read.label = f"{read.label} price" if len(prices) > 1 else "price"
    reads.sort(key=lambda read: read.label == USUAL_PRICE)


def settle_stock(reads: list[Read]) -> None:
    """One column limits the bookings: what is left, or else the room less what is taken."""
    counts = [read for read in reads if read.kind == "stock"]
    if not counts:
        return
    left = next((read for read in counts if _LEFT.search(read.label)), None)
    taken = next((r for r in reads if r.kind == "number" and re.search(TAKEN, r.label)), None)
    if left is None and taken and "stock" not in counts[0].label:
        pairs = zip(counts[0].cells, taken.cells, strict=True)
        counts[0].cells = [
            str(max(int(room) - int(used), 0)) if room and used.isdecimal() else room
            for room, used in pairs
        ]
    if taken:
        taken.kind = "bookkeeping"
    for read in counts:
        read.kind = "stock" if read is (left or counts[0]) else "number"
        # A booking has a quantity of its own, and a heading such as "Max" no longer fits.
        if read.kind == "stock" and not re.search("stock|left|places|spaces|capacity", read.label):
            read.label = "stock"


def settle_availability(name: Read, columns: list[Column], reads: list[Read]) -> None:
    """Gather into one column each sign that a row has gone, such as SOLD among its notes."""
    own = [read for read in reads if read.kind == "availability"]
    statuses = own[0].cells if own else [""] * len(name.cells)
    kinds = {read.heading: read.kind for read in reads}
    signs = [_marks_in_names(name), *(read.cells for read in own[1:])]
    for column in columns:
        kind = kinds.get(column.heading)
        is_remark = column.says("note|comment|remark|unnamed|status")
        if is_remark or kind in ("money", "description"):
            why = {
                value: stock.why_gone(value)
                for value in column.counts
                if value[0] not in "0123456789"
            }
            if any(why.values()):
                signs.append([why.get(cell, "") for cell in column.cells])
    for cells in filter(any, signs):
        statuses = [stock.why_gone(new) or old for old, new in zip(statuses, cells, strict=True)]
    for read in own[1:]:
        read.kind = "bookkeeping"
    if own:
        own[0].label, own[0].cells = "status", statuses
    elif any(statuses):
        reads.append(Read("status", "availability", statuses))


def is_one_off(reads: list[Read]) -> bool:
    """Whether each row is a single thing, such as a used car, which one booking takes."""
    if any(read.kind == "stock" for read in reads):
        return False
    statuses = (read.cells for read in reads if read.kind == "availability")
    headings = {read.heading.lower().strip("? ") for read in reads if read.kind == "availability"}
    has_gone = any(not _ONE_OFF.isdisjoint(cells) for cells in (*statuses, headings))
    return has_gone or any(read.label in ("mileage", "reg", "vin") for read in reads)


def _marks_in_names(name: Read) -> list[str]:
    """Take a mark such as "(SOLD)" out of each name, and return the marks."""
    marks = [""] * len(name.cells)
    for at, cell in enumerate(name.cells):
        may_be_marked = cell.endswith((")", "]", "!", "SOLD", "OUT")) or " - " in cell
        match = _MARKED_NAME.fullmatch(cell) if may_be_marked else None
        if match and (mark := stock.why_gone(match[2] or match[4])):
            name.cells[at], marks[at] = match[1] or match[3], mark
    return marks
