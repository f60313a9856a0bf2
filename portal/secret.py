"""The secret key, made on first use and kept in the data folder."""

import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            # Linking a finished private file lets processes that start together agree on one key.
            with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                path.hardlink_to(draft.name)
        return path.read_text()
    except OSError as error:
        raise ImproperlyConfigured(
            f"cannot use the data folder {folder} ({error.strerror}); set PORTAL_DATA_DIR"
        ) from None
