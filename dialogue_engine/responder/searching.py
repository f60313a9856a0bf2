"""The sentences of a search: offers, lists, facts and questions."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from dialogue_engine.acts import Act
from dialogue_engine.constraints import is_plain
from dialogue_engine.language.words import NUMBER_WORDS
from dialogue_engine.packs.phrases import Phrases, listing
from dialogue_engine.responder.reply import Reply, Writer
from dialogue_engine.values import ALTERNATIVE, normalise

_TIME_ORDERS = {"lowest": "earliest", "highest": "latest"}


@dataclass(frozen=True)
class SearchSentences:
    reply: Reply

    def writers(self) -> dict[str, Writer]:
        return {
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
        }

    def _inform(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        slots = {act.slot: act.value for act in acts}
        if slots.get("choice", "").isdecimal():
            number = slots.pop("choice")
            count = _count(phrases, number)
            if self.reply.slots(phrases.service, "recommend"):
                yield self.reply.say("matches", acts[0], count=count)
            else:
                key = self.reply.pack.key(phrases.service)
                name = slots.pop(key, "") if is_plain(slots.get(key, "")) else ""
                things = phrases.thing(slots, plural=number != "1", wished=True)
                things += f" called {phrases.value(key, name)}" if name else ""
                kind = "only choice" if number == "1" else "choice"
                yield self.reply.say(kind, acts[0], count=count, things=things)
        else:
            yield from self.reply.facts(phrases, acts)

    def _recommend(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        service, key = phrases.service, self.reply.pack.key(phrases.service)
        slots = {act.slot: act.value for act in acts}
        name = slots.pop(key, "")
        fields = {"name": self.reply.name(phrases, acts[0].row), "thing": phrases.a_thing(slots)}
        asked_for = self.reply.context.state.get(service, {}).get(key, "")
        can_be_named = self.reply.pack.schema[service].state_slots
        if relaxed := [phrases.label(slot) for slot in self.reply.slots(service, "relax")]:
            yield self.reply.say("nearest", acts[0], labels=listing(relaxed), **fields)
        elif normalise(asked_for) == normalise(name) or key not in can_be_named:
            verb = "is" if fields["thing"].startswith(("a ", "an ")) else "are"
            yield f"{fields['name']} {verb} {fields['thing']}."
        else:
            yield self.reply.say("recommend", acts[0], **fields)

    def _no_offer(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        slots, key = {a.slot: a.value for a in acts}, self.reply.pack.key(phrases.service)
        if key in slots and is_plain(slots[key]):
            name = phrases.value(key, slots.pop(key))
            if slots and self.reply.pack.has_kinds(phrases.service):
                yield self.reply.say("nooffer", acts[0], thing=name + phrases.of_named(slots, True))
            else:
                thing = phrases.a_thing(slots, wished=True)
                yield self.reply.say("noname", acts[0], thing=thing, name=name)
        else:
            yield self.reply.say("nooffer", acts[0], thing=phrases.a_thing(slots, wished=True))

    def _unknown(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        labels = [phrases.label(act.slot) for act in acts if act.slot]
        what = f"its {listing(labels, 'or')}" if labels else "that"
        yield self.reply.say("unknown", acts[0], what=what)

    def _request(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for act in acts:
            label = phrases.label(act.slot)
            about = self.reply.pack.slot(act.service, act.slot)
            if not act.slot:
                yield self.reply.say("request change", act)
            elif str(act) not in map(str, self.reply.earlier) or self.reply.slots(
                act.service, "limit"
            ):
                yield about.ask or f"What {label} would you like?"
            else:
                yield self.reply.say("request again", act, label=label, noun=phrases.noun)
                yield about.hint
                if about.hint or act in self.reply.earlier:
                    continue
            *options, last = act.value.split(ALTERNATIVE)
            shown = [phrases.value(act.slot, option) for option in [*options, last] if option]
            if options:
                yield f"{'It can be' if last else 'For example,'} {listing(shown, 'or')}."

    def _rows(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        key, entries = self.reply.pack.key(phrases.service), []
        for row, group in groupby(acts, lambda act: act.row):
            facts = {act.slot: act.value for act in group}
            name = phrases.name(facts.pop(key, ""))
            if row is not None and acts[0].intent == "compare":
                if self.reply.pack.has_kinds(phrases.service) and facts:
                    entries.append(f"{name} is {phrases.a_thing(facts)}")
                    continue
                told = [f"the {phrases.label(s)} is {phrases.value(s, facts[s])}" for s in facts]
                entries.append(f"for {name}, {listing(told) or 'I have no record of that'}")
            elif row is not None:
                entries.append(f"{name}, {phrases.a_thing(facts)}" if facts else name)
        yield f"{'; '.join(entries)}."
        if acts[-1].slot == "choice":
            are = "is" if acts[-1].value == "1" else "are"
            yield self.reply.say("more", acts[-1], are=are, count=_count(phrases, acts[-1].value))

    def _order(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        [act, *_] = acts
        is_time = self.reply.pack.slot(act.service, act.slot).kind in ("time", "date", "weekday")
        end = _TIME_ORDERS.get(act.value, act.value) if is_time else act.value
        yield self.reply.say("order", act, end=end, label=phrases.label(act.slot))

    def _options(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for act in acts:
            values = phrases.constraint(act.slot, act.value.removesuffix(ALTERNATIVE))
            values += ", among others" if act.value.endswith(ALTERNATIVE) else ""
            yield self.reply.say("options", act, label=phrases.label(act.slot), values=values)

    def _ignored(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for act in acts:
            constraint = phrases.constraint(act.slot, act.value)
            fields = {"label": phrases.label(act.slot), "plural": phrases.plural}
            kind = "ignore" if constraint else "ignore order"
            yield self.reply.say(kind, act, constraint=constraint, **fields)

    def _limit(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for slot, group in groupby(acts, lambda act: act.slot):
            if self.reply.pack.slot(phrases.service, slot).usual and acts[0].value.startswith("<="):
                count = acts[0].value.split()[-1]
                yield self.reply.say(
                    "limit stock", acts[0], count=count, are="is" if count == "1" else "are"
                )
                continue
            allowed = listing([phrases.constraint(slot, act.value) for act in group], "or")
            yield self.reply.say("limit", acts[0], label=phrases.label(slot), allowed=allowed)

    def _clarify(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        for act in acts:
            values = phrases.value(act.slot, act.value)
            yield self.reply.say("clarify", act, label=phrases.label(act.slot), values=values)


def _count(phrases: Phrases, number: str) -> str:
    """In words, so that it cannot run into a value, as in "8 4-star hotels"."""
    is_small = number.isdecimal() and int(number) < len(NUMBER_WORDS)
    return phrases.value("choice", NUMBER_WORDS[int(number)] if is_small else number)
