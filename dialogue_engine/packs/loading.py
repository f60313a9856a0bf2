"""Reading a pack from a folder, a zip or a lone spreadsheet."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

from msgspec.structs import replace

from dialogue_engine.acts import GENERAL
from dialogue_engine.errors import InputError
from dialogue_engine.files import Files, open_files
from dialogue_engine.packs import stock
from dialogue_engine.packs.defaults import complete
from dialogue_engine.packs.pack import Pack, Row
from dialogue_engine.packs.reading import opening
from dialogue_engine.packs.settings import ServiceSettings, Settings, SlotSettings, Wording
from dialogue_engine.packs.sheets.drafting import draft
from dialogue_engine.packs.sheets.formats import PATTERNS, grids_of
from dialogue_engine.packs.sheets.grid import Grid
from dialogue_engine.packs.sheets.layout import is_table, unused
from dialogue_engine.packs.sheets.reshaping import with_days_joined
from dialogue_engine.packs.sheets.summary import Choices, Summary, TableSummary
from dialogue_engine.packs.tables import read_table
from dialogue_engine.schema import Schema, Service, make_schema
from dialogue_engine.values import normalise

# A tracker that reads the schema is asked about each service in every turn.
MAX_SERVICES = 50

_NOTES = re.compile(r"read ?me|notes?|instructions|about|info|help|key|legend|licen[cs]e", re.I)

# Each service's settings, as settings.json has them.
Written = dict[str, dict[str, Any]]


def read_pack(path: Path, name: str | None = None) -> Pack:
    return import_pack(path, name)[0]


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A large table is a million new objects and no garbage, which the collector would rescan."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collecting()
def import_pack(
    path: Path, name: str | None = None, choices: Choices | None = None, today: date | None = None
) -> tuple[Pack, Summary]:
    """Return a pack, and what was understood of its files."""
    choices = choices or Choices()
    with open_files(path, name) as files:
        own = [files.find(f"{each}.json") for each in ("schema", "settings", "wording")]
        schema_path, settings_path, wording_path = own
        grids = list(grids_of(files, [p for p in files.glob(*PATTERNS) if p not in own]))
        settings = files.json(settings_path, Settings) if settings_path else Settings()
        # As written, to tell a setting that is left out from one that is set to nothing.
        written = files.json(settings_path, dict[str, Any]) if settings_path else {}
        wording = files.json(wording_path, Wording) if wording_path else Wording()
        services = files.json(schema_path, list[Service]) if schema_path else None
    grids, notes = _without_notes(grids, services or [])
    _check_size(files, grids, services)
    given: Written = written.get("services", {})
    if services is None:
        schema, tables, summaries = _drafted(grids, given, choices, today or date.today())
    else:
        schema = make_schema(services)
        tables, summaries = _tables(grids, schema, settings)
    settings = replace(
        settings,
        title=choices.title or settings.title,
        time_zone=choices.time_zone or settings.time_zone,
    )
    _check(settings, schema)
    pack = with_defaults(Pack(schema, tables, settings, wording), given)
    return pack, Summary([_counted(summary, pack) for summary in summaries], notes)


def with_defaults(pack: Pack, written: Written) -> Pack:
    done = {
        name: complete(service, pack.tables.get(name, []), written.get(name, {}))
        for name, service in pack.schema.items()
    }
    settings = replace(pack.settings, services={name: about for name, (_, about) in done.items()})
    schema = {name: service for name, (service, _) in done.items()}
    return Pack(schema, pack.tables, settings, pack.wording)


def with_tables(pack: Pack, tables: dict[str, list[Row]]) -> Pack:
    """Return a pack's schema and settings over other tables, such as a corpus's own."""
    kept = {
        service: [{s: v for s, v in row.items() if s in pack.schema[service].slot} for row in rows]
        for service, rows in tables.items()
        if service in pack.schema and rows
    }
    return Pack(pack.schema, kept, Settings(services=pack.settings.services), pack.wording)


def _without_notes(grids: list[Grid], services: list[Service]) -> tuple[list[Grid], list[str]]:
    """Return the sheets that are tables, and a note on each of the others."""
    wanted = {normalise(service.name) for service in services}
    tables = [
        grid
        for grid in grids
        if normalise(grid.name) in wanted or (is_table(grid) and not _NOTES.fullmatch(grid.name))
    ] or ([] if services else grids[:1])
    skipped = [grid for grid in grids if not any(grid is table for table in tables)]
    return tables, [f"Skipped {grid.place}, which holds notes and no table." for grid in skipped]


def _check_size(files: Files, grids: list[Grid], services: list[Service] | None) -> None:
    if services is None and not grids:
        raise InputError(
            f"{files.name}: not a pack, as it has no schema.json and no table. "
            "Save the sheet as an Excel workbook (.xlsx) or as CSV"
        )
    if not 0 < len(grids if services is None else services) <= MAX_SERVICES:
        raise InputError(f"{files.name}: a pack has 1 to {MAX_SERVICES} services")


def _drafted(
    grids: list[Grid], given: Written, choices: Choices, today: date
) -> tuple[Schema, dict[str, list[Row]], list[TableSummary]]:
    """Return a service for each sheet, and lay what is `given` over each one's own settings."""
    schema, tables, summaries = dict[str, Service](), {}, []
    grids = with_days_joined(grids) if all(grid.lines for grid in grids) else grids
    for grid in grids:
        service, rows, settings, summary = draft(
            grid, grid.name if grids[1:] else "", choices, today
        )
        name = unused(service.name, [*schema, GENERAL], "_")
        schema[name], tables[name] = replace(service, name=name), rows
        summaries.append(replace(summary, service=name))
        own = given.get(name, {})
        for slot, fields in own.get("slots", {}).items():
            settings["slots"][slot] = settings["slots"].get(slot, {}) | fields
        given[name] = settings | own | {"slots": settings["slots"]}
    return schema, tables, summaries


