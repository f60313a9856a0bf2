"""What a sheet's rows are called: each by its name, and all of them by a noun."""

import re

from inflection import pluralize, singularize

from dialogue_engine.errors import InputError
from dialogue_engine.language.dates import MONTHS, weekday_of
from dialogue_engine.packs.settings import Kind
from dialogue_engine.packs.sheets.kinds import Column
from dialogue_engine.packs.sheets.layout import SECTION, Table
from dialogue_engine.packs.topics import topic_of

_WORDS: tuple[Kind, ...] = ("text", "category", "description", "list")
_THINGS = set(
    "item product class course service treatment dish event tour trip workshop activity session "
    "lesson model property package show film book job role wine".split()
)
# Words of a file's name or a heading that say nothing of what is on offer.
_IDLE = set(
    "list lists listing sheet table data export exports copy of final new latest updated draft "
    "master current our my the a for and stock stocklist inventory price prices pricelist rates "
    "catalogue catalog availability available late wk week v version spring summer autumn winter "
    "name title description model untitled spreadsheet workbook csv wc rows records results "
    "sale details all main full clothes goods".split()
)
_NO_NOUNS = ("item", "no", "number", "code", "id", "ref", "what", "column", "unnamed")
_IMPLIED = {"menu": "dish", "timetable": "class", "schedule": "session", "programme": "event"}
_IMPLIED |= {"product": "product"}
_OF_VEHICLES = {"mileage", "fuel", "gearbox", "transmission", "reg", "doors"}


def name_columns(table: Table, columns: list[Column], kinds: dict[str, Kind]) -> list[Column]:
    """Return the columns that together name a row, such as a make and a model."""
    if chosen := [column for column in columns if kinds[column.heading] == "name"]:
        return chosen
    own = [column for column in columns if column.heading != SECTION]
    wordy = [column for column in own if kinds[column.heading] in _WORDS]
    if not own:
        raise InputError(f"{table.grid.place}: has no rows")
    subject = {singularize(word) for word in _words(f"{table.grid.name} {table.grid.file}")}

    def fitness(column: Column) -> float:
        label, size = column.label, sum(map(len, column.sample)) / max(len(column.sample), 1)
        topic = topic_of(label.removesuffix(" name"))
        is_subject = singularize(label.removesuffix(" name")) in subject - _IDLE
        score = column.variety + 2 * column.counts.total() / len(column.cells)
        score += 3 if column.says(r"\b(name|title)$") and not topic else 0
        score += 2 if is_subject or not _THINGS.isdisjoint(singularize(label).split()[-1:]) else 0
        score -= 1.5 if topic and not is_subject else 0
        score -= 0 if kinds[column.heading] in _WORDS or column.says("^(name|title|model)$") else 6
        score -= 2 if size > 60 or column.says("notes?|comments?") else 0
        return score - (0.3 * wordy.index(column) if column in wordy else 0)

    best = max(own, key=fitness)
    if best.says("^model"):
        return [*(c for c in own if c.says("^(make|brand|manufacturer)$")), best]
    for pair in (("first name", "(last name|surname)"), ("genus", "(species|variety|cultivar)")):
        parts = [column for cue in pair for column in own if column.says(f"^{cue}$")]
        if best in parts:
            return parts
    return [best]


def joined(parts: list[list[str]]) -> list[str]:
    """Return each row's name from its parts. A model that repeats its make has it only once."""
    names = parts[0]
    for cells in parts[1:]:
        names = [
            cell if cell.lower().startswith(name.lower()) else f"{name} {cell}".strip()
            for name, cell in zip(names, cells, strict=True)
        ]
    return names


def has_words(values: list[str]) -> bool:
    """Whether some values say more than a date does."""
    return any(map(_words, values))


def noun_of(table: Table, name: Column, columns: list[Column]) -> str:
    """Return what a row is, from the name's heading, the sheet, the file or the title."""
    heading = [word for word in _words(name.label) if word not in _IDLE]
    sources = (table.grid.name, table.grid.file, table.title)
    if heading[-1:] in (["address"], ["street"]):
        return "property"
    # A list of gigs goes by its artists.
    is_proxy = topic_of(name.label).is_proper and any(map(_noun_in, sources))
    if heading and heading[-1] not in _NO_NOUNS and not is_proxy:
        return singularize(" ".join(heading[-2:]))
    if noun := next(filter(None, map(_noun_in, sources)), ""):
        return noun
    if len(_OF_VEHICLES.intersection(column.label for column in columns)) > 1:
        return "car"
    implied = (_IMPLIED.get(word) for source in sources for word in _words(source))
    plain = (s.lower() for s in sources[:2] if s.isalpha() and _words(s) and s.lower() not in _IDLE)
    return next(filter(None, implied), None) or next(plain, "item")


def service_name(table: Table, noun: str) -> str:
    """Return the sheet's own name, unless it holds a date or a word such as "list"."""
    for source in (table.grid.name, table.grid.file):
        own = re.findall(r"[^\W_]+", source.lower())
        if own and own == _words(source) and _IDLE.isdisjoint(own):
            return "_".join(own)
    return "_".join(re.findall(r"[^\W_]+", pluralize(noun))) or "items"


def _noun_in(source: str) -> str:
    """A plural says what the rows are, and so does the word before "list"."""
    said = _words(source.partition(",")[0])
    for at, word in reversed(list(enumerate(said))):
        is_plural = singularize(word) != word and len(word) > 3
        is_listed = said[at + 1 : at + 2] in (["list"], ["catalogue"], ["catalog"])
        # In "Bobs Garage", the plural is no noun.
        is_last = _IDLE.issuperset(said[at + 1 :])
        if word not in _IDLE and (is_listed or (is_plural and is_last)):
            return singularize(word)
    return ""


def _words(text: str) -> list[str]:
    """Return a name's words without its dates and numbers."""
    said = re.findall(r"[^\W\d_]+", re.sub(r"\w+['\u2019]s\b", "", text.lower()))
    return [
        word
        for word in said
        if len(word) > 1
        and weekday_of(word) is None
        and not (len(word) > 2 and any(month.startswith(word) for month in MONTHS))
    ]
