"""Answers to the user's questions: about a row, about several, how many, and which values."""

import math

from dialogue_engine import constraints as typed
from dialogue_engine import lookup, referring
from dialogue_engine.packs import search, stock
from dialogue_engine.packs.columns import column
from dialogue_engine.packs.matches import Matches
from dialogue_engine.packs.reading import read_value
from dialogue_engine.policy import details, offers
from dialogue_engine.policy.move import Move
from dialogue_engine.values import ALTERNATIVE, DONTCARE, is_single, normalise

MOST_LISTED = 5
_MOST_VALUES = 12
_MOST_FULL = 2


def about_several(move: Move) -> bool:
    """Answer a question about the matches as a whole. False if the turn asks none."""
    thread, key = move.thread, move.pack.key(move.service)
    is_after_list = bool(thread.listed) and thread.offer is None
    # After a list, "how much are they?" is about all of it.
    asks_of_list = is_after_list and not move.stated and not move.wants("select")
    names_several = key in move.stated and ALTERNATIVE in move.slots[key]
    asks_facts = any(act.slot for act in move.heard("request"))
    if move.wants("compare") or (asks_facts and (asks_of_list or names_several)):
        return _compare(move)
    if (asks_facts or move.wants("describe")) and _tell_of_each(move):
        return True
    for act in move.heard("options"):
        _tell_options(move, act.slot)
    if move.wants("list", "count") or (move.wants("reqalts") and is_after_list):
        return _tell_matches(move, move.requested)
    return bool(move.heard("options"))


def about_row(move: Move, row: int | None) -> None:
    """Tell each fact that was asked for, or that the table does not have it."""
    pack, service = move.pack, move.service
    held = next((b for b in reversed(move.memory.held(service)) if b.row == row), None)
    facts = ({**held.details, "ref": held.ref} if held else {}) | move.facts(row)
    told = _spoken_columns(move) if move.wants("describe") else []
    asked = [_column_for(move, slot) for slot in move.requested]
    if move.wants("count"):
        asked += pack.of_kind(service, "stock")
    for slot in dict.fromkeys([*asked, *(s for s in told if s in facts)]):
        comes_with_booking = slot == "ref" or pack.slot(service, slot).assign
        if move.has_said(slot):
            continue
        if slot in facts and pack.slot(service, slot).kind != "bookkeeping":
            move.say("inform", slot, facts[slot], row)
        elif not (comes_with_booking and move.question):
            move.say("unknown", slot, row=row)


def _column_for(move: Move, slot: str) -> str:
    """Before anything is booked, a question about the quantity is about the stock."""
    counts = move.pack.of_kind(move.service, "stock")
    is_quantity = slot == move.pack.service(move.service).party
    return counts[0] if counts and is_quantity and not move.memory.held(move.service) else slot


def _tell_of_each(move: Move) -> bool:
    """Answer for all the rows that a question fits, such as each day on which a class is held."""
    pack, service, wanted = move.pack, move.service, move.constraints
    rows, key = move.matches(wanted), pack.key(service)
    if not pack.has_kinds(service) or move.wants("book", "rebook", "select", "reqalts", "list"):
        return False
    is_settled = move.thread.offer in rows and not move.changed
    is_few = 1 < len(rows) <= (_MOST_VALUES if key in wanted else MOST_LISTED)
    if is_settled or not is_few or search.order_of(wanted) or not wanted:
        return False
    asked = [_column_for(move, slot) for slot in move.requested]
    asked += pack.of_kind(service, "description") if move.wants("describe") else []
    cells = {slot: {move.facts(row).get(slot, "") for row in rows} for slot in asked}
    shared = {slot: own.pop() for slot, own in cells.items() if len(own) == 1}
    if len(shared) < len(cells) or move.wants("describe"):
        _tell_matches(move, [slot for slot in cells if slot not in shared])
    for slot, value in shared.items():
        if value or slot in move.requested:
            move.say("inform" if value else "unknown", slot, value)
    return True


