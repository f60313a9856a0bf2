"""What all of the portal's commands share."""

import argparse
import sys
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import OperationalError

from dialogue_engine.errors import InputError
from evaluation.jobs.children import end_with_parent
from portal.faults import is_full_disk
from portal.preparation import prepare


class PortalCommand(BaseCommand):
    """Prepares the data folder first, and ends on bad input with one clear line."""

    requires_system_checks: list[str] = []  # noqa: RUF012 - Django's own declaration
    suppressed_base_arguments = {  # noqa: RUF012
        *("--settings", "--pythonpath", "--version", "--verbosity"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        # argparse would put several lines of usage above the error.
        parser.print_usage = lambda file=None: None  # type: ignore[method-assign]
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        end_with_parent()
        try:
            prepare()
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(" ".join(str(error).split())) from error
        except (OSError, OperationalError) as error:
            if is_full_disk(error):
                raise CommandError("the disk is full; make room, and run this again") from error
            if isinstance(error, OSError):
                raise
            raise CommandError(
                f"cannot use the database: {' '.join(str(error).split())}"
            ) from error
        except KeyboardInterrupt:
            sys.exit(130)


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
