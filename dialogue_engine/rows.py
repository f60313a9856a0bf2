"""Tying acts that a person or another program wrote to the table's rows."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.lookup import stated
from dialogue_engine.memory import recall
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.search import matches
from dialogue_engine.values import normalise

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


def acts_in(response: str, context: Context, pack: Pack) -> tuple[Act, ...]:
    """Return what a bare response plainly does: the row that it names, and that row's facts."""
    named = [
        Act(n.service, "recommend", pack.key(n.service), n.name)
        for n in pack.names.mentions(response)
    ]
    memory = recall(context.history)
    about = named[:1] or [Act(memory.topic, "inform")] * (memory.topic in pack.tables)
    return tuple(
        fact for act in with_rows(about, context, pack) for fact in _stated(act, response, pack)
    )


def _stated(act: Act, response: str, pack: Pack) -> Iterator[Act]:
    row = {} if act.row is None else pack.tables[act.service][act.row]
    for slot, value in row.items():
        if slot == act.slot or (len(key := normalise(value)) > 3 and key in normalise(response)):
            yield replace(act, slot=slot, value=value)


def _named(act: Act, context: Context, pack: Pack) -> int | None:
    """Names need not be unique, so a row that also meets the constraints comes first."""
    name = {act.slot: pack.snap(act.service, act.slot, act.value) or act.value}
    wanted = stated(context.state, pack, act.service, context.today) | name
    return next(iter(matches(pack, act.service, wanted) or matches(pack, act.service, name)), None)
