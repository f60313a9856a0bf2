"""Finding a run's conversations by their words, their tools and their fields."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.transcripts.messages import as_text
from evaluation.conversations.models import Turn as StoredTurn
from evaluation.runs.models import Run

_DEEPEST = 3


def fields_of(dialogue: Dialogue) -> dict[str, str]:
    """Return what a conversation can be filtered by. A nested field goes by its path: `a.b`."""
    outcome = None if dialogue.outcome is None else f"{dialogue.outcome:g}"
    own = {"outcome": outcome, "task": dialogue.task, "trial": dialogue.trial}
    return dict(_flattened(own | dialogue.fields, "", _DEEPEST))


def find(run: Run, text: str, field: str, value: str) -> Sequence[int]:
    """Return the ids of the conversations that hold a text, and whose field has a value."""
    found = run.conversations.order_by("pk")
    ids = list(found.values_list("pk", flat=True))
    if text:
        turns = StoredTurn.objects.of_run(run)
        if text.isascii():  # SQLite ignores letter case only there.
            turns = turns.filter(record__icontains=json.dumps(text)[1:-1])
        rows = turns.values_list("conversation", "record").iterator()
        saying = {number for number, turn in rows if text.casefold() in _text_of(turn)}
        ids = [number for number in ids if number in saying]
    if field or value:
        records = found.values_list("pk", "gold__record").iterator()
        having = {number for number, dialogue in records if _has(dialogue, field, value)}
        ids = [number for number in ids if number in having]
    return ids


def _has(dialogue: Dialogue, field: str, value: str) -> bool:
    own = fields_of(dialogue) | {"id": dialogue.id}
    values = [text.casefold() for name, text in own.items() if field in ("", name)]
    return value.casefold() in values if value else bool(values)


def _text_of(turn: Turn) -> str:
    calls = (part for c in turn.tool_calls for part in (c.name, c.arguments, c.result, c.said))
    return "\n".join(filter(None, (turn.utterance, turn.response, turn.failure, *calls))).casefold()


def _flattened(fields: dict[str, Any], path: str, depth: int) -> Iterator[tuple[str, str]]:
    for name, value in fields.items():
        if isinstance(value, dict) and depth > 1:
            yield from _flattened(value, f"{path}{name}.", depth - 1)
        elif value is not None:
            yield path + name, as_text(value)
