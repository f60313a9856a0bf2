"""The desk that chats book at. It runs inside the transaction that stores the turn."""

from dialogue_engine.packs import booking as engine
from evaluation.catalog.models import Pack
from evaluation.conversations.models import Booking, Conversation


class StoredDesk:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack

    def book(self, dialogue: str, booking: engine.Booking) -> bool:
        content, conversation = self._pack.load(), Conversation.objects.only("pk").get(key=dialogue)
        if engine.capacity(content, booking) is not None:
            # Whoever holds this lock has the last seat.
            Pack.objects.select_for_update(no_key=True).get(pk=self._pack.pk)
            held = self._pack.booking_set.filter(service=booking.service, row=booking.row)
            others = held.filter(is_cancelled=False).exclude(
                conversation=conversation, ref=booking.ref
            )
            taken = [engine.Booking(b.ref, b.service, b.row, b.details) for b in others]
            if not engine.has_room(content, booking, taken):
                return False
        fields = {"service": booking.service, "row": booking.row, "details": booking.details}
        self._pack.booking_set.update_or_create(
            defaults=fields, conversation=conversation, ref=booking.ref
        )
        return True

    def cancel(self, dialogue: str, ref: str) -> None:
        Booking.objects.filter(conversation__key=dialogue, ref=ref).update(is_cancelled=True)
