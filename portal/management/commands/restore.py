from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from portal.backups.archive import restore
from portal.management.base import PortalCommand


class Command(PortalCommand):
    help = "Restore a backup, which may have been made in either mode."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="discard all that is here now")

    def handle(self, *, file: Path, replace: bool, **_: Any) -> None:
        restore(file, replace)
        self.stdout.write(f"Restored {file}. If the portal is running, start it again.")
