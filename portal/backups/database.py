"""Copying the portal's database to a SQLite file and back, while others use it."""

import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

from dialogue_engine.errors import InputError
from evaluation.bulk import insert_rows
from evaluation.fields import RecordField

FILE = "portal.sqlite3"

_ALIAS = "backup"
_ROWS_AT_ONCE = 2000


def save(folder: Path) -> None:
    """Write the database, as it stands at one moment, into a folder."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(folder / FILE)])
        return
    _migrate(folder)
    with _attached(folder), transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        _copy(DEFAULT_DB_ALIAS, _ALIAS)


def bring_up_to_date(folder: Path) -> None:
    with _attached(folder):
        loader = MigrationLoader(connections[_ALIAS])
        applied, known = set(loader.applied_migrations), set(loader.disk_migrations)
    if not applied or applied - known:
        raise InputError("this version cannot read its database; it may be from a later one")
    if known - applied:
        _migrate(folder)


def load(folder: Path) -> None:
    """Put a folder's database in place of the portal's, at once or not at all."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(folder / FILE)) as saved, connection.wrap_database_errors:
            saved.backup(connection.connection)
        return
    with _attached(folder):
        _copy(_ALIAS, DEFAULT_DB_ALIAS)


def _migrate(folder: Path) -> None:
    """In a process of its own, as the migrations of data work on the default database."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "REDIS_URL")}
    own = {"PORTAL_DATA_DIR": str(folder), "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-m", "django", "migrate", "--verbosity=0", "--skip-checks"]
    done = subprocess.run(command, env=inherited | own, capture_output=True, text=True)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise InputError(f"cannot prepare the backup's database: {reason}")


@contextmanager
def _attached(folder: Path) -> Iterator[None]:
    about = {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / FILE}
    connections.settings[_ALIAS] = connections.configure_settings({"default": about})["default"]
    try:
        yield
    finally:
        connections[_ALIAS].close()
        del connections[_ALIAS], connections.settings[_ALIAS]


def _copy(source: str, target: str) -> None:
    """Replace every row of one database with those of another, in one transaction."""
    every = [m for m in apps.get_models(include_auto_created=True) if not m._meta.proxy]
    tables, operations = [model._meta.db_table for model in every], connections[target].ops
    with transaction.atomic(target), connections[target].cursor() as cursor:
        for statement in operations.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for model in every:
            _copy_rows(model, source, target)
        for statement in operations.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)


def _copy_rows(model: type[models.Model], source: str, target: str) -> None:
    fields, into = model._meta.concrete_fields, connections[target]
    # A record is the same text in both, so it is not parsed.
    columns: list[Any] = [
        Cast(field.attname, models.TextField()) if isinstance(field, RecordField) else field.attname
        for field in fields
    ]
    rows = model._base_manager.using(source).order_by().values_list(*columns).iterator()
    prepared = (
        [
            value if isinstance(field, RecordField) else field.get_db_prep_save(value, into)
            for field, value in zip(fields, row, strict=True)
        ]
        for row in rows
    )
    while some := list(islice(prepared, _ROWS_AT_ONCE)):
        insert_rows(model, " ".join(str(field.column) for field in fields), some, target)