def tell_of_full_sittings(move: Move) -> None:
    """Asked when a class is held, name the days on which it is full as well."""
    pack, service, wanted = move.pack, move.service, move.constraints
    when = pack.of_kind(service, "date", "weekday", "time")
    is_asked = move.wants("list") or any(act.slot in when for act in move.heard("request"))
    if (
        when
        and is_asked
        and pack.key(service) in move.stated & wanted.keys()
        and move.matches(wanted)
    ):
        gone = search.matches(pack, service, wanted, stock.listed(pack, service) & ~move.on_offer)
        for row in gone[:_MOST_FULL]:
            if move.left(row) == 0:
                offers.tell_gone(move, row)


def tell_unapplied(move: Move) -> None:
    """Say which of the new constraints neither the search nor a booking can go by."""
    pack, service, context = move.pack, move.service, move.context
    about, key = pack.schema[service], pack.key(service)
    searched = lookup.stated(context.state, pack, service, context.today)
    is_name_new = searched.get(key) != move.slots.get(key)
    used = {*details.slots_of(pack, service), *about.required_to_search} - {*move.columns}
    dropped = [f for f in context.turn.findings if (f.service, f.check) == (service, "fits")]
    unapplied = {finding.slot: finding.value for finding in dropped}
    for slot in sorted(move.stated - used - searched.keys()):
        is_taken_for_name = is_name_new and pack.names.resolve(move.slots[slot], service)
        if normalise(move.slots[slot]) != DONTCARE and not is_taken_for_name:
            unapplied[slot] = move.slots[slot]
    for slot, text in unapplied.items():
        move.say("ignore", slot, text)


def _spoken_columns(move: Move) -> list[str]:
    pack, service = move.pack, move.service
    unspoken = pack.of_kind(service, "name", "bookkeeping", "availability")
    return [slot for slot in move.columns if slot not in (*unspoken, pack.stock(service))]


def _tell_matches(move: Move, asked: list[str]) -> bool:
    pack, service, thread, wanted = move.pack, move.service, move.thread, move.constraints
    rows, key = move.matches(wanted), pack.key(service)
    if not rows:
        return False
    only_counts = move.wants("count") and not move.wants("list")
    if only_counts and len(rows) == 1 and key in wanted and pack.of_kind(service, "stock"):
        return False  # It is the stock that is asked for.
    count = offers.how_many(move, rows)
    if count == 1 and (key in wanted or asked):  # Of one thing, its variants are wanted.
        count = len(rows)
    by_name = count < len(rows)
    goes_on = thread.offer is None and not move.changed and move.wants("reqalts")
    if not goes_on or only_counts:
        offers.tell_choice(move, wanted, count)
    if only_counts:
        return True
    seen = [row for row in thread.paged if row in rows] if goes_on else []
    page = _next_page(move, rows, seen, by_name)
    if not page:
        move.say("nomore")
        return True
    shown = [*pack.service(service).describe, *wanted, *asked]
    if by_name:
        own = (details.namesakes(pack, service, row) for row in page)
        varying = {slot for each in own for slot in details.variant_slots(pack, service, each)}
        shown = [slot for slot in shown if slot not in varying]
    elif search.variety(pack, service, key, page) < len(page):
        shown += details.variant_slots(pack, service, page)
    # What the user has fixed is the same in every row, and has just been said.
    fixed = [slot for slot in wanted if search.variety(pack, service, slot, rows) == 1]
    if pack.has_kinds(service):
        fixed = [s for s in fixed if is_single(wanted[s]) and not pack.slot(service, s).bound]
        fixed = [slot for slot in fixed if not pack.slot(service, slot).is_noun]
    _tell_rows(move, "list", page, [s for s in shown if s not in fixed or s in asked])
    if (more := count - len(seen) - len(page)) > 0:
        move.say("list", "choice", str(more))
    return True


