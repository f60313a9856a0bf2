"""A responder of templates. Every fact in a response comes from the turn's acts."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from dialogue_engine.acts import GENERAL, GENERAL_INTENTS, READ_BACKS, SERVICE_INTENTS, Act
from dialogue_engine.constraints import is_plain
from dialogue_engine.context import Context
from dialogue_engine.language.words import NUMBER_WORDS
from dialogue_engine.memory import bookings_in, recall
from dialogue_engine.packs.booking import Booking
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases, capitalised, listing
from dialogue_engine.responder.sentences import SENTENCES
from dialogue_engine.values import ALTERNATIVE, normalise

_TIME_ORDERS = {"lowest": "earliest", "highest": "latest"}


class TemplateResponder:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack

    def __call__(self, contexts: Sequence[Context]) -> list[Context]:
        return [
            context.having(
                response=_Writer(context, self._pack, placeholders=False).response(),
                delexicalised=_Writer(context, self._pack, placeholders=True).response(),
                active=_spoken_of(context.turn.acts or ()),
            )
            for context in contexts
        ]


def _spoken_of(acts: Sequence[Act]) -> tuple[str, ...]:
    services = (act.service for act in acts if act.service != GENERAL and act.intent != "defer")
    return tuple(dict.fromkeys(services))


class _Writer:
    def __init__(self, context: Context, pack: Pack, placeholders: bool) -> None:
        self._context, self._pack, self._placeholders = context, pack, placeholders
        self._acts = context.turn.acts or ()
        self._earlier = [act for turn in context.history for act in turn.acts or ()]
        # Services whose row has been named in this response, and is "it" from then on.
        self._named: set[str] = set()
        self._writers: dict[str, Callable[[Phrases, list[Act]], Iterator[str]]] = {
            "inform": self._inform,
            "recommend": self._recommend,
            "nooffer": self._no_offer,
            "unknown": self._unknown,
            "request": self._request,
            "list": self._rows,
            "compare": self._rows,
            "order": self._order,
            "options": self._options,
            "ignore": self._ignored,
            "limit": self._limit,
            "clarify": self._clarify,
            "invite": self._invite,
            "held": self._held,
            "offerbook": self._read_back,
            "offermove": self._read_back,
            "offercancel": self._offer_to_cancel,
            "book": self._booked,
            "amend": self._booked,
            "nobook": self._no_room,
            "cancel": self._cancelled,
        }

    def response(self) -> str:
        sentences: list[str] = []
        for (service, intent), group in groupby(self._acts, lambda a: (a.service, a.intent)):
            acts = list(group)
            phrases = Phrases(self._pack, service, self._placeholders)
            if service == GENERAL and intent in GENERAL_INTENTS:
                plurals = [Phrases(self._pack, name).plural for name in self._pack.schema]
                sentences.append(self._say(intent, acts[0], services=listing(plurals)))
            elif service not in self._pack.schema or not self._is_own(intent):
                # A corpus's own act, which has no wording here: at least state its facts.
                sentences += self._facts(phrases, [a for a in acts if a.slot and a.value])
            elif intent in self._writers:
                sentences += self._writers[intent](phrases, acts)
            else:
                name = phrases.value(acts[0].slot, acts[0].value)
                fields = {"noun": phrases.noun, "plural": phrases.plural, "name": name}
                fields["order"] = acts[0].value
                sentences.append(self._say(intent, acts[0], **fields))
        # A value may end in a full stop of its own.
        ended = (re.sub(r"\.\.$", ".", sentence) for sentence in sentences if sentence)
        return " ".join(map(capitalised, ended)) or SENTENCES["repeat"][0]

    def _is_own(self, intent: str) -> bool:
        """The rule policy's `confirm` is part of a read-back. SGD's stands alone."""
        offers = any(act.intent in READ_BACKS for act in self._acts)
        return offers if intent == "confirm" else intent in SERVICE_INTENTS

    def _say(self, kind: str, act: Act, **fields: str) -> str:
        """Take a kind's wordings in rotation, so that the same sentence is not said twice."""
        wordings = SENTENCES.get(kind, ("",))
        times = sum((a.intent, a.slot) == (act.intent, act.slot) for a in self._earlier)
        return wordings[times % len(wordings)].format(**fields)

    def _slots(self, service: str, intent: str) -> dict[str, str]:
        return {a.slot: a.value for a in self._acts if (a.service, a.intent) == (service, intent)}

    def _name(self, phrases: Phrases, row: int | None) -> str:
        if row is None or phrases.service in self._named:
            return "it"
        self._named.add(phrases.service)
        key = self._pack.key(phrases.service)
        name = self._pack.tables[phrases.service][row].get(key)
        return phrases.value(key, name) if name else "it"

    def _inform(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        slots = {act.slot: act.value for act in acts}
        if slots.get("choice", "").isdecimal():
            number = slots.pop("choice")
            count = _count(phrases, number)
            if self._slots(phrases.service, "recommend"):
                yield self._say("matches", acts[0], count=count)
            else:
                things = phrases.thing(slots, plural=number != "1", wished=True)
                kind = "only choice" if number == "1" else "choice"
                yield self._say(kind, acts[0], count=count, things=things)
        else:
            yield from self._facts(phrases, acts)

    def _facts(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        plain = []
        for act in acts:
            answer = self._pack.slot(act.service, act.slot).answer
            if answer and (sentence := phrases.fill(answer, act.slot, act.value)):
                yield sentence
            else:
                label = "reference" if act.slot == "ref" else phrases.label(act.slot)
                plain.append(f"the {label} is {phrases.value(act.slot, act.value)}")
        if plain:
            yield f"{listing(plain)}."

    def _recommend(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        service, key = phrases.service, self._pack.key(phrases.service)
        slots = {act.slot: act.value for act in acts}
        name = slots.pop(key, "")
        fields = {"name": self._name(phrases, acts[0].row), "thing": phrases.a_thing(slots)}
        asked_for = self._context.state.get(service, {}).get(key, "")
        can_be_named = self._pack.schema[service].state_slots
        if relaxed := [phrases.label(slot) for slot in self._slots(service, "relax")]:
            yield self._say("nearest", acts[0], labels=listing(relaxed), **fields)
        elif normalise(asked_for) == normalise(name) or key not in can_be_named:
            yield f"{fields['name']} is {fields['thing']}."
        else:
            yield self._say("recommend", acts[0], **fields)

    def _no_offer(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        slots, key = {a.slot: a.value for a in acts}, self._pack.key(phrases.service)
        if key in slots and is_plain(slots[key]):
            name = phrases.value(key, slots.pop(key))
            thing = phrases.a_thing(slots, wished=True)
            yield self._say("noname", acts[0], thing=thing, name=name)
        else:
            yield self._say("nooffer", acts[0], thing=phrases.a_thing(slots, wished=True))

    def _unknown(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        labels = [phrases.label(act.slot) for act in acts if act.slot]
        what = f"its {listing(labels, 'or')}" if labels else "that"
        yield self._say("unknown", acts[0], what=what)

    def _request(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for act in acts:
            label = phrases.label(act.slot)
            about = self._pack.slot(act.service, act.slot)
            if not act.slot:
                yield self._say("request change", act)
            elif str(act) not in map(str, self._earlier) or self._slots(act.service, "limit"):
                yield about.ask or f"What {label} would you like?"
            else:
                yield self._say("request again", act, label=label, noun=phrases.noun)
                yield about.hint
                if about.hint or act in self._earlier:
                    continue
            *options, last = act.value.split(ALTERNATIVE)
            shown = [phrases.value(act.slot, option) for option in [*options, last] if option]
            if options:
                yield f"{'It can be' if last else 'For example,'} {listing(shown, 'or')}."

    def _rows(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        key, entries = self._pack.key(phrases.service), []
        for row, group in groupby(acts, lambda act: act.row):
            facts = {act.slot: act.value for act in group}
            name = phrases.value(key, facts.pop(key, ""))
            if row is not None and acts[0].intent == "compare":
                told = [f"the {phrases.label(s)} is {phrases.value(s, facts[s])}" for s in facts]
                entries.append(f"for {name}, {listing(told) or 'I have no record of that'}")
            elif row is not None:
                entries.append(f"{name}, {phrases.a_thing(facts)}" if facts else name)
        yield f"{'; '.join(entries)}."
        if acts[-1].slot == "choice":
            are = "is" if acts[-1].value == "1" else "are"
            yield self._say("more", acts[-1], are=are, count=_count(phrases, acts[-1].value))

    def _order(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        [act, *_] = acts
        is_time = self._pack.slot(act.service, act.slot).kind in ("time", "date")
        end = _TIME_ORDERS.get(act.value, act.value) if is_time else act.value
        yield self._say("order", act, end=end, label=phrases.label(act.slot))

    def _options(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for act in acts:
            values = phrases.constraint(act.slot, act.value.removesuffix(ALTERNATIVE))
            values += ", among others" if act.value.endswith(ALTERNATIVE) else ""
            yield self._say("options", act, label=phrases.label(act.slot), values=values)

    def _ignored(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for act in acts:
            constraint = phrases.constraint(act.slot, act.value)
            fields = {"label": phrases.label(act.slot), "plural": phrases.plural}
            kind = "ignore" if constraint else "ignore order"
            yield self._say(kind, act, constraint=constraint, **fields)

    def _limit(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for slot, group in groupby(acts, lambda act: act.slot):
            allowed = listing([phrases.constraint(slot, act.value) for act in group], "or")
            yield self._say("limit", acts[0], label=phrases.label(slot), allowed=allowed)

    def _clarify(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for act in acts:
            values = phrases.value(act.slot, act.value)
            yield self._say("clarify", act, label=phrases.label(act.slot), values=values)

    def _invite(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        row = acts[0].row
        follows_on = all(a.service == phrases.service and a.intent != "resume" for a in self._acts)
        name = "it" if follows_on else self._name(phrases, row)
        yield self._say("invite", acts[0], what=phrases.a_thing({}) if row is None else name)

    def _bookings(self, intent: str, service: str = "") -> list[Booking]:
        found = (b for own, b in bookings_in(self._acts) if own == intent)
        return [booking for booking in found if service in ("", booking.service)]

    def _stated(self, booking: Booking) -> dict[str, str]:
        """Return a booking's parts in words. Its row always goes by its name, never by "it"."""
        phrases = Phrases(self._pack, booking.service, self._placeholders)
        key, slots = self._pack.key(booking.service), self._pack.service(booking.service).slots
        row = {} if booking.row is None else self._pack.tables[booking.service][booking.row]
        name = booking.details.get(key) or row.get(key)
        self._named.add(booking.service)
        own = {
            slot: value
            for slot, value in booking.details.items()
            if slot != key and not (slot in slots and slots[slot].assign)
        }
        return {
            "what": phrases.value(key, name) if name else phrases.a_thing({}),
            "details": phrases.modifiers(own),
            "ref": phrases.value("ref", booking.ref),
        }

    def _listed(self, intent: str, acts: list[Act]) -> str:
        """All of a turn's bookings are named in one sentence, where the first of them stands."""
        if acts[0] is not next(act for act in self._acts if act.intent == intent):
            return ""
        each = ["{what}{details} ({ref})".format(**self._stated(b)) for b in self._bookings(intent)]
        return "; and ".join(filter(None, ["; ".join(each[:-1]), each[-1]]))

    def _held(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        if bookings := self._listed("held", acts):
            yield self._say("held", acts[0], bookings=bookings)

    def _offer_to_cancel(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        if bookings := self._listed("offercancel", acts):
            yield self._say("offercancel", acts[0], bookings=bookings)

    def _read_back(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        kind = intent = acts[0].intent
        if intent == "offerbook" and recall(self._context.history).held(phrases.service):
            kind = "offerbook also"
        for act, booking in zip(self._of(intent), self._bookings(intent), strict=True):
            if any(act is each for each in acts):
                yield self._say(kind, act, **self._stated(booking))

    def _of(self, intent: str) -> list[Act]:
        return [act for act in self._acts if act.intent == intent]

    def _booked(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for intent, booking in bookings_in(acts):
            yield self._say(intent, acts[0], **self._stated(booking))
        assigned = [act for act in acts if self._pack.slot(act.service, act.slot).assign]
        yield from self._facts(phrases, assigned)

    def _no_room(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        booking = Booking(
            "", phrases.service, acts[0].row, {a.slot: a.value for a in acts if a.slot}
        )
        yield self._say("nobook", acts[0], **self._stated(booking))

    def _cancelled(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for act in acts:
            yield self._say("cancel", act, ref=phrases.value("ref", act.value))


def _count(phrases: Phrases, number: str) -> str:
    """In words, so that it cannot run into a value, as in "8 4-star hotels"."""
    is_small = number.isdecimal() and int(number) < len(NUMBER_WORDS)
    return phrases.value("choice", NUMBER_WORDS[int(number)] if is_small else number)
