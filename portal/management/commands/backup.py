from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from portal.backups import database
from portal.backups.archive import back_up
from portal.management.base import PortalCommand
from portal.management.outputs import check_outputs


class Command(PortalCommand):
    help = "Write the database, the secret key and the checkpoints to one file. The portal may run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **_: Any) -> None:
        check_outputs([file], [settings.DATA_DIR / database.FILE])
        for name in back_up(file):
            self.stderr.write(
                f"The checkpoint {name} has lost its files, so the backup lacks them."
            )
        self.stderr.write(f"Backed up to {file}. It holds keys and chats, so keep it private.", str)
