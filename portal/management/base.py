"""What all of the portal's commands share."""

import argparse
import sys
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import OperationalError

from dialogue_engine.errors import InputError
from portal.preparation import prepare


class PortalCommand(BaseCommand):
    """Prepares the data folder first, and ends on bad input with one clear line."""

    requires_system_checks: list[str] = []  # noqa: RUF012 - Django's own declaration
    suppressed_base_arguments = {  # noqa: RUF012
        *("--settings", "--pythonpath", "--version", "--verbosity"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            try:
                prepare()
            except OperationalError as error:
                raise InputError(f"cannot use the database: {error}") from error
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(" ".join(str(error).split())) from error
        except KeyboardInterrupt:
            sys.exit(130)


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
