"""Whether a row is to be had: its stock, its status, and whether its day has gone by."""

import re
from datetime import date
from functools import lru_cache

import numpy as np

from dialogue_engine.packs.columns import Mask, column
from dialogue_engine.packs.pack import RETIRED, Pack

AVAILABLE = "available"
# The unit of a stock that counts people.
PLACES = "places"

# Each reason as the bot gives it, with the ways in which owners write it.
_GONE = {
    "out of stock": r"out of stock|outofstock|oos|no stock|none( left)?$|nil$|out$",
    "sold out": r"sold ?out",
    "sold": r"sold(?! (as|by|in|per|with|without|separately|individually|singly)\b)",
    "full": r"full$|fully booked|(full\W+)?wait(ing)? ?list( only)?$",
    "booked": r"booked$|booked (out|up|by)",
    "reserved": r"reserved|on hold|deposit (taken|paid)",
    "under offer": r"under offer|sale agreed|sstc|pending$",
    "let": r"let$|let agreed|rented",
    "taken": r"taken$|gone$|filled$|occupied|on (hire|loan)|hired( out)?$",
    "adopted": r"adopted|rehomed",
    "cancelled": r"cancell?ed|postponed",
    "not available": r"(not |un|no longer )available$|discontinued|withdrawn|inactive|no$",
}
_REASONS = re.compile("|".join(f"(?P<r{at}>{cue})\\b" for at, cue in enumerate(_GONE.values())))
_TO_BE_HAD = re.compile(r"available|in ?stock|for sale|low( stock)?$|(open|free|active|vacant)$")
_COUNT = re.compile(r"(?:only |approx\.? )?(-?\d[\d,]{0,11})(?:\.0+)?\+?(?: [a-z ]+)?")


@lru_cache(maxsize=1024)
def why_gone(status: str) -> str:
    """Return why a cell such as "SOLD 4/1" says that its row cannot be had, or else ""."""
    match = _REASONS.match(status.lower().strip("*!.()- "))
    return list(_GONE)[int(match.lastgroup[1:])] if match and match.lastgroup else ""


def is_status(value: str) -> bool:
    return bool(why_gone(value) or _TO_BE_HAD.match(value.lower()))


def count_in(value: str) -> int | None:
    """Return the stock that a cell such as "12", "3 left" or "sold out" gives."""
    if match := _COUNT.fullmatch(value.lower()):
        return max(int(match[1].replace(",", "")), 0)
    return 0 if why_gone(value) else None


def limit(pack: Pack, service: str, row: int) -> int | None:
    """Return how much of a row can be booked in all, or None if there is no limit."""
    facts = pack.tables[service][row]
    if count := facts.get(pack.stock(service)):
        return count_in(count)
    return 1 if pack.service(service).is_one_off else None


def reason(pack: Pack, service: str, row: int, today: date) -> str:
    """Return why a row is not on offer, whatever has been booked here, or else ""."""
    facts, about = pack.tables[service][row], pack.service(service)
    if RETIRED in facts:
        return "no longer available"
    if about.expires and column(pack, service, about.expires).ranks[row] < today.toordinal():
        return "no longer available"
    statuses = (facts.get(slot, "") for slot in pack.of_kind(service, "availability"))
    if why := next(filter(None, map(why_gone, statuses)), ""):
        return why
    return when_none_left(pack, service) if limit(pack, service, row) == 0 else ""


def when_none_left(pack: Pack, service: str) -> str:
    if pack.service(service).is_one_off:
        return "already booked"
    about = pack.slot(service, pack.stock(service))
    return "out of stock" if about.kind == "stock" and about.unit != PLACES else "full"


def services(pack: Pack) -> list[str]:
    """Return the services that the pack's latest version has."""
    return [name for name in pack.schema if name not in pack.tables or listed(pack, name).any()]


@lru_cache(maxsize=256)
def listed(pack: Pack, service: str) -> Mask:
    """Return which rows are in the pack's latest version."""
    return np.array([RETIRED not in row for row in pack.tables[service]], np.bool_)


@lru_cache(maxsize=256)
def on_offer(pack: Pack, service: str, today: date = date.min) -> Mask:
    """Return which rows have no `reason` against them."""
    found = listed(pack, service).copy()
    for slot in pack.of_kind(service, "availability"):
        found &= ~column(pack, service, slot).where(lambda status: bool(why_gone(status)))
    if slot := pack.stock(service):
        found &= ~column(pack, service, slot).where(lambda count: count_in(count) == 0)
    if slot := pack.service(service).expires:
        found &= ~(column(pack, service, slot).ranks < today.toordinal())
    return found
