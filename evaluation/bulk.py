"""Inserting many rows at once."""

from collections.abc import Iterable, Sequence

from django.db import DEFAULT_DB_ALIAS, connections, models


def insert_rows(
    model: type[models.Model],
    fields: str,
    rows: Iterable[Sequence[object]],
    using: str = DEFAULT_DB_ALIAS,
) -> None:
    """Insert plain values. At a run's size, `bulk_create` takes longer than the scoring does."""
    connection = connections[using]
    quote = connection.ops.quote_name
    columns = [quote(field) for field in fields.split()]
    blanks = ", ".join(["%s"] * len(columns))
    statement = (
        f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(columns)}) VALUES ({blanks})"
    )
    with connection.cursor() as cursor:
        cursor.executemany(statement, rows)  # type: ignore[arg-type]
