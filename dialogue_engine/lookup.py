"""The lookup stage: which rows of the tables the state asks for."""

from collections.abc import Iterator
from datetime import date

from dialogue_engine import constraints as typed
from dialogue_engine.constraints import EQUALS, EXCLUDES, LOWER_BOUNDS, ORDERS, Clause
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Lookup
from dialogue_engine.language.dates import days_of
from dialogue_engine.packs import search
from dialogue_engine.packs.columns import column
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.reading import read_clause
from dialogue_engine.packs.search import Constraints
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
            rows = search.matches(pack, service, in_force(context, pack, service))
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
        if looks_around or (new and not search.matches(pack, service, since | name)):
            return others
        if search.order_of(new) and len(search.matches(pack, service, name)) == 1:
            return others
        context = context.earlier()
    kept = name | new | since
    for slot, text in others.items():  # Earlier ones still choose among rows that share the name.
        if not search.order_of({slot: text}) and search.matches(pack, service, kept | {slot: text}):
            kept[slot] = text
    return kept


def _in_table_spelling(
    pack: Pack, service: str, slot: str, text: str, today: date
) -> Iterator[Clause]:
    for clause in typed.parse(text):
        if clause.operator in ORDERS:
            yield clause
        elif pack.kind(service, slot) == "date":
            yield _dated(clause, today)
        else:
            yield from read_clause(pack, service, slot, clause, today)


def _dated(clause: Clause, today: date) -> Clause:
    parts = clause.value.split(ALTERNATIVE)
    days = [day.isoformat() for part in parts for day in days_of(part, today)] or parts
    if clause.operator in (EQUALS, EXCLUDES):
        return Clause(clause.operator, ALTERNATIVE.join(days))
    # "After the weekend" counts from its last day, and "from the weekend" from its first.
    from_first = (clause.operator in LOWER_BOUNDS) == clause.operator.endswith("=")
    return Clause(clause.operator, days[0 if from_first else -1])


def _misplaced_name(pack: Pack, service: str, slot: str, text: str) -> str | None:
    """Asked what kind of food, a user may answer with a restaurant, and be taken at their word."""
    if pack.kind(service, slot) != "text" or not typed.is_plain(text):
        return None
    is_known = pack.slot(service, slot).bound or column(pack, service, slot).having(text).any()
    return None if is_known else pack.names.resolve(text, service)
