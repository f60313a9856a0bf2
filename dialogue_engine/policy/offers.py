"""The rule policy's search: ask what is missing, narrow the choice, and offer a row."""

from collections import Counter

from dialogue_engine import lookup
from dialogue_engine.packs import search
from dialogue_engine.packs.search import Wishes
from dialogue_engine.policy.move import Move
from dialogue_engine.values import ALTERNATIVE, DONTCARE, words

# With this many rows or fewer, offering one is quicker than another question.
_FEW = 3
_MOST_OPTIONS = 5


def choose_row(move: Move) -> int | None:
    """Return the row that is on the table after this turn, adding the acts that put it there."""
    pack, service, thread = move.pack, move.service, move.thread
    wishes = lookup.wishes(move.context, pack, service)
    rows = move.preferred(search.matches(pack, service, wishes))
    key = pack.key(service)
    is_named = key in wishes and (key in move.changed or thread.offer is None)
    if thread.offer is not None and (wanted := move.replies & {"earlier", "later", "back"}):
        return _neighbour(move, thread.offer, wishes, min(wanted))
    if "reqalts" in move.replies and thread.offer is not None and not (is_named and rows):
        return _another(move, wishes)
    if thread.offer is not None and _still_stands(move, wishes, rows):
        _tell_of_new_wishes(move, thread.offer)
        return thread.offer
    if not rows and "negate" in move.replies and not move.changed:
        move.say("drop")
        return None
    if not rows:
        return _no_match(move, wishes)
    if key not in wishes and (_ask_required(move, rows) or _narrow(move, wishes, rows)):
        return None
    return offer(move, rows[0], wishes, choice=len(rows))


def _still_stands(move: Move, wishes: Wishes, rows: list[int]) -> bool:
    """An offer stands while it meets the wishes, or was made as the nearest to the same ones."""
    then = lookup.stated_wishes(move.thread.offer_state, move.pack, move.service)
    if then == lookup.stated_wishes(move.context.state, move.pack, move.service):
        return move.thread.offer in move.preferred([*rows, move.thread.offer or 0])
    # A new bound changes which row is best, even if the old one is within it.
    moved = any(move.pack.slot(move.service, s).bound and then.get(s) != wishes[s] for s in wishes)
    return move.thread.offer in (rows[:1] if moved else rows)


def _tell_of_new_wishes(move: Move, row: int) -> None:
    """A question such as "does it have parking?" can arrive as a wish, and needs an answer."""
    for slot in sorted(move.changed - {move.pack.key(move.service)}):
        if slot in move.facts(row):
            move.say("inform", slot, move.facts(row)[slot], row)


def _ask_required(move: Move, rows: list[int]) -> bool:
    one_of = move.pack.service(move.service).one_of
    for slot in move.pack.schema[move.service].required_to_search:
        if slot not in move.slots:
            _ask_with_options(move, slot, rows)
            return True
    settled = move.slots.keys() | move.thread.asked
    if one_of and settled.isdisjoint(one_of) and len(rows) > 1:
        move.ask("request", one_of[0])
        return True
    return False


def _narrow(move: Move, wishes: Wishes, rows: list[int]) -> bool:
    """Ask the question that tells the most, unless it was answered or waved off before."""
    pack, service = move.pack, move.service
    if len(rows) <= _FEW or (move.requested and wishes) or move.thread.offer is not None:
        return False
    gains = {
        slot: search.information(search.spread(pack, service, slot, rows))
        for slot in pack.service(service).narrow
        if slot not in move.slots and slot not in move.thread.asked
    }
    if not any(gains.values()):
        return False
    if _is_news(move):
        tell_choice(move, wishes, len(rows))
    _ask_with_options(move, max(gains, key=gains.__getitem__), rows)
    return True


def _ask_with_options(move: Move, slot: str, rows: list[int]) -> None:
    counts = search.spread(move.pack, move.service, slot, rows)
    # A wish that is part of some values, as "London" is of two stations, narrows them down.
    said = set(words(move.slots.get(slot, "")))
    counts = Counter({v: n for v, n in counts.items() if said <= set(words(v))}) or counts
    options = [value for value, _ in counts.most_common(_MOST_OPTIONS)]
    if len(counts) > _MOST_OPTIONS:
        # Days and the like need no examples. An empty last option stands for "and others".
        is_closed = move.pack.schema[move.service].slot[slot].is_categorical
        options = [] if is_closed else [*options[:_FEW], ""]
    move.ask("request", slot, ALTERNATIVE.join(options))


