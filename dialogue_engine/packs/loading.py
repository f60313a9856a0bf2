"""Reading a pack from a folder or a zip."""

from pathlib import Path, PurePosixPath

from dialogue_engine.errors import InputError
from dialogue_engine.files import open_files
from dialogue_engine.packs.pack import Pack, Row
from dialogue_engine.packs.settings import ServiceSettings, Settings, Wording
from dialogue_engine.packs.tables import read_table
from dialogue_engine.schema import Schema, Service, make_schema


def read_pack(path: Path, name: str | None = None) -> Pack:
    with open_files(path, name) as files:
        schema_path, settings_path = files.find("schema.json"), files.find("settings.json")
        if not schema_path:
            raise InputError(f"{files.name}: not a pack, as it has no schema.json")
        schema = make_schema(files.json(schema_path, list[Service]))
        if not schema:
            raise InputError(f"{schema_path}: lists no services")
        settings = files.json(settings_path, Settings) if settings_path else Settings()
        _check(settings, schema)
        wording_path = files.find("wording.json")
        wording = files.json(wording_path, Wording) if wording_path else Wording()
        services = {service.lower(): service for service in schema}
        tables = {}
        for table in files.glob("*.csv", "*.tsv", "*.json"):
            if table in (schema_path, settings_path, wording_path):
                continue
            service = services.get(PurePosixPath(table).stem.lower())
            if service is None or service in tables:
                raise InputError(
                    f"{table}: a pack holds one table per service, named after it: "
                    + ", ".join(schema)
                )
            about = settings.services.get(service, ServiceSettings())
            tables[service] = read_table(files, table, schema[service], about)
    return Pack(schema, tables, settings, wording)


def with_tables(pack: Pack, tables: dict[str, list[Row]]) -> Pack:
    """Return a pack's schema and settings over other tables, such as a corpus's own."""
    kept = {
        service: [{s: v for s, v in row.items() if s in pack.schema[service].slot} for row in rows]
        for service, rows in tables.items()
        if service in pack.schema and rows
    }
    return Pack(pack.schema, kept, Settings(services=pack.settings.services), pack.wording)


def _check(settings: Settings, schema: Schema) -> None:
    for service, about in settings.services.items():
        if service not in schema:
            raise InputError(f"settings.json: the schema has no service {service!r}")
        single = (about.key, about.party, about.length)
        lists = (*about.describe, *about.narrow, *about.one_of, *about.sitting, *about.slots)
        for slot in (*filter(None, single), *lists):
            if slot not in schema[service].slot:
                raise InputError(f"settings.json: the service {service} has no slot {slot!r}")
