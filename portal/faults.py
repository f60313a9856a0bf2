"""What keeps the portal from working, by its real cause."""

import errno
import shutil
import sqlite3
import tempfile
import time
from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection

FULL_DISK, NO_DATABASE, NO_BROKER = "the disk is full", "the database is away", "the broker is away"
CANNOT_SAVE = "The portal's disk is full, so nothing can be saved just now."

# Below this, a database's log can no longer grow.
_LEAST_FREE_BYTES = 8 * 1024**2
_REMEMBERED_SECONDS = 30
_POSTGRESQL_DISK_FULL = "53100"

# When a write last failed for want of room. The database's own disk may be on another host.
_full_at = [-float("inf")]


def is_full_disk(error: BaseException) -> bool:
    """Say whether an error came of a full disk, and if so remember that for the readiness check."""
    code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
    is_full = (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error.__cause__, "sqlstate", None) == _POSTGRESQL_DISK_FULL
        or code == sqlite3.SQLITE_FULL
        or (code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and _has_no_room())
    )
    if is_full:
        _full_at[0] = time.monotonic()
    return is_full


def disk_is_full() -> bool:
    return time.monotonic() - _full_at[0] < _REMEMBERED_SECONDS or _has_no_room()


def what_is_away() -> str:
    # Imported here, as every command imports this module and few need Redis.
    from redis import RedisError

    from portal.broker import redis

    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        if settings.REDIS_URL:
            redis().ping()
    except (DatabaseError, InterfaceError) as error:
        return FULL_DISK if is_full_disk(error) else NO_DATABASE
    except RedisError:
        return NO_BROKER
    return ""


def _has_no_room() -> bool:
    for folder in (settings.DATA_DIR, settings.MEDIA_ROOT, tempfile.gettempdir()):
        with suppress(FileNotFoundError):
            if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
                return True
    return False
