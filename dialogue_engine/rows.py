"""Tying acts that a person or another program wrote to the table's rows."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.language.words import words
from dialogue_engine.lookup import stated
from dialogue_engine.memory import recall
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases
from dialogue_engine.packs.search import matches
from dialogue_engine.values import SWITCHES, normalise

_MOST_FOUND = 5
_OF_A_ROW = ("inform", "recommend", "invite", "offerbook", "offermove", "book", "amend", "unknown")


def with_rows(acts: Sequence[Act], context: Context, pack: Pack) -> tuple[Act, ...]:
    """Each act gets the row that the turn names, or else the one already on offer."""
    threads = recall(context.history).threads
    rows = {service: thread.offer for service, thread in threads.items()}
    for act in acts:
        if act.service in pack.tables and act.slot == pack.key(act.service) and act.value:
            rows[act.service] = _named(act, context, pack)
    counted = {act.service for act in acts if act.slot == "choice"}
    counted -= {act.service for act in acts if act.slot == pack.key(act.service)}
    return tuple(
        replace(act, row=rows.get(act.service))
        if act.intent in _OF_A_ROW and act.service not in counted and act.slot != "choice"
        else replace(act, row=None)
        for act in acts
    )


def with_facts(acts: Sequence[Act], pack: Pack) -> tuple[Act, ...]:
    """An act that names a fact without its value takes the value from its row."""
    return tuple(
        act
        if act.value or act.row is None
        else replace(act, value=pack.tables[act.service][act.row].get(act.slot, ""))
        for act in acts
    )


def acts_in(
    response: str, context: Context, pack: Pack, found: dict[str, Sequence[int]] | None = None
) -> tuple[Act, ...]:
    """Return what a bare response plainly does: the rows that it names, and their facts.

    `found` has the rows that the system's own searches gave it, best first.
    """
    named = list(_found_and_named(response, pack, found or {}))
    if len(named) > 1:
        return tuple(replace(act, intent="list") for act in named)
    for service, name in pack.names.mentions(response)[:1] if not named else ():
        named += with_rows([Act(service, "recommend", pack.key(service), name)], context, pack)
    if not named and (topic := recall(context.history).topic) in pack.tables:
        named += with_rows([Act(topic, "inform")], context, pack)
    return tuple(fact for act in named for fact in _stated(act, response, pack))


def _found_and_named(response: str, pack: Pack, found: dict[str, Sequence[int]]) -> Iterator[Act]:
    text = "".join(words(response))
    for service, rows in found.items():
        key = pack.key(service)
        names = {
            pack.tables[service][row].get(key, ""): row for row in reversed(rows[:_MOST_FOUND])
        }
        places = {name: text.find(normalise(name)) for name in names if normalise(name)}
        for name in sorted((n for n in places if places[n] >= 0), key=places.__getitem__):
            yield Act(service, "recommend", key, name, names[name])


def _stated(act: Act, response: str, pack: Pack) -> Iterator[Act]:
    """A short value, such as "4" or "yes", is stated only along with its slot's name."""
    row = {} if act.row is None else pack.tables[act.service][act.row]
    phrases, said = Phrases(pack, act.service), words(response)
    for slot in filter(row.__contains__, pack.columns.get(act.service, ())):
        value = row[slot]
        key, names = normalise(value), words(f"{slot} {phrases.label(slot)}")
        is_short = key in SWITCHES or (key in said and len(key) <= 3)
        is_long = len(key) > 3 and key not in SWITCHES and key in "".join(said)
        if slot == act.slot or is_long or (is_short and not {*names}.isdisjoint(said)):
            yield replace(act, slot=slot, value=value)


def _named(act: Act, context: Context, pack: Pack) -> int | None:
    """Names need not be unique, so a row that also meets the constraints comes first."""
    name = {act.slot: pack.snap(act.service, act.slot, act.value) or act.value}
    wanted = stated(context.state, pack, act.service, context.today) | name
    return next(iter(matches(pack, act.service, wanted) or matches(pack, act.service, name)), None)
