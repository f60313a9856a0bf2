"""The entry point of `manage.py` and of `dialogue-portal`."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    try:
        import portal.settings  # noqa: F401 - Django would hide the reason behind "unknown command"
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")
    execute_from_command_line()
