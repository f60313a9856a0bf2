"""A business's side of its bookings: what each is for, cancelling one, and listing them all."""

from collections.abc import Iterable, Iterator

from django.db import transaction
from django.utils import timezone

from dialogue_engine import dialogue
from dialogue_engine.acts import Act
from dialogue_engine.packs.pack import RETIRED, Row
from dialogue_engine.packs.phrases import Phrases
from evaluation.conversations.events import announce
from evaluation.conversations.models import Booking, Conversation, Turn


def row_of(booking: Booking) -> Row:
    """Return the booked row as it was then, with the owner's own columns."""
    if booking.row is None:
        return {}
    row = booking.pack.load(booking.updated).tables[booking.service][booking.row]
    return {slot: cell for slot, cell in row.items() if slot != RETIRED}


def name_of(booking: Booking) -> str:
    pack = booking.pack.load(booking.updated)
    phrases, key = Phrases(pack, booking.service), pack.key(booking.service)
    return phrases.value(key, row_of(booking).get(key, "")) or phrases.noun


def in_words(booking: Booking, values: dict[str, str]) -> str:
    phrases = Phrases(booking.pack.load(booking.updated), booking.service)
    return ", ".join(f"{phrases.label(s)}: {phrases.value(s, v)}" for s, v in values.items())


def cancel(booking: Booking) -> bool:
    """Cancel a booking, and tell its chat, which would otherwise go on holding it."""
    with transaction.atomic():
        chat = Conversation.objects.select_for_update(no_key=True).get(pk=booking.conversation_id)
        if not Booking.objects.filter(pk=booking.pk, is_cancelled=False).update(is_cancelled=True):
            return False
        notice = dialogue.Turn(
            "",
            state=dialogue.last_state(chat.turns.done().records()),
            acts=(Act(booking.service, "cancel", value=booking.ref, row=booking.row),),
            response=f"The business has cancelled your booking {booking.ref}.",
        )
        turn = chat.turns.create(
            index=chat.turns.count(), status=Turn.Status.DONE, record=notice, queued=timezone.now()
        )
    announce(turn, Turn.Status.DONE)
    return True


def table_of(bookings: Iterable[Booking]) -> Iterator[list[str]]:
    """Yield the headings, and then each booking with a column for each detail and each cell."""
    found = [(booking, row_of(booking) | booking.details) for booking in bookings]
    slots = list(dict.fromkeys(slot for _, values in found for slot in values))
    yield ["reference", "booking", "made", "pack", "service", *slots]
    for each, values in found:
        status = "cancelled" if each.is_cancelled else "stands"
        about = [each.ref, status, each.created.isoformat(" ", "minutes"), each.pack.name]
        yield [*about, each.service, *(values.get(slot, "") for slot in slots)]
