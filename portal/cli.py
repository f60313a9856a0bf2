"""The entry point of `manage.py` and of `dialogue-portal`."""

import gc
import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    # A corpus is a great many objects and little garbage, which the collector would keep walking.
    gc.set_threshold(50_000)
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    try:
        import portal.settings  # noqa: F401 - Django would hide the reason behind "unknown command"
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")
    if sys.argv[1:2] in (["createsuperuser"], ["changepassword"], ["shell"]):
        # Django's own commands, which would not prepare a new data folder themselves.
        django.setup()
        from portal.preparation import prepare

        prepare()
    execute_from_command_line()
