"""The rule policy's search: ask what is missing, narrow the choice, and offer a row."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from dialogue_engine import constraints as typed
from dialogue_engine import lookup, referring
from dialogue_engine.language.words import words
from dialogue_engine.packs import search, stock
from dialogue_engine.packs.columns import Mask, column
from dialogue_engine.packs.matches import Matches
from dialogue_engine.packs.pack import RETIRED
from dialogue_engine.packs.phrases import spaced
from dialogue_engine.packs.search import Constraints
from dialogue_engine.packs.topics import Topic, topic_of
from dialogue_engine.policy import details
from dialogue_engine.policy.move import Move
from dialogue_engine.values import ALTERNATIVE, DONTCARE, normalise

# With this many rows or fewer, offering one is quicker than another question.
_FEW = 3
_MOST_OPTIONS = 5
_MOST_QUESTIONS = 2


def choose_row(move: Move) -> int | None:
    """Return the row that is on offer after this turn, adding the acts that put it there."""
    pack, service, thread, wanted = move.pack, move.service, move.thread, move.constraints
    key, rows = pack.key(service), matching(move, wanted)
    picked = referring.at_place(thread.listed or thread.shown, move.replies.get("select", ""))
    if picked:
        return offer(move, picked[0], {})
    if thread.offer is not None and (ways := move.replies.keys() & {"earlier", "later", "back"}):
        return _neighbour(move, thread.offer, min(ways))
    is_named = key in wanted and (key in move.stated or thread.offer is None)
    if move.wants("reqalts") and thread.offer is not None and not (is_named and rows):
        return _another(move)
    if thread.offer is not None and _still_stands(move, rows):
        if _has_gone(move, thread.offer):
            return offer(move, thread.offer, {})
        _tell_of_new_constraints(move, thread.offer)
        return thread.offer
    if not rows and move.wants("negate") and not move.changed:
        move.say("drop")
        return None
    _tell_of_lapsed_name(move)
    if not rows:
        return no_match(move, wanted)
    if _ask_which(move, rows) if _names_a_row(move) else _ask_required(move, rows):
        return None
    if not (move.stated & {*move.columns} and rows[0] in _just_listed(move)) and _narrow(
        move, rows
    ):
        return None
    return offer(move, rows[0], wanted, choice=how_many(move, rows))


def matching(move: Move, constraints: Constraints) -> Matches:
    """Return the matches, those that the user has just seen first: "the red one" is among them."""
    rows = move.matches(constraints)
    turns = (*move.context.history, move.context.turn)
    # A tracker that knows only plain values can still refuse one, with an act.
    for act in (act for turn in turns for act in turn.user_acts or () if act.intent == "exclude"):
        is_taken_back = normalise(move.slots.get(act.slot, "")) == normalise(act.value)
        if act.service == move.service and act.slot in move.columns and not is_taken_back:
            rows = rows.without(move.matches({act.slot: act.value})) or rows
    seen = [] if search.order_of(constraints) else [r for r in _just_listed(move) if r in rows]
    return rows.preferring(seen) if seen else rows


def offer(move: Move, row: int, constraints: Constraints, choice: int = 1) -> int | None:
    """Offer a row, unless it has gone since the user heard of it."""
    pack, service, facts = move.pack, move.service, move.facts(row)
    if _has_gone(move, row):
        tell_gone(move, row)
        return None
    if order := search.order_of(constraints):
        move.say("order", *order)
    elif choice > 1 and not pack.starts(service) and _is_news(move):
        move.say("inform", "choice", str(choice))
    stated = lookup.stated(move.context.state, pack, service, move.context.today)
    variants = details.variant_slots(pack, service, details.namesakes(pack, service, row))
    slots = [pack.key(service), *pack.service(service).describe, *variants, *constraints, *stated]
    for slot in dict.fromkeys(slots):
        if is_worth_saying(move, row, slot):
            move.say("recommend", slot, facts[slot], row)
    return row


def is_worth_saying(move: Move, row: int, slot: str) -> bool:
    """Whether a row has a fact that its name does not already give, as it does a car's make."""
    facts = move.facts(row)
    if slot not in facts or move.pack.kind(move.service, slot) != "category":
        return slot in facts
    name = facts.get(move.pack.key(move.service), "")
    return topic_of(spaced(slot)) != Topic.BRAND or not name.startswith(facts[slot])


def how_many(move: Move, rows: Sequence[int]) -> int:
    """A jumper in five sizes is one jumper, while a class on two days is two classes."""
    pack, service = move.pack, move.service
    is_each_its_own = pack.service(service).is_one_off or not pack.has_kinds(service)
    if is_each_its_own or pack.of_kind(service, "date", "weekday", "time"):
        return len(rows)
    return search.variety(pack, service, pack.key(service), rows)


def tell_choice(move: Move, constraints: Constraints, count: int) -> None:
    move.say("inform", "choice", str(count))
    for slot, text in constraints.items():
        move.say("inform", slot, text)