def _next_page(move: Move, rows: Matches, seen: list[int], by_name: bool) -> list[int]:
    names = column(move.pack, move.service, move.pack.key(move.service)).codes
    taken = {names[row] if by_name else row for row in seen}
    page = []
    for row in rows:
        if (own := names[row] if by_name else row) not in taken:
            taken.add(own)
            page.append(row)
        if len(page) == MOST_LISTED:
            break
    return page


def _compare(move: Move) -> bool:
    pack, service, thread = move.pack, move.service, move.thread
    key, on_show = pack.key(service), thread.listed or thread.shown
    which = move.replies.get("compare") or (move.slots[key] if key in move.stated else "")
    rows = []
    for each in filter(None, which.split(ALTERNATIVE)):
        name = read_value(pack, service, key, each, move.context.today) or each
        found = referring.at_place(on_show, each) or move.matches({key: name})[:1]
        if not found:
            offers.no_match(move, {key: name})
            return True
        rows += found
    if len(rows) == 1 and thread.shown:
        rows.insert(0, thread.shown[-1] if thread.offer is None else thread.offer)
    if not rows:
        rows = thread.listed if thread.listed and thread.offer is None else thread.shown[-2:]
    if len(rows := list(dict.fromkeys(rows))[:MOST_LISTED]) < 2:
        rows = move.matches(move.constraints)[:MOST_LISTED]
    if len(rows) < 2:
        return False
    asked = [*move.requested, *(slot for slot in move.stated if slot != key)]
    differing = [
        slot
        for slot in _spoken_columns(move)
        if len({move.facts(row).get(slot) for row in rows}) > 1
        and pack.kind(service, slot) != "description"
        and (slot in pack.schema[service].state_slots or column(pack, service, slot).is_ordered)
    ]
    slots = [slot for slot in asked if slot in _spoken_columns(move)]
    for slot in (slot for slot in move.requested if slot not in slots):
        move.say("unknown", slot)
    _tell_rows(move, "compare", rows, slots or differing or list(pack.service(service).describe))
    return True


def _tell_rows(move: Move, intent: str, rows: list[int], slots: list[str]) -> None:
    for row in rows:
        for slot in dict.fromkeys([move.pack.key(move.service), *slots]):
            if offers.is_worth_saying(move, row, slot):
                move.say(intent, slot, move.facts(row)[slot], row)


def _tell_options(move: Move, slot: str) -> None:
    pack, service = move.pack, move.service
    if slot not in pack.schema[service].slot or pack.kind(service, slot) == "bookkeeping":
        move.say("unknown")
        return
    values = list(pack.schema[service].slot[slot].possible_values)
    if slot in move.columns:
        others = {s: text for s, text in move.constraints.items() if s != slot}
        # "What sizes does it come in?" is about the row on offer.
        if move.thread.offer is not None:
            key = pack.key(service)
            namesakes = move.matches({key: f"= {move.facts(move.thread.offer).get(key)}"})
            is_of_offer = len(namesakes) > 1 and not move.changed and slot != key
            rows = namesakes if is_of_offer else move.matches(others)
        else:
            rows = move.matches(others)
        cells = column(pack, service, slot)
        counts = search.spread(pack, service, slot, rows or move.matches({}))
        values = [value for value, _ in counts.most_common()]
        if ranked := sorted((v for v in values if not math.isnan(cells.rank(v))), key=cells.rank):
            values = ranked + [value for value in values if math.isnan(cells.rank(value))][:1]
            if len(values) > _MOST_VALUES:
                ends = [typed.Clause(">=", ranked[0]), typed.Clause("<=", ranked[-1])]
                values = [typed.spell(ends)]
    if len(values) > _MOST_VALUES:
        values = [*values[:_MOST_VALUES], ""]
    move.say("options" if values else "unknown", slot, ALTERNATIVE.join(values))
