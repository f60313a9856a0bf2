"""A tracker that decides on each slot by itself may give one value to several."""

from dialogue_engine.context import Context
from dialogue_engine.language.words import times_said, words
from dialogue_engine.methods.graddst.numbering import plain
from dialogue_engine.methods.patterns.choosing import Answer
from dialogue_engine.schema import Service
from dialogue_engine.state import Triple
from dialogue_engine.values import normalise

# Words are alike if they start alike, as "director" and "directed" do.
_STEM = 5


def without_repeats(context: Context, service: Service, answer: Answer) -> Answer:
    """A value that the user said once fills one slot: the likeliest."""
    said, held = context.turn.utterance, context.previous_state.get(service.name, {})
    intent = next((each for each in service.intents if each.name == answer.intent), None)
    taken = (*intent.required_slots, *intent.optional_slots) if intent else ()

    def fit(change: Triple) -> tuple[object, ...]:
        _, name, value = change
        own = _stems(plain(name))
        return (
            service.slot[name].is_categorical and not value.isdecimal(),
            name in taken,
            len(own & _stems(said)),
            name not in held,
            len(own & _stems(context.previous_response)),
            -service.state_slots.index(name),
        )

    kept: list[Triple] = []
    settable = (item for item in dict.fromkeys(answer.changes) if item[1] in service.state_slots)
    for change in sorted(settable, key=fit, reverse=True):
        uses = sum(normalise(change[2]) == normalise(value) for _, _, value in kept)
        if not 0 < times_said(change[2], said) <= uses:
            kept.append(change)
    return answer._replace(changes=[item for item in answer.changes if item in kept])


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in words(text)}
