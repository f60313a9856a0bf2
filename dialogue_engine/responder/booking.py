"""The sentences about bookings: invitations, read-backs, and what was done."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from dialogue_engine.acts import Act
from dialogue_engine.memory import bookings_in, recall
from dialogue_engine.packs.booking import Booking
from dialogue_engine.packs.phrases import Phrases
from dialogue_engine.responder.reply import Reply, Writer


@dataclass(frozen=True)
class BookingSentences:
    reply: Reply

    def writers(self) -> dict[str, Writer]:
        return {
            "invite": self._invite,
            "held": self._held,
            "offerbook": self._read_back,
            "offermove": self._read_back,
            "offercancel": self._offer_to_cancel,
            "book": self._booked,
            "amend": self._booked,
            "nobook": self._no_room,
            "gone": self._gone,
            "free": self._free,
            "cancel": self._cancelled,
        }

    def _invite(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        row = acts[0].row
        follows_on = all(
            a.service == phrases.service and a.intent != "resume" for a in self.reply.acts
        )
        name = "it" if follows_on else self.reply.name(phrases, row)
        yield self.reply.say("invite", acts[0], what=phrases.a_thing({}) if row is None else name)

    def _held(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        if bookings := self._listed("held", acts):
            yield self.reply.say("held", acts[0], bookings=bookings)

    def _offer_to_cancel(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        if bookings := self._listed("offercancel", acts):
            yield self.reply.say("offercancel", acts[0], bookings=bookings)

    def _read_back(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        kind = intent = acts[0].intent
        if intent == "offerbook" and recall(self.reply.context.history).held(phrases.service):
            kind = "offerbook also"
        for act, booking in zip(self._of(intent), self._bookings(intent), strict=True):
            if any(act is each for each in acts):
                yield self.reply.say(kind, act, **self._stated(booking))

    def _booked(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for intent, booking in bookings_in(acts):
            yield self.reply.say(intent, acts[0], **self._stated(booking))
        assigned = [act for act in acts if self.reply.pack.slot(act.service, act.slot).assign]
        yield from self.reply.facts(phrases, assigned)

    def _no_room(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        booking = Booking(
            "", phrases.service, acts[0].row, {a.slot: a.value for a in acts if a.slot}
        )
        is_stock = self.reply.pack.has_kinds(phrases.service)
        yield self.reply.say(
            "nobook stock" if is_stock else "nobook", acts[0], **self._stated(booking)
        )

    def _gone(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for _, own in groupby(acts, lambda act: act.row):
            yield self._gone_row(phrases, list(own))

    def _gone_row(self, phrases: Phrases, acts: list[Act]) -> str:
        facts = {act.slot: act.value for act in acts}
        why, name = (
            facts.pop("", "not available"),
            facts.pop(self.reply.pack.key(phrases.service), ""),
        )
        what = phrases.name(name) + phrases.of_named(facts) if name else "it"
        return self.reply.say("gone", acts[0], what=what, why=why)

    def _free(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        is_stock = self.reply.pack.has_kinds(phrases.service)
        yield self.reply.say("free stock" if is_stock else "free", acts[0])

    def _cancelled(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for act in acts:
            yield self.reply.say("cancel", act, ref=phrases.value("ref", act.value))

    def _bookings(self, intent: str, service: str = "") -> list[Booking]:
        found = (b for own, b in bookings_in(self.reply.acts) if own == intent)
        return [booking for booking in found if service in ("", booking.service)]

    def _stated(self, booking: Booking) -> dict[str, str]:
        """Return a booking's parts in words. Its row always goes by its name, never by "it"."""
        phrases = Phrases(self.reply.pack, booking.service, self.reply.placeholders)
        key, slots = (
            self.reply.pack.key(booking.service),
            self.reply.pack.service(booking.service).slots,
        )
        row = {} if booking.row is None else self.reply.pack.tables[booking.service][booking.row]
        name = booking.details.get(key) or row.get(key)
        self.reply.named.add(booking.service)
        own = {
            slot: value
            for slot, value in booking.details.items()
            if slot != key and not (slot in slots and slots[slot].assign)
        }
        what, ref = (
            phrases.name(name) if name else phrases.a_thing({}),
            phrases.value("ref", booking.ref),
        )
        if not self.reply.pack.has_kinds(booking.service):
            return {"what": what, "details": phrases.modifiers(own), "ref": ref}
        party = self.reply.pack.service(booking.service).party
        count = own.get(party, "1")
        if party in own and (times := phrases.fill(slots[party].before, party, count)):
            what = f"{times} {phrases.value(key, name or phrases.noun)}"
            del own[party]
        told = phrases.of_named(own)
        is_priced = any(self.reply.pack.kind(booking.service, slot) == "money" for slot in own)
        is_each = is_priced and count != "1" and told[-1:].isdigit()
        return {"what": what, "details": f"{told} each" if is_each else told, "ref": ref}

    def _listed(self, intent: str, acts: list[Act]) -> str:
        """All of a turn's bookings are named in one sentence, where the first of them stands."""
        if acts[0] is not next(act for act in self.reply.acts if act.intent == intent):
            return ""
        each = ["{what}{details} ({ref})".format(**self._stated(b)) for b in self._bookings(intent)]
        return "; and ".join(filter(None, ["; ".join(each[:-1]), each[-1]]))

    def _of(self, intent: str) -> list[Act]:
        return [act for act in self.reply.acts if act.intent == intent]
