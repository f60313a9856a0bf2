"""Answers to the user's questions: about a row, about several, how many, and which values."""

import math

from dialogue_engine import constraints as typed
from dialogue_engine import lookup, referring
from dialogue_engine.packs import search
from dialogue_engine.packs.columns import column
from dialogue_engine.packs.pack import CAPACITY
from dialogue_engine.packs.reading import read_value
from dialogue_engine.policy import details, offers
from dialogue_engine.policy.move import Move
from dialogue_engine.values import ALTERNATIVE, DONTCARE, normalise

MOST_LISTED = 5
_MOST_VALUES = 12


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
    for act in move.heard("options"):
        _tell_options(move, act.slot)
    if move.wants("list", "count") or (move.wants("reqalts") and is_after_list):
        return _tell_matches(move)
    return bool(move.heard("options"))


def about_row(move: Move, row: int | None) -> None:
    """Tell each fact that was asked for, or that the table does not have it."""
    pack, service = move.pack, move.service
    held = next((b for b in reversed(move.memory.held(service)) if b.row == row), None)
    facts = ({**held.details, "ref": held.ref} if held else {}) | move.facts(row)
    told = _spoken_columns(move) if move.wants("describe") else []
    for slot in dict.fromkeys([*move.requested, *(s for s in told if s in facts)]):
        comes_with_booking = slot == "ref" or pack.slot(service, slot).assign
        if move.has_said(slot):
            continue
        if slot in facts and pack.slot(service, slot).kind != "bookkeeping":
            move.say("inform", slot, facts[slot], row)
        elif not (comes_with_booking and move.question):
            move.say("unknown", slot, row=row)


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
    unspoken = ("name", "bookkeeping")
    kind = move.pack.kind
    return [s for s in move.columns if s != CAPACITY and kind(move.service, s) not in unspoken]


def _tell_matches(move: Move) -> bool:
    pack, service, thread, wanted = move.pack, move.service, move.thread, move.constraints
    rows = search.matches(pack, service, wanted)
    if not rows:
        return False
    if move.wants("count") and not move.wants("list"):
        offers.tell_choice(move, wanted, len(rows))
        return True
    goes_on = thread.offer is None and not move.changed and move.wants("reqalts")
    left = [row for row in rows if row not in thread.paged] if goes_on else rows
    if not left:
        move.say("nomore")
        return True
    if not goes_on:
        offers.tell_choice(move, wanted, len(rows))
    variants = details.variant_slots(pack, service, left[:MOST_LISTED])
    names = search.spread(pack, service, pack.key(service), left[:MOST_LISTED])
    shown = [*pack.service(service).describe, *wanted, *move.requested]
    if len(names) < len(left[:MOST_LISTED]):
        shown += variants
    # What the user has fixed is the same in every row, and has just been said.
    fixed = [s for s, text in wanted.items() if len(search.spread(pack, service, s, rows)) == 1]
    _tell_rows(move, "list", left[:MOST_LISTED], [slot for slot in shown if slot not in fixed])
    if more := len(left[MOST_LISTED:]):
        move.say("list", "choice", str(more))
    return True


def _compare(move: Move) -> bool:
    pack, service, thread = move.pack, move.service, move.thread
    key, on_show = pack.key(service), thread.listed or thread.shown
    which = move.replies.get("compare") or (move.slots[key] if key in move.stated else "")
    rows = []
    for each in filter(None, which.split(ALTERNATIVE)):
        name = read_value(pack, service, key, each, move.context.today) or each
        found = referring.at_place(on_show, each) or search.matches(pack, service, {key: name})[:1]
        if not found:
            move.say("nooffer", key, each)
            return True
        rows += found
    if len(rows) == 1 and thread.shown:
        rows.insert(0, thread.shown[-1] if thread.offer is None else thread.offer)
    if not rows:
        rows = thread.listed if thread.listed and thread.offer is None else thread.shown[-2:]
    if len(rows := list(dict.fromkeys(rows))[:MOST_LISTED]) < 2:
        rows = search.matches(pack, service, move.constraints)[:MOST_LISTED]
    if len(rows) < 2:
        return False
    asked = [*move.requested, *(slot for slot in move.stated if slot != key)]
    differing = [
        slot
        for slot in _spoken_columns(move)
        if len({move.facts(row).get(slot) for row in rows}) > 1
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
            if value := move.facts(row).get(slot):
                move.say(intent, slot, value, row)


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
            namesakes = details.namesakes(pack, service, move.thread.offer)
            rows = namesakes if len(namesakes) > 1 else search.matches(pack, service, others)
        else:
            rows = search.matches(pack, service, others)
        cells = column(pack, service, slot)
        counts = search.spread(pack, service, slot, rows or search.matches(pack, service, {}))
        values = [value for value, _ in counts.most_common()]
        if ranked := sorted((v for v in values if not math.isnan(cells.rank(v))), key=cells.rank):
            values = ranked + [value for value in values if math.isnan(cells.rank(value))][:1]
            if len(values) > _MOST_VALUES:
                ends = [typed.Clause(">=", ranked[0]), typed.Clause("<=", ranked[-1])]
                values = [typed.spell(ends)]
    if len(values) > _MOST_VALUES:
        values = [*values[:_MOST_VALUES], ""]
    move.say("options" if values else "unknown", slot, ALTERNATIVE.join(values))