def tell_gone(move: Move, row: int) -> None:
    """Say that a row cannot be had, with what tells it from others of its name."""
    pack, service = move.pack, move.service
    variants = details.variant_slots(pack, service, details.namesakes(pack, service, row))
    when = (s for s in pack.service(service).describe if topic_of(spaced(s)) == Topic.WHEN)
    for slot in dict.fromkeys((pack.key(service), *variants, *when)):
        if slot in move.facts(row):
            move.say("gone", slot, move.facts(row)[slot], row)
    move.say("gone", value=move.why_gone(row) or stock.when_none_left(pack, service), row=row)


def no_match(move: Move, wanted: Constraints) -> int | None:
    pack, service = move.pack, move.service
    if (gone := _meant_but_gone(move, wanted)) is not None:
        tell_gone(move, gone)
        _answer_all_the_same(move, gone)
        return _offer_nearest(move, wanted, move.on_offer) if pack.key(service) in wanted else None
    unheard_of = {s: v for s, v in wanted.items() if not move.matches({s: v})}
    # An unknown station is the whole reason; a rare cuisine is told with the rest of the search.
    firm = (*pack.schema[service].required_to_search, pack.key(service))
    for slot, text in ({s: v for s, v in unheard_of.items() if s in firm} or wanted).items():
        move.say("nooffer", slot, text)
    if not wanted:
        move.say("nooffer")
    if pack.key(service) in unheard_of or not wanted:
        return None
    row = _offer_nearest(move, wanted, move.on_offer)
    if row is None:
        slot = next(iter(unheard_of), [*wanted][-1])
        others = {s: v for s, v in wanted.items() if s != slot and s not in unheard_of}
        _ask_with_options(move, slot, move.matches(others))
    return row


def _answer_all_the_same(move: Move, row: int) -> None:
    """What is out of stock still has a price. The acts have no row, as it is not on offer."""
    pack, facts = move.pack, move.facts(row)
    said = {act.slot for act in move.statements}
    unspoken = pack.of_kind(move.service, "stock", "availability", "bookkeeping")
    for slot in () if RETIRED in facts else move.requested:
        if slot in facts and slot not in (*said, *unspoken):
            move.say("inform", slot, facts[slot])


def _meant_but_gone(move: Move, wanted: Constraints) -> int | None:
    """Return the row that the user has singled out, by its name or its day, if it has gone."""
    pack, service = move.pack, move.service
    rows = search.matches(pack, service, wanted, stock.listed(pack, service))
    if pack.key(service) in wanted and typed.is_plain(wanted[pack.key(service)]):
        everything = np.ones_like(move.on_offer)
        return next(iter(rows or search.matches(pack, service, wanted, everything)), None)
    is_timed = any(slot in wanted for slot in pack.of_kind(service, "date", "weekday"))
    return rows[0] if is_timed and len(rows) == 1 else None


def _has_gone(move: Move, row: int) -> bool:
    return not move.on_offer[row] and all(b.row != row for b in move.memory.held(move.service))


def _just_listed(move: Move) -> list[int]:
    return move.thread.listed if move.thread.offer is None else []


def _names_a_row(move: Move) -> bool:
    name = move.constraints.get(move.pack.key(move.service))
    return name is not None and typed.is_plain(name)


def _still_stands(move: Move, rows: Sequence[int]) -> bool:
    """An offer stands while it meets the constraints, or was the nearest to the same ones."""
    pack, service, context = move.pack, move.service, move.context
    then = lookup.stated(move.thread.offer_state, pack, service, context.today)
    now = lookup.stated(context.state, pack, service, context.today)
    key = pack.key(service)
    # Taking up the nearest row by its name changes nothing, but naming it anew can.
    if then.get(key) is None and now.get(key) == move.facts(move.thread.offer).get(key):
        now.pop(key, None)
    if then == now and not (rows and move.stated & {*move.columns}):
        return not move.heard("exclude") or move.thread.offer in rows
    # A new bound or order changes which row is best, even if the old one is within it.
    is_ranked = any(
        pack.slot(service, slot).bound or search.order_of({slot: text})
        for slot, text in move.constraints.items()
        if then.get(slot) != text
    )
    return move.thread.offer in (rows[:1] if is_ranked else rows)


def _tell_of_new_constraints(move: Move, row: int) -> None:
    """A question such as "does it have parking?" can arrive as a constraint, so it is answered."""
    for slot in sorted(move.stated - {move.pack.key(move.service)}):
        if slot in move.facts(row) and move.slots[slot] != DONTCARE:
            move.say("inform", slot, move.facts(row)[slot], row)


def _tell_of_lapsed_name(move: Move) -> None:
    key, row = move.pack.key(move.service), move.thread.offer
    name = move.facts(row).get(key)
    if row is not None and name and key in move.slots and key not in move.constraints:
        is_named = normalise(move.slots[key]) == normalise(name)
        if is_named and search.missed(move.pack, move.service, move.constraints, row):
            move.say("unfit", key, name)


