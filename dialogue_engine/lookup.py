"""The lookup stage: which rows of the tables the state asks for."""

from collections.abc import Iterator
from datetime import date

from dialogue_engine import constraints as typed
from dialogue_engine.constraints import EQUALS, EXCLUDES, LOWER_BOUNDS, ORDERS, Clause
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Lookup
from dialogue_engine.language.dates import days_of, weekday_of
from dialogue_engine.packs import search, stock
from dialogue_engine.packs.columns import Column, column
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import spaced
from dialogue_engine.packs.reading import read_clause
from dialogue_engine.packs.search import Constraints
from dialogue_engine.packs.topics import topic_of
from dialogue_engine.state import State
from dialogue_engine.values import ALTERNATIVE, DONTCARE, normalise

ROWS_KEPT = 5

# With these, the user looks beyond the row that they named.
_LOOKS_AROUND = ("reqalts", "earlier", "later", "back", "list", "count")


def look_up(context: Context, pack: Pack) -> Context:
    """Record what each service in the conversation has in its table."""
    lookups = []
    for service in dict.fromkeys([*context.services(), *context.state]):
        if service in pack.tables:
            on_offer = stock.on_offer(pack, service, context.today)
            rows = search.matches(pack, service, in_force(context, pack, service), on_offer)
            lookups.append(Lookup(service, len(rows), tuple(rows[:ROWS_KEPT])))
    return context.having(lookups=tuple(lookups))


def stated(state: State, pack: Pack, service: str, today: date) -> Constraints:
    """Return those of a state's constraints that the table can be searched by, in its spelling."""
    found, key = {}, pack.key(service)
    for slot, text in state.get(service, {}).items():
        if slot in pack.columns.get(service, ()) and normalise(text) != DONTCARE:
            spelt = typed.spell(_in_table_spelling(pack, service, slot, text, today))
            if slot != key and (name := _misplaced_name(pack, service, slot, spelt)):
                found[key] = name
            elif search.applies(pack, service, slot, spelt):
                found.setdefault(slot, spelt)
    return found


def in_force(context: Context, pack: Pack, service: str) -> Constraints:
    """Return the constraints that the search goes by.

    A state only grows, so it can hold both a name and constraints that rule that name out. What
    was said together holds together; otherwise what the user said last stands.
    """
    now, key = stated(context.state, pack, service, context.today), pack.key(service)
    if key not in now or not typed.is_plain(now[key]):
        return now
    others = {slot: text for slot, text in now.items() if slot != key}
    name, since = {key: now[key]}, Constraints()
    while True:
        before = stated(context.previous_state, pack, service, context.today)
        acts = context.turn.user_acts or ()
        said = {a.slot for a in acts if (a.service, a.intent) == (service, "inform")}
        new = {slot: now[slot] for slot in now if before.get(slot) != now[slot] or slot in said}
        if key in new or not context.history:
            break
        since = new | since
        looks_around = any(
            act.intent in _LOOKS_AROUND and service in (context.services() or [context.in_hand()])
            for act in acts
        )
        if looks_around or (new and _has_lapsed(context, pack, service, name, since, new)):
            return others
        context = context.earlier()
    kept = name | new | since
    for slot, text in others.items():  # Earlier ones still choose among rows that share the name.
        if not search.order_of({slot: text}) and search.matches(pack, service, kept | {slot: text}):
            kept[slot] = text
    return kept


def _has_lapsed(
    context: Context,
    pack: Pack,
    service: str,
    name: Constraints,
    since: Constraints,
    new: Constraints,
) -> bool:
    """Whether a turn's new constraints leave behind the row that was named before it."""
    listed, told = stock.listed(pack, service), {a.intent for a in context.history[-1].acts or ()}
    if "gone" in told and "recommend" not in told:
        return True
    named, order = search.matches(pack, service, name, listed), search.order_of(new)
    if order and search.variety(pack, service, order[0], named) == 1:
        return True
    # "On Friday?" or "in blue?" is still about a class or a jumper that comes in several.
    is_variant = len(named) > 1 and all(topic_of(spaced(slot)).tells_apart for slot in new)
    if is_variant and pack.has_kinds(service) and "nooffer" not in told:
        return False
    return not search.matches(pack, service, since | name, listed)


def _in_table_spelling(
    pack: Pack, service: str, slot: str, text: str, today: date
) -> Iterator[Clause]:
    for clause in typed.parse(text):
        if clause.operator in ORDERS:
            yield clause
        elif pack.kind(service, slot) == "date":
            yield from _dated(clause, today, column(pack, service, slot))
        else:
            yield from read_clause(pack, service, slot, clause, today)


def _dated(clause: Clause, today: date, cells: Column) -> list[Clause]:
    parts = clause.value.split(ALTERNATIVE)
    found = [day for part in parts for day in days_of(part, today)]
    days = [day.isoformat() for day in found] or parts
    if clause.operator not in (EQUALS, EXCLUDES):
        # "After the weekend" counts from its last day, and "from the weekend" from its first.
        from_first = (clause.operator in LOWER_BOUNDS) == clause.operator.endswith("=")
        return [Clause(clause.operator, days[0 if from_first else -1])]
    if found and all(map(_is_any_week, parts)):
        # "Saturdays" are all of them, and so is "Saturday" if the coming one has nothing.
        is_general = clause.operator == EXCLUDES or any(p.lower().endswith("s") for p in parts)
        if is_general or not cells.having(ALTERNATIVE.join(days)).any():
            weekdays = {day.weekday() for day in found}
            held = (day for value in cells.values for day in days_of(value, today))
            days = sorted(str(d) for d in held if d.weekday() in weekdays and d >= today) or days
    elif clause.operator == EQUALS and len(parts) == 1 and len(days) > 2:
        return [Clause(">=", days[0]), Clause("<=", days[-1])]
    return [Clause(clause.operator, ALTERNATIVE.join(days))]


def _is_any_week(text: str) -> bool:
    word = text.lower().removeprefix("a ").removeprefix("the ")
    return weekday_of(word) is not None or word.removesuffix("s") in ("weekend", "weekday")


def _misplaced_name(pack: Pack, service: str, slot: str, text: str) -> str | None:
    """Asked what kind of food, a user may answer with a restaurant, and be taken at their word."""
    if pack.kind(service, slot) not in ("text", "category", "list") or not typed.is_plain(text):
        return None
    is_known = pack.slot(service, slot).bound or column(pack, service, slot).having(text).any()
    if is_known:
        return None
    is_in_names = (
        pack.has_kinds(service) and column(pack, service, pack.key(service)).having(text).any()
    )
    return (
        text
        if is_in_names and topic_of(spaced(slot)) in ("type", "brand")
        else pack.names.resolve(text, service)
    )
