from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone
from msgspec import structs

from dialogue_engine.packs.loading import import_pack
from evaluation.catalog import packs
from portal.management.base import PortalCommand

_CHOICES = ("currency", "time_zone", "dates", "decimals")


class Command(PortalCommand):
    help = "Import a pack: a lone spreadsheet, or a folder or zip with schema.json and tables."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("path", type=Path)
        add("--name", required=True)
        add("--replace", action="store_true", help="make the next version of the pack so named")
        add("--currency", metavar="SIGN", help="for prices that have no sign")
        add("--time-zone", metavar="ZONE", help="such as Europe/London; default: UTC")
        add("--dates", choices=("day-first", "month-first"), help="default: as the sheet suggests")
        add("--decimals", choices=("point", "comma"), help="default: as the sheet suggests")

    def handle(self, *, path: Path, name: str, replace: bool, **options: Any) -> None:
        stored = packs.replaced_by(name, replace)
        given = {each: options[each] for each in _CHOICES if options[each]}
        choices = structs.replace(packs.choices_of(stored), **given)
        content, summary = import_pack(path, None, choices, timezone.localdate())
        pack = packs.store(name, content, choices, stored)
        for line in summary.lines():
            self.stdout.write(line)
        if stored:
            self.stdout.write(f"{name} is at version {pack.version}.")