def _ask_required(move: Move, rows: Sequence[int]) -> bool:
    one_of = move.pack.service(move.service).one_of
    for slot in move.pack.schema[move.service].required_to_search:
        if slot not in move.slots:
            _ask_with_options(move, slot, rows)
            return True
    settled = move.slots.keys() | move.thread.asked
    is_ordered = search.order_of(move.constraints)
    if one_of and settled.isdisjoint(one_of) and len(rows) > 1 and not is_ordered:
        move.ask("request", one_of[0])
        return True
    return False


def _ask_which(move: Move, rows: Sequence[int]) -> bool:
    """Rows can share a name, and differ in size, colour or day."""
    key = move.pack.key(move.service)
    slots = [key, *details.variant_slots(move.pack, move.service, rows)]
    for slot in slots if len(rows) > 1 and not search.order_of(move.constraints) else ():
        is_open = slot == key or (slot not in move.slots and slot not in move.thread.asked)
        count = search.variety(move.pack, move.service, slot, rows) if is_open else 0
        if 1 < count <= (_MOST_OPTIONS if slot == key else count):
            if slot == key and (key not in move.stated or ALTERNATIVE in move.constraints[key]):
                continue
            _ask_with_options(move, slot, rows)
            return True
    return False


def _narrow(move: Move, rows: Sequence[int]) -> bool:
    """Ask the question that tells the most, unless it was answered or waved off before."""
    pack, service, thread, wanted = move.pack, move.service, move.thread, move.constraints
    narrow = pack.service(service).narrow
    if len(rows) <= _FEW or (move.requested and wanted) or thread.offer is not None:
        return False
    if _names_a_row(move) or search.order_of(wanted) or move.wants("reqalts"):
        return False
    if len(thread.asked & {*narrow}) >= _MOST_QUESTIONS or move.wants("select"):
        return False
    gains = {
        slot: search.information(search.spread(pack, service, slot, rows))
        for slot in narrow
        if slot not in move.slots and slot not in thread.asked
    }
    if not any(gains.values()):
        return False
    if _is_news(move):
        tell_choice(move, wanted, how_many(move, rows))
    _ask_with_options(move, max(gains, key=gains.__getitem__), rows)
    return True


def _ask_with_options(move: Move, slot: str, rows: Sequence[int]) -> None:
    counts = Counter[str]()
    if slot in move.columns:
        counts = search.spread(move.pack, move.service, slot, rows)
    # Words that are part of some values, as "London" is of two stations, narrow them down.
    if said := set(words(move.slots.get(slot, ""))):
        counts = Counter({v: n for v, n in counts.items() if said <= set(words(v))}) or counts
    options = [value for value, _ in counts.most_common(_MOST_OPTIONS)]
    if move.pack.has_kinds(move.service) and options:
        options.sort(key=column(move.pack, move.service, slot).rank)
    if len(counts) > _MOST_OPTIONS:
        # Days need no examples. An empty last option stands for "and others".
        is_day = move.pack.kind(move.service, slot) == "weekday"
        options = [] if is_day else [*options[:_FEW], ""]
    move.ask("request", slot, ALTERNATIVE.join(options))


def _is_news(move: Move) -> bool:
    """Whether the number of matches may have changed since the user last heard it."""
    is_first = not move.thread.asked and not move.thread.listed
    return is_first or any(move.slots.get(slot) != DONTCARE for slot in move.changed)


def _another(move: Move) -> int | None:
    wanted = move.constraints
    rows = matching(move, wanted)
    if not rows and move.changed:
        return no_match(move, wanted)
    # The next in an order is no longer "the cheapest", and must not be called so.
    slot, _ = search.order_of(wanted) or ("", "")
    if (unseen := next((row for row in rows if row not in move.thread.shown), None)) is not None:
        return offer(move, unseen, {s: text for s, text in wanted.items() if s != slot})
    move.say("nomore")
    others = move.on_offer & ~rows.mask
    others[move.thread.shown] = False
    nearest = _offer_nearest(move, wanted, others) if wanted else None
    return move.thread.offer if nearest is None else nearest


def _neighbour(move: Move, row: int, way: str) -> int | None:
    """Offer the row before this one, or the next in time even if that is outside the bounds."""
    pack, service, shown = move.pack, move.service, move.thread.shown
    if way == "back":
        place = shown.index(row)
        return offer(move, shown[place - 1], {}) if place else _another(move)
    start = next(iter(pack.starts(service)), None)
    if start is None:
        return _another(move)
    untimed = {
        slot: text
        for slot, text in move.constraints.items()
        if pack.kind(service, slot) != "time" and not search.order_of({slot: text})
    }
    in_order = move.matches(untimed | {start: "00:00"})
    place = in_order.index(row) + (1 if way == "later" else -1) if row in in_order else 0
    if 0 <= place < len(in_order):
        return offer(move, in_order[place], untimed)
    move.say("nomore")
    return row


def _offer_nearest(move: Move, wanted: Constraints, among: Mask) -> int | None:
    row = search.nearest(move.pack, move.service, wanted, among)
    if row is None:
        return None
    for slot in search.missed(move.pack, move.service, wanted, row):
        move.say("relax", slot)
    return offer(move, row, {s: v for s, v in wanted.items() if not search.order_of({s: v})})
