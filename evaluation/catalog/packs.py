"""Keeping a business's pack: previewing an upload, publishing it, and replacing it later."""

import tempfile
import uuid
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from dialogue_engine.dialogue import digest_of
from dialogue_engine.errors import InputError
from dialogue_engine.packs import pack as engine
from dialogue_engine.packs.loading import import_pack
from dialogue_engine.packs.sheets.grid import MAX_BYTES
from dialogue_engine.packs.sheets.summary import Choices, Summary
from dialogue_engine.packs.versions import next_version
from dialogue_engine.schema import settable
from evaluation.catalog.builtins import is_built_in
from evaluation.catalog.models import Pack, PackDraft
from evaluation.catalog.services import add_pack, check_new_name

_DRAFTS_KEPT = timedelta(days=7)


def replaced_by(name: str, replaces: bool) -> Pack | None:
    """Return the pack that an upload under a name would be the next version of, if any."""
    stored = Pack.objects.filter(name=name).first()
    if stored is None:
        check_new_name(Pack, name)
    elif is_built_in(stored) or stored.corpus_set.filter(family="multiwoz").exists():
        raise InputError(
            f"there is already a pack {name!r}, which comes with the portal or a corpus"
        )
    elif not replaces:
        raise InputError(f"there is already a pack {name!r}; replace it, or choose another name")
    return stored


def choices_of(stored: Pack | None) -> Choices:
    """Return what the owner chose for the last version, which holds for the next one too."""
    return (stored and stored.choices) or Choices()


@transaction.atomic
def store(name: str, content: engine.Pack, choices: Choices, replaces: Pack | None) -> Pack:
    """Store a new pack, or the next version of one."""
    pack = _replace(replaces, content) if replaces else add_pack(name, content)
    pack.choices = choices
    pack.save(update_fields=["choices"])
    return pack


def _replace(stored: Pack, content: engine.Pack) -> Pack:
    # Bookings are stored under this lock too.
    pack = Pack.objects.select_for_update(no_key=True).get(pk=stored.pk)
    old = pack.load()
    new = next_version(old, content)
    if (digest := digest_of(new)) != pack.digest:
        pack.versions.create(number=pack.version, content=old, digest=pack.digest)
        pack.content, pack.digest, pack.slots = new, digest, settable(new.schema)
        pack.version += 1
        pack.save(update_fields=["content", "digest", "slots", "version"])
    return pack


def new_draft(path: Path, file_name: str, name: str, replaces: bool) -> PackDraft:
    """Read an upload, and return its draft, which `save_draft` stores."""
    stored = replaced_by(name, replaces)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{file_name}: is over the limit of {MAX_BYTES >> 20} MiB")
    draft = PackDraft(name=name, replaces=stored, file_name=file_name, data=path.read_bytes())
    read_draft(draft, choices_of(stored))
    return draft


def read_draft(draft: PackDraft, choices: Choices) -> None:
    """Read a draft's file as the owner now chooses, into a pack that only trial chats can use."""
    content, summary = _read(draft, choices)
    draft.choices, draft.summary = choices, summary
    trial = draft.trial if draft.pk else Pack(name=f"draft {uuid.uuid4()}", is_draft=True)
    trial.content, trial.digest, trial.slots = content, digest_of(content), settable(content.schema)
    draft.trial = trial


@transaction.atomic
def save_draft(draft: PackDraft) -> None:
    if draft.pk:
        draft.trial.conversation_set.all().delete()  # They were about the rows as last read.
    else:
        for stale in PackDraft.objects.filter(created__lt=timezone.now() - _DRAFTS_KEPT):
            discard(stale)
    draft.trial.save()
    draft.save()


@transaction.atomic
def publish(draft: PackDraft, is_public: bool) -> Pack:
    if not PackDraft.objects.select_for_update().filter(pk=draft.pk).values_list("pk"):
        raise InputError("This upload has been published or discarded already.")
    pack = store(draft.name, draft.trial.load(), draft.choices, draft.replaces)
    pack.is_public = is_public
    pack.save(update_fields=["is_public"])
    discard(draft)
    return pack


@transaction.atomic
def discard(draft: PackDraft) -> None:
    draft.trial.conversation_set.all().delete()
    draft.trial.delete()


def _read(draft: PackDraft, choices: Choices) -> tuple[engine.Pack, Summary]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(draft.data)
        return import_pack(path, draft.file_name, choices, timezone.localdate())
