"""Reading a file of transcripts into dialogues."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from dialogue_engine.dialogue import Dialogue
from dialogue_engine.errors import InputError
from dialogue_engine.files import Files, open_files
from dialogue_engine.transcripts import layouts
from dialogue_engine.transcripts.layouts import Transcript
from dialogue_engine.transcripts.messages import as_text, prompt_of, turns_of
from dialogue_engine.transcripts.tables import TABLES, table_transcripts

MAX_DIALOGUES, MAX_TURNS = 100_000, 5_000

_JSON = ("*.json", "*.jsonl", "*.ndjson")
_WRAPPERS = ("data", "conversations", "transcripts", "traces", "results", "dialogues")
_LONGEST_ID = 190
_OUTCOMES = {"true": 1, "yes": 1, "pass": 1, "passed": 1, "success": 1}
_OUTCOMES |= {"false": 0, "no": 0, "fail": 0, "failed": 0, "failure": 0}


def read_transcripts(path: Path, name: str | None = None) -> tuple[str, list[Dialogue]]:
    """Return the layout and the dialogues of a file, a zip or a folder."""
    found: list[Transcript] = []
    with open_files(path, name) as files:
        for each in files.glob(*_JSON, *TABLES):
            is_table = each not in files.glob(*_JSON)
            found += table_transcripts(files, each) if is_table else _json_transcripts(files, each)
            if len(found) > MAX_DIALOGUES:
                raise InputError(f"{files.name}: holds over {MAX_DIALOGUES:,} conversations")
    dialogues = [_dialogue(each, number) for number, each in enumerate(found, 1)]
    if not any(dialogue.turns for dialogue in dialogues):
        raise InputError(f"{files.name}: holds no conversation as JSON, JSON Lines or a table")
    if long := next((d for d in dialogues if len(d.turns) > MAX_TURNS), None):
        raise InputError(f"{files.name}: the conversation {long.id} has over {MAX_TURNS:,} turns")
    uses = Counter(dialogue.id for dialogue in dialogues)
    # Trials of a task may share an id, and are then told apart by their numbers.
    dialogues = [
        replace(d, id=f"{d.id}/{d.trial}", task=d.task or d.id)
        if uses[d.id] > 1 and d.trial is not None
        else d
        for d in dialogues
    ]
    [(key, times)] = Counter(dialogue.id for dialogue in dialogues).most_common(1)
    if times > 1:
        raise InputError(f"{files.name}: {times} conversations have the id {key}")
    return found[0].layout, dialogues


def _json_transcripts(files: Files, path: str) -> list[Transcript]:
    records = list(_values(files.text(path), path))
    if len(records) == 1:
        [whole] = records
        inside = (whole.get(key) for key in _WRAPPERS) if isinstance(whole, dict) else [whole]
        lists = [each for each in inside if isinstance(each, list)]
        is_one = isinstance(whole, dict) and ("messages" in whole or "traj" in whole)
        records = lists[0] if lists and not is_one else records
    try:
        return list(layouts.transcripts(records)) if records else []
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def _values(text: str, path: str) -> Iterator[Any]:
    """Yield each JSON value of a text, so that JSON and JSON Lines read alike under any name."""
    decoder, place = json.JSONDecoder(parse_constant=lambda _: None), 0
    try:
        while (place := json.decoder.WHITESPACE.match(text, place).end()) < len(text):  # type: ignore[attr-defined]
            value, end = decoder.raw_decode(text, place)
            if "\\ud" in text[place:end].lower():  # Half an emoji cannot be stored.
                whole = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass")
                value = json.loads(whole.decode("utf-16", "replace"))
            yield value
            place = end
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: this is not JSON ({error.msg})") from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{path}: the JSON is nested too deeply, or has too long a number"
        ) from None


def _dialogue(transcript: Transcript, number: int) -> Dialogue:
    fields = dict(transcript.fields)

    def taken(*keys: str) -> str:
        key = next((k for k in keys if isinstance(fields.get(k), str | int | float)), None)
        return "" if key is None else as_text(fields.pop(key)).replace("\0", "").strip()

    key = taken("id", "conversation_id", "sender_id")[:_LONGEST_ID] or str(number)
    outcomes = {name: _outcome(fields.get(name)) for name in ("reward", "outcome", "success")}
    scored = next((name for name, outcome in outcomes.items() if outcome is not None), "")
    fields.pop(scored, None)
    trial = taken("trial") if as_text(fields.get("trial")).isdecimal() else ""
    return Dialogue(
        key,
        tuple(turns_of(transcript.messages)),
        task=taken("task_id", "task") or None,
        trial=int(trial[:9]) if trial else None,
        outcome=outcomes.get(scored),
        prompt=prompt_of(transcript.messages),
        fields=fields,
        messages=tuple(transcript.messages),
    )


def _outcome(value: object) -> float | None:
    text = as_text(value).strip().lower()
    try:
        number = float(_OUTCOMES.get(text, text))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
