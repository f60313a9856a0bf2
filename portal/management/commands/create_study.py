from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.urls import reverse

from evaluation.studies.design import create_study
from evaluation.studies.plans import read_plan
from portal.management.base import PortalCommand


class Command(PortalCommand):
    help = "Set up a study from its design, and open it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the design, in YAML or JSON")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        study = create_study(read_plan(file))
        items = study.items.filter(is_check=False).count()
        self.stdout.write(f"Study {study.pk}, {study}, is open with {items:,} items. Its link is:")
        self.stdout.write(settings.PORTAL_URL + reverse("join", args=[study.token]))