def _is_news(move: Move) -> bool:
    """Whether the number of matches may have changed since the user last heard it."""
    return not move.thread.asked or any(move.slots.get(slot) != DONTCARE for slot in move.changed)


def tell_choice(move: Move, wishes: Wishes, count: int) -> None:
    move.say("inform", "choice", str(count))
    for slot, value in wishes.items():
        move.say("inform", slot, value)


def offer(move: Move, row: int, wishes: Wishes, choice: int = 1) -> int:
    pack, service, facts = move.pack, move.service, move.facts(row)
    key = pack.key(service)
    is_ranked = any(pack.slot(service, slot).bound for slot in pack.columns[service])
    if choice > 1 and not is_ranked and _is_news(move):
        move.say("inform", "choice", str(choice))
    stated = lookup.stated_wishes(move.context.state, pack, service)
    for slot in dict.fromkeys([key, *pack.service(service).describe, *wishes, *stated]):
        if slot in facts:
            move.say("recommend", slot, facts[slot], row)
    return row


def _another(move: Move, wishes: Wishes) -> int | None:
    wishes = {slot: wish for slot, wish in wishes.items() if slot != move.pack.key(move.service)}
    rows = move.preferred(search.matches(move.pack, move.service, wishes))
    if not rows and move.changed:
        return _no_match(move, wishes)
    unseen = [row for row in rows if row not in move.thread.shown]
    if unseen:
        return offer(move, unseen[0], wishes)
    move.say("nomore")
    exact = {*rows, *move.thread.shown}
    return _offer_nearest(move, wishes, exact) if wishes else move.thread.offer


def _neighbour(move: Move, row: int, wishes: Wishes, way: str) -> int | None:
    """Offer the row before this one, or the next in time even if that is outside the bounds."""
    pack, service, shown = move.pack, move.service, move.thread.shown
    if way == "back":
        place = shown.index(row)
        return offer(move, shown[place - 1], {}) if place else _another(move, wishes)
    start = next((s for s in move.facts(row) if pack.slot(service, s).bound == "lower"), None)
    if start is None:
        return _another(move, wishes)
    unbounded = {slot: wish for slot, wish in wishes.items() if not pack.slot(service, slot).bound}
    in_order = search.matches(pack, service, unbounded | {start: "00:00"})
    place = in_order.index(row) + (1 if way == "later" else -1) if row in in_order else 0
    if 0 <= place < len(in_order):
        return offer(move, in_order[place], unbounded)
    move.say("nomore")
    return row


def _no_match(move: Move, wishes: Wishes) -> int | None:
    pack, service = move.pack, move.service
    unheard_of = {s: v for s, v in wishes.items() if not search.matches(pack, service, {s: v})}
    # An unknown station is the whole reason; a rare cuisine is told with the rest of the wish.
    for slot, value in (unheard_of if _is_firm(move, unheard_of) else wishes).items():
        move.say("nooffer", slot, value)
    if pack.key(service) in wishes:
        return None
    row = _offer_nearest(move, wishes, set())
    if row is None and wishes:
        slot = next(iter(unheard_of), [*wishes][-1])
        others = {s: v for s, v in wishes.items() if s != slot and s not in unheard_of}
        _ask_with_options(move, slot, search.matches(pack, service, others))
    return row


def _is_firm(move: Move, wishes: Wishes) -> bool:
    return not wishes.keys().isdisjoint(move.pack.schema[move.service].required_to_search)


def _offer_nearest(move: Move, wishes: Wishes, excluded: set[int]) -> int | None:
    rows = search.nearest(move.pack, move.service, wishes, excluded)
    if not rows:
        return move.thread.offer if excluded else None
    for slot in search.missed(move.pack, move.service, wishes, rows[0]):
        move.say("relax", slot)
    return offer(move, rows[0], wishes)
