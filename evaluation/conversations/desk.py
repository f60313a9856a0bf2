"""The desk that chats book at. A booking is checked at once, and stored along with its turn."""

from collections import Counter, defaultdict

from django.db.models import QuerySet
from django.utils import timezone

from dialogue_engine.packs import booking as engine
from evaluation.catalog.models import Pack
from evaluation.conversations.models import Booking, Conversation

# By reference: a booking to make or change, or None for one to cancel.
_Orders = dict[str, engine.Booking | None]


class TakenError(Exception):
    """Someone else has taken the room since it was checked."""


class StoredDesk:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._pending: dict[str, _Orders] = defaultdict(dict)

    def has_room(self, dialogue: str, booking: engine.Booking) -> bool:
        return self._has_room(dialogue, booking, self._pending[dialogue])

    def book(self, dialogue: str, booking: engine.Booking) -> bool:
        """Make a booking, or change or revive the one with its reference."""
        if has_room := self.has_room(dialogue, booking):
            self._pending[dialogue][booking.ref] = booking
        return has_room

    def cancel(self, dialogue: str, ref: str) -> None:
        self._pending[dialogue][ref] = None

    def taken(self, dialogue: str, service: str) -> dict[int, int]:
        content, units = self._pack.load(), Counter[int]()
        for each in self._standing(service).exclude(conversation__key=dialogue):
            if each.row is not None:
                units[each.row] += engine.units_of(content, _as_engines(each))
        return units

    def store(self, conversation: Conversation) -> None:
        """Call this in the transaction that stores the turn."""
        held, dialogue = conversation.booking_set, str(conversation.key)
        orders = self._pending.pop(dialogue, {})
        if any(orders.values()):  # Whoever holds this lock has the last seat.
            locked = Pack.objects.select_for_update(no_key=True).get(pk=self._pack.pk)
            self._pack.digest = locked.digest  # A new version may have less in stock.
        for ref, each in orders.items():
            if each is None:
                held.filter(ref=ref).update(is_cancelled=True)
            elif self._has_room(dialogue, each, orders):
                what = {"service": each.service, "row": each.row, "details": each.details}
                fields = {**what, "pack": self._pack, "is_cancelled": False}
                held.update_or_create(defaults=fields, ref=ref)
            else:
                raise TakenError

    def _has_room(self, dialogue: str, booking: engine.Booking, orders: _Orders) -> bool:
        """The turn's other orders count as carried out."""
        content = self._pack.load()
        if engine.capacity(content, booking) is None:
            return True
        stored = self._standing(booking.service).filter(row=booking.row)
        stored = stored.exclude(conversation__key=dialogue, ref__in=[booking.ref, *orders])
        taken = list(map(_as_engines, stored))
        taken += [
            b
            for b in orders.values()
            if b and b.ref != booking.ref and (b.service, b.row) == (booking.service, booking.row)
        ]
        return engine.has_room(content, booking, taken)

    def _standing(self, service: str) -> QuerySet[Booking]:
        return Booking.objects.filter(pack=self._pack, service=service, is_cancelled=False)


def _as_engines(stored: Booking) -> engine.Booking:
    made = timezone.localdate(stored.updated)
    return engine.Booking(stored.ref, stored.service, stored.row, stored.details, made)
