"""A responder of templates. Every fact in a response comes from the turn's acts."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from dialogue_engine.acts import GENERAL, GENERAL_INTENTS, SERVICE_INTENTS, Act
from dialogue_engine.context import Context
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases, capitalised, listing
from dialogue_engine.responder.sentences import SENTENCES
from dialogue_engine.values import ALTERNATIVE, NUMBER_WORDS, normalise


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
            "offerbook": self._offer_booking,
            "offermove": self._offer_booking,
            "book": self._booked,
            "amend": self._booked,
            "nobook": self._booked,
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
                ref = phrases.value("ref", acts[0].value)
                fields = {"noun": phrases.noun, "plural": phrases.plural, "ref": ref}
                sentences.append(self._say(intent, acts[0], **fields))
        # A value may end in a full stop of its own.
        ended = (re.sub(r"\.\.$", ".", sentence) for sentence in sentences if sentence)
        return " ".join(map(capitalised, ended)) or SENTENCES["repeat"][0]

    def _is_own(self, intent: str) -> bool:
        """The rule policy's `confirm` is part of an offer to book. SGD's stands alone."""
        offers = any(act.intent in ("offerbook", "offermove") for act in self._acts)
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
            # In words, so that it cannot run into a value, as in "8 4-star hotels".
            count = phrases.value("choice", dict(enumerate(NUMBER_WORDS)).get(int(number), number))
            if self._slots(phrases.service, "recommend"):
                yield self._say("matches", acts[0], count=count)
            else:
                things = phrases.thing(slots, plural=True, wished=True)
                yield self._say("choice", acts[0], count=count, things=things)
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
        if key in slots:
            name = phrases.value(key, slots[key])
            yield self._say("noname", acts[0], thing=phrases.a_thing({}), name=name)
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
            if str(act) not in map(str, self._earlier):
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

    def _offer_booking(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        details = phrases.modifiers(self._slots(phrases.service, "confirm"))
        row = acts[0].row
        follows_on = all(
            act.service == phrases.service and act.intent != "resume" for act in self._acts
        )
        what = (
            phrases.a_thing({}) if row is None else "it" if follows_on else self._name(phrases, row)
        )
        yield self._say(acts[0].intent, acts[0], what=what, details=details)

    def _booked(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        service, row = phrases.service, acts[0].row
        slots = {act.slot: act.value for act in acts}
        ref = phrases.value("ref", slots.pop("ref", ""))
        slots.pop(self._pack.key(service), None)
        assigned = [act for act in acts if self._pack.slot(service, act.slot).assign]
        details = {s: v for s, v in slots.items() if not self._pack.slot(service, s).assign}
        what = phrases.a_thing({}) if row is None else self._name(phrases, row)
        fields = {"what": what, "details": phrases.modifiers(details), "ref": ref}
        yield self._say(acts[0].intent, acts[0], **fields)
        if assigned and acts[0].intent != "nobook":
            yield from self._facts(phrases, assigned)
