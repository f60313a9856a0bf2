"""What all trackers share: a model's output is checked against the schema, and never trusted."""

from collections.abc import Iterable, Iterator

from dialogue_engine import state as states
from dialogue_engine.acts import Act, general
from dialogue_engine.context import Context
from dialogue_engine.methods.patterns import counts, spotting
from dialogue_engine.methods.patterns.evidence import ruled_out
from dialogue_engine.methods.patterns.references import resolved, subject_of_question
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import Service
from dialogue_engine.state import Triple
from dialogue_engine.tracking import task_turn


def allowed(items: Iterable[Triple], pack: Pack) -> Iterator[Triple]:
    """Keep the values that the schema allows, spelt as the pack spells them."""
    for service, slot, value in items:
        if value and service in pack.schema and slot in pack.schema[service].state_slots:
            snapped = pack.snap(service, slot, value.strip())
            if snapped is not None:
                yield service, slot, snapped


def intent_acts(context: Context, service: Service, intent: str) -> list[Act]:
    """A new intent brings its service up, and may be a wish to book."""
    if intent == context.previous_intent(service.name):
        return []
    books = any(each.name == intent and each.is_transactional for each in service.intents)
    return [Act(service.name, "inform"), *([general("book")] if books else [])]


def with_references(context: Context, pack: Pack) -> Context:
    """Add to a task turn what its "there" or "the same area" stands for, and what it refuses."""
    if subject := subject_of_question(context, pack):
        return task_turn(context, context.previous_state, [Act(subject, "request")])
    (items, acts), refused = resolved(context, pack), list(ruled_out(context, pack))
    items += allowed(counts.overlooked(context, pack), pack)
    # A user who says the same wishes again has not been heard, as a name stands in their way.
    if not context.changes and (service := spotting.in_hand(context)) in pack.tables:
        key = pack.key(service)
        if spotting.outgrown(context, service, states.get(context.state, service, key), pack):
            items, acts = [*items, (service, key, "")], [*acts, Act(service, "inform")]
    if not (items or acts or refused):
        return context
    items += [(s, slot, "") for s, slot, v in refused if states.get(context.state, s, slot) == v]
    acts += [Act(service, "exclude", slot, value) for service, slot, value in refused]
    own = (act for act in context.turn.user_acts or () if not act.value)
    return task_turn(context, states.update(context.state, items), [*own, *acts])
