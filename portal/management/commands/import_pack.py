from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from dialogue_engine.packs.loading import read_pack
from evaluation.catalog.services import add_pack
from portal.management.base import PortalCommand


class Command(PortalCommand):
    help = "Import a pack: a folder or zip with schema.json and tables, or a lone spreadsheet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--name", required=True)

    def handle(self, *, path: Path, name: str, **_: Any) -> None:
        content = read_pack(path)
        add_pack(name, content)
        for service in content.schema:
            rows = content.tables.get(service)
            self.stdout.write(f"{service}: {f'{len(rows)} rows' if rows else 'no table'}")
