"""What a system would have said, had one turn's state or acts been otherwise."""

from collections.abc import Sequence

from msgspec.structs import replace

from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.rows import with_facts, with_rows
from dialogue_engine.state import State
from dialogue_engine.tracking import task_turn


def branch(
    pipeline: Pipeline,
    context: Context,
    state: State | None,
    acts: Sequence[Act] | None,
    later: Sequence[str],
) -> list[Turn]:
    """Return the edited turn, and then the replies to the user's `later` utterances."""
    own = context.turn
    kept = Turn(own.utterance, own.type, own.user_acts, own.state, own.intents)
    context = replace(context, turn=kept)
    if state is not None:
        context = task_turn(context, state, (act for act in own.user_acts or () if not act.value))
    if acts is None:
        [context] = pipeline.reply([context])
    else:
        grounded = with_facts(with_rows(acts, context, pipeline.pack), pipeline.pack)
        [context] = pipeline.respond([context.having(acts=grounded)])
    turns = [context.turn]
    for utterance in later:
        following = Context(
            (*context.history, *turns), Turn(utterance), context.dialogue, today=context.today
        )
        turns.append(pipeline([following])[0].turn)
    return turns