def _tables(
    grids: list[Grid], schema: Schema, settings: Settings
) -> tuple[dict[str, list[Row]], list[TableSummary]]:
    services, tables, skipped = {normalise(name): name for name in schema}, {}, {}
    for grid in grids:
        service = services.get(normalise(grid.name)) or services.get(normalise(grid.file))
        if service is None or service in tables:
            raise InputError(
                f"{grid.place}: a pack holds one table per service, named after it: "
                + ", ".join(schema)
            )
        about = settings.services.get(service, ServiceSettings())
        tables[service], skipped[service] = read_table(grid, schema[service], about)
    return tables, [
        TableSummary(name, "", len(tables.get(name, ())), skipped=skipped.get(name, []))
        for name in schema
    ]


def _counted(summary: TableSummary, pack: Pack) -> TableSummary:
    on_offer = int(stock.on_offer(pack, summary.service).sum()) if summary.rows else 0
    return replace(summary, noun=pack.service(summary.service).noun, gone=summary.rows - on_offer)


def check_time_zone(name: str) -> None:
    if name != "UTC" and name not in available_timezones():
        raise InputError(f"{name!r} is no time zone; write one such as Europe/London")


def _check(settings: Settings, schema: Schema) -> None:
    check_time_zone(settings.time_zone)
    for service, about in settings.services.items():
        if service not in schema:
            raise InputError(f"settings.json: the schema has no service {service!r}")
        single = (about.key, about.party, about.length, about.expires)
        lists = (*about.describe, *about.narrow, *about.one_of, *about.sitting, *about.slots)
        for slot in (*filter(None, single), *lists):
            if slot not in schema[service].slot:
                raise InputError(f"settings.json: the service {service} has no slot {slot!r}")
        for slot, own in about.slots.items():
            _check_limits(f"settings.json: {service}'s {slot}", own)


def _check_limits(place: str, about: SlotSettings) -> None:
    try:
        for hours in about.hours:
            opening(hours)
    except ValueError:
        raise InputError(f'{place}: write its hours as "12:00-22:30", not {hours!r}') from None
    if about.least is not None and about.most is not None and about.least > about.most:
        raise InputError(f"{place}: its least is more than its most")
