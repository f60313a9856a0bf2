"""Tables with known columns under any of their usual headings: of messages, or of ratings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from dialogue_engine.errors import InputError
from dialogue_engine.files import Files
from dialogue_engine.packs.sheets.formats import grids_of
from dialogue_engine.packs.sheets.layout import records
from dialogue_engine.transcripts import layouts
from dialogue_engine.transcripts.layouts import Transcript
from dialogue_engine.transcripts.messages import Message
from dialogue_engine.values import normalise

TABLES = ("*.csv", "*.tsv", "*.txt", "*.xlsx")
DIALOGUE = "dialogue dialogueid dialog dialogid conversation conversationid sessionid chatid id"

_HEADER_WITHIN = 20
_MESSAGE = {
    "dialogue": DIALOGUE,
    "speaker": "speaker role sender author from",
    "text": "text content message utterance body",
}
_TRACE = {"input": "input", "output": "output"}


def table_rows(
    files: Files, path: str, columns: dict[str, str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row with its place. `columns` lists, for each one needed, its other headings."""

    def found(headings: Sequence[str]) -> dict[str, str]:
        keys = {normalise(heading): heading for heading in headings}
        named = (
            (name, next((keys[k] for k in o.split() if k in keys), ""))
            for name, o in columns.items()
        )
        return {heading: name for name, heading in named if heading}

    for sheet in list(grids_of(files, [path]))[:1]:
        top = [len(found(cells)) for _, cells in sheet.lines[:_HEADER_WITHIN]] or [0]
        rows = records(sheet, top.index(max(top)))
        names = found(list({heading: None for _, row in rows for heading in row}))
        if lacking := [name for name in columns if name not in names.values()]:
            raise InputError(f"{sheet.place}: needs rows under the columns {', '.join(lacking)}")
        for number, row in rows:
            own = {names.get(heading, heading): cell for heading, cell in row.items()}
            yield f"{sheet.place}, row {number}", dict.fromkeys(columns, "") | own


def table_transcripts(files: Files, path: str) -> list[Transcript]:
    """Read a row for each message, or else Langfuse's row for each trace."""
    try:
        rows = list(table_rows(files, path, _MESSAGE))
    except InputError as error:
        try:
            traces = [row for _, row in table_rows(files, path, _TRACE)]
        except InputError:
            raise error from None
        return list(layouts.transcripts(traces))
    by_dialogue: dict[str, list[tuple[str, dict[str, str]]]] = defaultdict(list)
    key = ""
    for place, row in rows:
        key = row.pop("dialogue").strip() or key  # It may be written only where it changes.
        by_dialogue[key].append((place, row))
    # Where no one is the assistant, "system" is the bot, and not its prompt.
    speakers = {_role(place, row) for place, row in rows}
    system = "system" if "assistant" in speakers else "assistant"
    return [_transcript(key, own, system) for key, own in by_dialogue.items()]


def _role(place: str, row: dict[str, str]) -> str:
    try:
        return layouts.role_of(row["speaker"])
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _transcript(key: str, rows: list[tuple[str, dict[str, str]]], system: str) -> Transcript:
    """A column with one value throughout is the conversation's; any other is each message's."""
    values: dict[str, set[str]] = defaultdict(set)
    for _, row in rows:
        for heading in row.keys() - _MESSAGE.keys():
            values[heading].update(filter(None, [row[heading]]))
    fields = {heading: min(own) for heading, own in sorted(values.items()) if len(own) == 1}
    counter = next((h for h in values if normalise(h) in ("turn", "index", "position")), "")
    if all(row.get(counter, "").isdecimal() for _, row in rows):
        rows = sorted(rows, key=lambda each: int(each[1][counter]))
    messages: list[Message] = []
    for place, row in rows:
        role = _role(place, row)
        own = {heading: row[heading] for heading in row if len(values.get(heading, ())) > 1}
        messages.append(
            own | {"role": system if role == "system" else role, "content": row["text"]}
        )
    known = {h.strip().lower() if h.strip().lower() in _KNOWN else h: v for h, v in fields.items()}
    return Transcript("table", messages, known | {"id": key})


_KNOWN = ("task", "task_id", "trial", "reward", "outcome", "success")
