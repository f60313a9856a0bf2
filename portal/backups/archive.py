"""Writing a backup, and restoring one."""

import json
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError
from django.db.models import Model

import portal.workers  # noqa: F401 - it registers every kind of job
from dialogue_engine.backends.checkpoint import CARD
from dialogue_engine.errors import InputError
from evaluation.catalog.models import (
    BUILT_IN_CORPUS,
    Checkpoint,
    Corpus,
    Endpoint,
    Installed,
    LanguageModel,
    Pack,
    System,
)
from evaluation.conversations.models import Conversation
from evaluation.jobs.queues import job_models
from evaluation.outputs import write_output
from evaluation.studies.models import Study
from portal.backups import database
from portal.faults import is_full_disk
from portal.models import Worker
from portal.preparation import prepare

_KEY, _CHECKPOINTS = "secret-key", "checkpoints"


def back_up(path: Path) -> list[str]:
    """Write a backup. Returns the names of any checkpoints whose files could not be found."""
    lost: list[str] = []

    def write(file: BinaryIO) -> None:
        # Beside the backup, as the data folder's own disk may be the one that is full.
        beside = None if path.exists() and not path.is_file() else path.parent
        with (
            tempfile.TemporaryDirectory(prefix=".draft-", dir=beside) as scratch,
            zipfile.ZipFile(file, "w", strict_timestamps=False) as archive,
        ):
            database.save(Path(scratch))
            archive.write(Path(scratch, database.FILE), database.FILE, zipfile.ZIP_DEFLATED, 1)
            archive.writestr(_KEY, settings.SECRET_KEY)
            for name, folder in _checkpoint_folders(lost).items():
                for each in _files_in(folder):
                    with suppress(FileNotFoundError):  # A training has saved again meanwhile.
                        archive.write(each, Path(_CHECKPOINTS, name, each.relative_to(folder)))

    write_output(path, write, mode=0o600)
    return lost


def restore(path: Path, replace: bool) -> None:
    """Nothing changes until all of the backup has been read and found whole."""
    if not replace and _is_in_use():
        raise InputError(
            "this portal holds data already; add --replace to put the backup in its place"
        )
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=settings.DATA_DIR) as scratch:
        saved = Path(scratch, "backup")
        try:
            _unpack(path, saved)
            database.bring_up_to_date(saved)
            _swap_in(saved, Path(scratch, "replaced"))
        except (InputError, DatabaseError) as error:
            if is_full_disk(error):
                raise
            raise InputError(f"{path}: {error}") from None
    # These speak of the processes and the hosts that the backup was made on.
    for model in (Worker, Installed):
        model.objects.all().delete()
    prepare()


def _checkpoint_folders(lost: list[str]) -> dict[str, Path]:
    """Return this host's, unfinished trainings' included, and those from other hosts."""
    home = settings.DATA_DIR / _CHECKPOINTS
    folders = {each.name: each for each in home.glob("[!.]*") if each.is_dir()}
    for checkpoint in Checkpoint.objects.filter(is_built_in=False):
        if not (checkpoint.folder / CARD).is_file():
            with suppress(InputError):
                folders[checkpoint.name] = checkpoint.weights
            if not (folders.get(checkpoint.name, home) / CARD).is_file():
                lost.append(checkpoint.name)
    return folders


def _files_in(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.rglob("*")) if path.is_file())


def _is_in_use() -> bool:
    packs = [folder.name for folder in (settings.FIXTURES_DIR / "packs").iterdir()]
    systems = json.loads((settings.FIXTURES_DIR / "systems.json").read_bytes())
    own: list[type[Model]] = [User, Conversation, Study, Endpoint, LanguageModel, *job_models()]
    return (
        any(model._default_manager.exists() for model in own)
        or Checkpoint.objects.filter(is_built_in=False).exists()
        or Corpus.objects.exclude(name=BUILT_IN_CORPUS).exists()
        or Pack.objects.exclude(name__in=packs).exists()
        or System.objects.exclude(name__in=systems).exists()
    )


def _unpack(path: Path, folder: Path) -> None:
    if not path.is_file():
        raise InputError("there is no such file")
    try:
        with zipfile.ZipFile(path) as archive:
            if not {database.FILE, _KEY} <= set(archive.namelist()):
                raise InputError("this zip is no backup of the portal")
            size = sum(member.file_size for member in archive.infolist())
            if size > shutil.disk_usage(folder.parent).free:
                raise InputError(f"it needs {size / 1e6:,.0f} MB, and the disk is too full")
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError("this is no backup, or it is damaged") from None
    except PermissionError as error:
        raise InputError(str(error.strerror)) from None
    (folder / _CHECKPOINTS).mkdir(exist_ok=True)
    (folder / _KEY).chmod(0o600)


def _swap_in(saved: Path, aside: Path) -> None:
    home = settings.DATA_DIR / _CHECKPOINTS
    home.mkdir(exist_ok=True)
    home.rename(aside)
    try:
        (saved / _CHECKPOINTS).rename(home)
        database.load(saved)
    except BaseException:
        shutil.rmtree(home, ignore_errors=True)
        aside.rename(home)
        raise
    (saved / _KEY).replace(settings.DATA_DIR / _KEY)
