"""Putting a booking, or a change to one, together until it can be read back."""

from msgspec.structs import replace

from dialogue_engine import referring
from dialogue_engine.memory import Step
from dialogue_engine.packs import search
from dialogue_engine.packs.booking import Booking
from dialogue_engine.packs.stock import PLACES
from dialogue_engine.policy import confirming, details, offers
from dialogue_engine.policy.move import Move
from dialogue_engine.values import ALTERNATIVE, is_single, normalise

# With these, the user wants another row.
SECOND_THOUGHTS = ("reqalts", "earlier", "later", "back", "select")


def implied_draft(move: Move) -> Booking | None:
    """Return the booking that the user is changing, though they have not said "change"."""
    pack, memory, service = move.pack, move.memory, move.service
    held, key = memory.held(service), pack.key(service)
    is_new = move.wants("rebook") or (move.wants("book") and key in move.stated)
    if (draft := referring.draft_of(memory, service)) and not is_new:
        return draft
    if not (held and move.stated) or move.wants("book", "rebook"):
        return None
    if referring.is_under_way(pack, memory, service):
        return None
    latest = next((b for b in held if b.ref in memory.named), held[-1])
    if ends := details.ends(pack, service, latest.details):
        # A journey with two new ends, such as the way back, is a second booking.
        moved = [s for s in ends if s in move.stated and not _keeps(move, latest, s)]
        return latest if len(moved) < 2 and latest.row == move.thread.offer else None
    if move.stated <= {*move.columns}:
        return None
    same = [
        booking
        for booking in held
        if (key in move.stated or booking.row == move.thread.offer)
        and all(_keeps(move, booking, slot) for slot in move.stated & {*move.columns})
    ]
    return latest if latest in same else next(reversed(same), None)


def needs_another_row(move: Move, draft: Booking) -> bool:
    searched = move.stated & {*move.columns}
    is_waiting = move.thread.draft is not None and move.thread.offer is None
    is_moved = not all(_keeps(move, draft, slot) for slot in searched)
    return is_moved or is_waiting or move.wants(*SECOND_THOUGHTS)


def edit(move: Move, draft: Booking) -> Booking:
    """Return a booking with the details that the user has just given."""
    new = details.given(move.pack, move.service, move.slots, move.context.today)
    edited = move.stated - {*move.columns}
    # A new time to arrive replaces an old time to leave, and the other way round.
    one_of = {*move.pack.service(move.service).one_of}
    stale = edited | (one_of if one_of & edited else set())
    kept = {slot: value for slot, value in draft.details.items() if slot not in stale}
    return replace(draft, details=kept | {slot: new[slot] for slot in new if slot in edited})


def amend(move: Move, draft: Booking, row: int | None) -> None:
    """Take the next step towards changing a booking, to `row` if that is another."""
    own = {slot: value for slot, value in draft.details.items() if slot not in move.columns}
    facts = details.of_row(move.pack, move.service, row)
    move.draft = replace(draft, row=row, details=facts | own)
    held = move.memory.bookings[draft.ref]
    if (row, move.draft.details) != (held.row, held.details) or move.doubts:
        propose(move, Step("amend", move.draft))
    elif move.wants("change") and not move.stated:
        move.statements += confirming.acts_of("held", held)
        move.ask("request", row=row)
    else:
        move.draft = None
        move.say("keep", value=held.ref)


def advance(move: Move, row: int | None) -> None:
    """Take the next step towards a new booking of `row`, which is None without a table."""
    thread, booking = move.thread, new_booking(move, row)
    held = move.memory.held(move.service)
    same = [b for b in held if b.row == row and booking.details.items() <= b.details.items()]
    if same and not move.wants("rebook") and not thread.is_booking:
        if move.wants("book", "available") or move.stated - {*move.columns}:
            move.statements += confirming.acts_of("held", same[-1])
    elif move.wants("negate") and not move.wants("book") and _is_refusal(move, row):
        move.say("drop")
    elif _is_wanted(move, row):
        propose(move, Step("book", booking))
    elif row != thread.offer or move.stated or not thread.declined:
        invite(move, booking)


def invite(move: Move, booking: Booking) -> None:
    """Ask whether to book: with a read-back if it is the first and nothing is lacking."""
    is_ready = details.is_complete(move.pack, booking) and not (move.doubts or _maybe_missed(move))
    if move.pack.has_kinds(move.service):
        # Whoever is only looking, or asking, has yet to say that they want it.
        is_chosen = move.pack.key(move.service) in move.stated or move.wants("select")
        is_ready = (
            is_ready and is_chosen and not (move.requested or move.wants("describe", "count"))
        )
    if is_ready and not move.memory.held(move.service) and _has_room(move, booking):
        move.question = confirming.read_back([Step("book", booking)])
    else:
        move.ask("invite", row=booking.row)


def new_booking(move: Move, row: int | None) -> Booking:
    pack, service = move.pack, move.service
    stale = _superseded(move) | _of_the_last_booking(move, row)
    slots = {slot: text for slot, text in move.slots.items() if slot not in stale}
    own = details.given(pack, service, slots, move.context.today)
    return Booking("", service, row, details.of_row(pack, service, row) | own)


