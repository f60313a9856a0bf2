"""The desk that chats book at. A booking is checked at once, and stored along with its turn."""

from collections import defaultdict

from django.utils import timezone

from dialogue_engine.packs import booking as engine
from evaluation.catalog.models import Pack
from evaluation.conversations.models import Booking, Conversation


class TakenError(Exception):
    """Someone else has taken the room since it was checked."""


class StoredDesk:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        # By dialogue: the bookings to make, and the references to cancel.
        self._pending: dict[str, list[engine.Booking | str]] = defaultdict(list)

    def book(self, dialogue: str, booking: engine.Booking) -> bool:
        if has_room := self._has_room(dialogue, booking):
            self._pending[dialogue].append(booking)
        return has_room

    def cancel(self, dialogue: str, ref: str) -> None:
        self._pending[dialogue].append(ref)

    def store(self, conversation: Conversation) -> None:
        """Call this in the transaction that stores the turn."""
        held = conversation.booking_set
        for each in self._pending.pop(str(conversation.key), ()):
            if isinstance(each, str):
                held.filter(ref=each).update(is_cancelled=True)
                continue
            # Whoever holds this lock has the last seat.
            Pack.objects.select_for_update(no_key=True).get(pk=self._pack.pk)
            if not self._has_room(str(conversation.key), each):
                raise TakenError
            fields = {"service": each.service, "row": each.row, "details": each.details}
            held.update_or_create(defaults=fields | {"pack": self._pack}, ref=each.ref)

    def _has_room(self, dialogue: str, booking: engine.Booking) -> bool:
        content = self._pack.load()
        if engine.capacity(content, booking) is None:
            return True
        others = Booking.objects.filter(
            pack=self._pack, service=booking.service, row=booking.row, is_cancelled=False
        ).exclude(conversation__key=dialogue, ref=booking.ref)
        taken = [
            engine.Booking(b.ref, b.service, b.row, b.details, timezone.localdate(b.updated))
            for b in others
        ]
        return engine.has_room(content, booking, taken)
