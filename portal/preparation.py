"""Bringing the database up to date, which every command does before its own work."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import storages
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from dialogue_engine.errors import InputError
from evaluation.catalog import shelf
from evaluation.catalog.builtins import install_builtins
from evaluation.catalog.models import Checkpoint
from evaluation.catalog.outside import store_pointed_models

_ADVISORY_LOCK = 0xD1A1


def prepare() -> None:
    _check_storage()
    with _one_at_a_time():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            print("Preparing the database...", file=sys.stderr)
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        store_pointed_models()
        install_builtins()
        if not settings.EMBEDDED:  # Those made before there were other hosts.
            for checkpoint in Checkpoint.objects.filter(is_built_in=False):
                shelf.put(checkpoint.folder, checkpoint.digest)


def _check_storage() -> None:
    """Otherwise a missing package would show only at the end of a training."""
    try:
        storages["default"]
    except ImproperlyConfigured as error:
        advice = "For S3, run: pip install 'django-storages[s3]'"
        raise InputError(f"PORTAL_STORAGE cannot be used: {error}. {advice}") from None


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Servers and workers often start together, and on PostgreSQL from different hosts."""
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_DIR / "prepare.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