def propose(move: Move, step: Step) -> None:
    """Ask for what a booking still needs, or else read it back."""
    booking, context = step.booking, move.context
    if refuses_limits(move, booking.details, booking.row):
        return
    lacking = details.missing(move.pack, booking) or _maybe_missed(move)
    if slot := next((s for s in move.doubts if s not in move.columns), ""):
        move.ask(
            "clarify" if move.doubts[slot] else "request", slot, move.doubts[slot], booking.row
        )
    elif lacking:
        _ask_for(move, booking, lacking)
    elif not _has_room(move, booking):
        _tell_of_no_room(move, booking)
    elif context.is_replay:
        move.draft = None
        move.statements += confirming.carry_out(context, move.pack, move.desk, move.memory, [step])
    else:
        is_instead = any(act.intent == "relax" for act in move.statements)
        if move.wants("available") and not is_instead:
            move.say("free", row=booking.row)
        move.question = confirming.read_back([step])


def _maybe_missed(move: Move) -> list[str]:
    """A tracker that writes no meanings often misses a quantity, so the bot asks for it once."""
    pack, service = move.pack, move.service
    party = pack.service(service).party
    is_assumed = pack.slot(service, party).usual and party not in (*move.slots, *move.thread.asked)
    is_goods = pack.slot(service, pack.stock(service)).unit != PLACES
    return [party] if is_assumed and is_goods and move.context.turn.meaning is None else []


def _tell_of_no_room(move: Move, booking: Booking) -> None:
    row, party = booking.row, move.pack.service(move.service).party
    left = None if row is None else move.left(row, booking.ref)
    if row is not None and (move.why_gone(row) or left == 0):
        move.draft = None
        offers.tell_gone(move, row)
    elif left and party and move.pack.of_kind(move.service, "stock"):
        move.say("limit", party, f"<= {left}")
        move.ask("request", party, row=row)
    else:
        move.draft = None
        move.statements += confirming.no_room(booking)


def refuses_limits(move: Move, given: dict[str, str], row: int | None) -> bool:
    broken = list(details.broken_limits(move.pack, move.service, given, move.context.today))
    for slot, allowed in broken:
        move.say("limit", slot, allowed)
    if broken:
        move.ask("request", broken[0][0], row=row)
    return bool(broken)


def _ask_for(move: Move, booking: Booking, lacking: list[str]) -> None:
    last = move.thread.question
    # Of a journey's two ends, the one that was asked for last has been answered.
    slot = next(
        (s for s in lacking if not (last and s == last.slot and s in move.stated)), lacking[0]
    )
    value, about = booking.details.get(slot, ""), move.pack.schema[move.service].slot[slot]
    if ALTERNATIVE in value and all(map(is_single, value.split(ALTERNATIVE))):
        move.ask("clarify", slot, value, booking.row)
        return
    # Asked again, it lists what the answer can be, in case the user's was not among them.
    lists = slot in move.thread.asked and about.is_categorical
    move.ask("request", slot, ALTERNATIVE.join(about.possible_values) if lists else "", booking.row)


def _has_room(move: Move, booking: Booking) -> bool:
    return confirming.has_room(move.context, move.pack, move.desk, move.memory, booking)


def _keeps(move: Move, booking: Booking, slot: str) -> bool:
    """Whether a booking already is as the user now says of a slot."""
    if booking.row is None or slot not in move.constraints:
        return normalise(booking.details.get(slot, "")) == normalise(move.slots[slot])
    if move.pack.slot(move.service, slot).bound or search.order_of({slot: move.slots[slot]}):
        return move.matches(move.constraints)[:1] == [booking.row]
    return not search.missed(move.pack, move.service, {slot: move.constraints[slot]}, booking.row)


def _is_refusal(move: Move, row: int | None) -> bool:
    """ "No, three people" corrects a detail, and refuses nothing."""
    question = move.thread.question
    return bool(question and question.row == row and move.stated <= {move.pack.key(move.service)})


def _is_wanted(move: Move, row: int | None) -> bool:
    """Whether the user has shown that they want a booking, so that it is not merely offered."""
    thread, key = move.thread, move.pack.key(move.service)
    is_known = row == thread.offer or key in move.stated
    if move.context.is_replay and not is_known:
        return False
    if move.wants("book", "rebook", "available"):
        return True
    if referring.is_under_way(move.pack, move.memory, move.service):
        is_unasked = thread.question and thread.question.intent == "offerbook"
        return not (move.context.is_replay and is_unasked) or move.wants("affirm") or _gives(move)
    if move.wants("affirm") and thread.question and thread.question.intent == "invite":
        return is_known
    if row is None:
        return bool(move.stated or move.heard("inform")) or not thread.declined
    return is_known and (_gives(move) or ("ref" in move.requested and not thread.declined))


def _gives(move: Move) -> bool:
    return bool(move.stated - {*move.columns}) or "ref" in move.requested


def _of_the_last_booking(move: Move, row: int | None) -> set[str]:
    """After ten of one plant, the next is not ordered by the ten unless the user says so."""
    party, held = move.pack.service(move.service).party, move.memory.held(move.service)
    if not held or held[-1].row == row or not move.pack.has_kinds(move.service):
        return set()
    for turn in (move.context.turn, *reversed(move.context.history)):
        if any(act.intent in ("book", "amend") for act in turn.acts or ()):
            break
        if any((act.intent, act.slot) == ("inform", party) for act in turn.user_acts or ()):
            return set()
    intent = move.pack.schema[move.service].booking
    return {party} - {*(intent.required_slots if intent else ())}


def _superseded(move: Move) -> set[str]:
    """Of a time to leave and a time to arrive, the one that was given last stands."""
    one_of, context = {*move.pack.service(move.service).one_of}, move.context
    for turn in (context.turn, *reversed(context.history)) if one_of else ():
        acts = [a for a in turn.user_acts or () if a.service == move.service and is_single(a.value)]
        if said := one_of & {act.slot for act in acts} & move.slots.keys():
            return one_of - said
    return set()
