"""Reading a pack from a folder, a zip or a lone spreadsheet."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from dialogue_engine.errors import InputError
from dialogue_engine.files import Files, open_files
from dialogue_engine.packs.defaults import complete
from dialogue_engine.packs.drafting import draft_service
from dialogue_engine.packs.pack import Pack, Row
from dialogue_engine.packs.reading import opening
from dialogue_engine.packs.settings import ServiceSettings, Settings, SlotSettings, Wording
from dialogue_engine.packs.sheets import PATTERNS, Sheet, sheets_of
from dialogue_engine.packs.tables import read_table
from dialogue_engine.schema import Schema, Service, make_schema
from dialogue_engine.values import normalise

# A tracker that reads the schema is asked about each service in every turn.
MAX_SERVICES = 50


def read_pack(path: Path, name: str | None = None) -> Pack:
    with open_files(path, name) as files:
        own = [files.find(f"{each}.json") for each in ("schema", "settings", "wording")]
        schema_path, settings_path, wording_path = own
        paths = [p for p in files.glob(*PATTERNS) if p not in own]
        sheets = [sheet for each in paths for sheet in sheets_of(files, each)]
        schema = _schema(files, schema_path, sheets)
        settings = files.json(settings_path, Settings) if settings_path else Settings()
        _check(settings, schema)
        # As written, to tell a setting that is left out from one that is set to nothing.
        written = files.json(settings_path, dict[str, Any]) if settings_path else {}
        wording = files.json(wording_path, Wording) if wording_path else Wording()
        tables = _tables(sheets, schema, settings)
    return with_defaults(Pack(schema, tables, settings, wording), written.get("services", {}))


def with_defaults(pack: Pack, written: dict[str, dict[str, Any]]) -> Pack:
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


def _schema(files: Files, path: str | None, sheets: list[Sheet]) -> Schema:
    if not path and not sheets:
        raise InputError(f"{files.name}: not a pack, as it has no schema.json and no table")
    services = files.json(path, list[Service]) if path else sheets
    if not 0 < len(services) <= MAX_SERVICES:
        raise InputError(f"{path or files.name}: a pack has 1 to {MAX_SERVICES} services")
    return make_schema([draft_service(s) if isinstance(s, Sheet) else s for s in services])


def _tables(sheets: list[Sheet], schema: Schema, settings: Settings) -> dict[str, list[Row]]:
    services, tables = {normalise(name): name for name in schema}, {}
    for sheet in sheets:
        service = services.get(normalise(sheet.name))
        if service is None or service in tables:
            raise InputError(
                f"{sheet.place}: a pack holds one table per service, named after it: "
                + ", ".join(schema)
            )
        about = settings.services.get(service, ServiceSettings())
        tables[service] = read_table(sheet, schema[service], about)
    return tables


def _check(settings: Settings, schema: Schema) -> None:
    for service, about in settings.services.items():
        if service not in schema:
            raise InputError(f"settings.json: the schema has no service {service!r}")
        single = (about.key, about.party, about.length)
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
