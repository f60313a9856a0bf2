"""The rule policy's bookings: only what the user asked for or confirmed, with every slot."""

from msgspec.structs import replace

from dialogue_engine.acts import Act
from dialogue_engine.packs.booking import Booking, Desk, reference
from dialogue_engine.policy.move import Move
from dialogue_engine.values import ALTERNATIVE, DONTCARE, first, normalise


def cancel(move: Move, desk: Desk) -> None:
    thread = move.thread
    is_midway = thread.question is not None and thread.question.intent == "request"
    if not thread.bookings:
        is_open = is_midway or (thread.offer is not None and not thread.declined)
        move.say("drop" if is_open else "nocancel")
        return
    desk.cancel(move.context.dialogue, thread.bookings[-1].ref)
    move.say("cancel", value=thread.bookings[-1].ref)


def advance(move: Move, row: int | None, desk: Desk) -> None:
    """Take the next step towards booking `row`, which is None for a service without a table."""
    thread, details = move.thread, _details(move, row)
    held = thread.bookings[-1] if thread.bookings else None
    if held and held.row == row and not _is_new_trip(move, held, details):
        differs = any(normalise(held.details.get(s, "")) != normalise(details[s]) for s in details)
        if differs and move.changed:
            _book(move, replace(held, details=_with_one_time(move, held, details)), "amend", desk)
        return
    moves = held is not None and not thread.keeps_booking and not _is_new_trip(move, held, details)
    refuses = "negate" in move.replies and "book" not in move.replies and _is_about(move, row)
    if refuses and move.changed <= {move.pack.key(move.service)}:
        move.say("drop")
        return
    if not _agreed(move, row, needs_yes=moves or (held is not None and row is None)):
        is_new = row != thread.offer or move.changed or (row is None and not move.requested)
        if is_new or not thread.declined:
            _propose(move, row, details, "offermove" if moves else "offerbook")
        return
    complete(move, row, desk, held if moves else None)


def complete(move: Move, row: int | None, desk: Desk, moved: Booking | None = None) -> None:
    """Book a row that is agreed on, or ask for what the booking still lacks."""
    details = _details(move, row)
    # A policy may choose to book what is booked already. That changes it, and adds nothing.
    same = (b for b in move.thread.bookings if b.row == row and not _is_new_trip(move, b, details))
    held = moved or next(same, None)
    if slot := _missing(move, details):
        # Asked again, it lists what the answer can be, in case the user's was not among them.
        about = move.pack.schema[move.service].slot[slot]
        lists = slot in move.thread.asked and about.is_categorical
        move.ask("request", slot, ALTERNATIVE.join(about.possible_values * lists), row)
    elif held:
        _book(
            move, replace(held, row=row, details=details | _assigned(move, held.ref)), "amend", desk
        )
    else:
        ref = reference(move.context.dialogue, len(move.context.history), move.service)
        _book(move, Booking(ref, move.service, row, details | _assigned(move, ref)), "book", desk)


def _is_about(move: Move, row: int | None) -> bool:
    question = move.thread.question
    return question is not None and question.row == row


def _agreed(move: Move, row: int | None, needs_yes: bool) -> bool:
    """Whether the user has asked for, or said yes to, a booking of this very row."""
    question, key = move.thread.question, move.pack.key(move.service)
    is_under_way = question is not None and (question.intent, question.row) == ("request", row)
    if "negate" in move.replies and "book" not in move.replies:
        # "No, three people" corrects a detail; it is no reason to book at once.
        return is_under_way
    if is_under_way or (_is_about(move, row) and move.replies & {"affirm", "book"}):
        return True
    if needs_yes:
        return False
    gave_details = bool(move.changed - set(move.pack.columns.get(move.service, ())))
    implied = row is None or gave_details or "ref" in move.requested
    # Once the user has declined or cancelled, nothing short of "book it" will do.
    has_declined = move.thread.declined and row == move.thread.offer
    asked = "book" in move.replies or (implied and not has_declined)
    return asked and (row == move.thread.offer or (key in move.changed and _is_named(move, row)))


def _is_named(move: Move, row: int | None) -> bool:
    key = move.pack.key(move.service)
    return normalise(move.slots.get(key, "")) == normalise(move.facts(row).get(key, "?"))


def _details(move: Move, row: int | None) -> dict[str, str]:
    """Return what is known of the booking: from the row where it has a say, else the state."""
    pack, service, facts = move.pack, move.service, move.facts(row)
    intent = pack.schema[service].booking
    assert intent is not None
    wanted = [pack.key(service), *intent.required_slots, *intent.optional_slots]
    given = {s: pack.snap(service, s, first(move.slots[s])) for s in wanted if s in move.slots}
    details = {slot: facts.get(slot) or given.get(slot) or "" for slot in wanted}
    return {
        slot: value
        for slot, value in details.items()
        if normalise(value) not in ("", DONTCARE)
        and not (pack.slot(service, slot).kind == "number" and not normalise(value).strip("0"))
    }


def _missing(move: Move, details: dict[str, str]) -> str | None:
    intent, one_of = move.pack.schema[move.service].booking, move.pack.service(move.service).one_of
    assert intent is not None
    missing = [slot for slot in intent.required_slots if slot not in details]
    ends = _ends(move, details)
    if len(ends) > len({normalise(details[slot]) for slot in ends}):
        # A journey to where it starts is a misunderstanding, at one end or the other.
        missing.append(ends[move.thread.question == Act(move.service, "request", ends[0])])
    if one_of and details.keys().isdisjoint(one_of):
        missing.append(one_of[0])
    return missing[0] if missing else None


def _ends(move: Move, details: dict[str, str]) -> list[str]:
    return [s for s in details if move.pack.slot(move.service, s).kind in ("place", "stop")]


def _is_new_trip(move: Move, held: Booking, details: dict[str, str]) -> bool:
    """A journey with two new ends, such as the way back, is a second booking and not a change."""
    moved = [
        s
        for s in _ends(move, details)
        if normalise(details[s]) != normalise(held.details.get(s, ""))
    ]
    return len(moved) > 1


def _with_one_time(move: Move, held: Booking, details: dict[str, str]) -> dict[str, str]:
    """A new time to arrive replaces an old time to leave, and the other way round."""
    one_of = set(move.pack.service(move.service).one_of)
    stale = one_of - move.changed if held.row is None and one_of & move.changed else set()
    return {slot: value for slot, value in (held.details | details).items() if slot not in stale}


def _propose(move: Move, row: int | None, details: dict[str, str], intent: str) -> None:
    for slot, value in details.items():
        if slot not in move.facts(row):
            move.say("confirm", slot, value)
    move.ask(intent, row=row)


def _assigned(move: Move, ref: str) -> dict[str, str]:
    slots = move.pack.service(move.service).slots
    draw = sum(ref.encode())
    return {s: about.assign[draw % len(about.assign)] for s, about in slots.items() if about.assign}


def _book(move: Move, booking: Booking, intent: str, desk: Desk) -> None:
    if desk.book(move.context.dialogue, booking):
        move.say(intent, "ref", booking.ref, booking.row)
    else:
        intent = "nobook"
    for slot, value in booking.details.items():
        move.say(intent, slot, value, booking.row)
