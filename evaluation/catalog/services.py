"""Adding packs, corpora and checkpoints to the catalogue. Each is stored whole or not at all."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction

from dialogue_engine.backends import checkpoint as engine
from dialogue_engine.backends.runtime import ModelStore
from dialogue_engine.corpora.corpus import Corpus as ReadCorpus
from dialogue_engine.corpora.corpus import act_support
from dialogue_engine.dialogue import SPLITS, Dialogue, digest_of, fingerprint
from dialogue_engine.errors import InputError
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.packs.loading import with_tables
from dialogue_engine.packs.pack import Pack as ReadPack
from dialogue_engine.schema import settable
from evaluation.catalog import shelf
from evaluation.catalog.models import (
    ANY_PACK_SYSTEM,
    BUILT_IN_PACK,
    DEFAULT_SYSTEM,
    Checkpoint,
    Corpus,
    CorpusDialogue,
    Named,
    Pack,
    SplitSummary,
    System,
    valid_name,
)

LABELS = {
    "state": "states",
    "type": "turn types",
    "intents": "intents",
    "user_acts": "user acts",
    "acts": "system acts",
    "response": "responses",
    "delexicalised": "response spans",
}


def model_store(for_batches: bool = False) -> ModelStore:
    return ModelStore(
        settings.MODELS_DIR, settings.BACKBONES_DIR, settings.MODEL_RUNTIME, for_batches
    )


def check_new_name(model: type[Named], name: str) -> None:
    try:
        valid_name(name)
    except ValidationError as error:
        raise InputError(f"{name!r}: {error.message}") from None
    if model._default_manager.filter(name=name).exists():
        raise InputError(f"there is already a {model._meta.verbose_name} {name!r}")


def add_pack(name: str, content: ReadPack, is_public: bool = False) -> Pack:
    check_new_name(Pack, name)
    return Pack.objects.create(
        name=name,
        content=content,
        digest=digest_of(content),
        slots=settable(content.schema),
        is_public=is_public,
    )


def check_new_corpus(name: str, read: ReadCorpus) -> None:
    check_new_name(Corpus, name)
    # The very same pack may be left from an earlier import of the corpus.
    if (
        read.tables
        and not Pack.objects.filter(name=name, digest=digest_of(_pack_of(read))).exists()
    ):
        check_new_name(Pack, name)


def add_corpus(name: str, read: ReadCorpus, pack: Pack | None = None) -> Corpus:
    """Store a corpus. If it brings MultiWOZ's tables, they become a pack of the same name."""
    check_new_corpus(name, read)
    splits = {split: [d for d in read.dialogues if d.split == split] for split in SPLITS}
    corpus = Corpus(
        name=name,
        layout=read.layout,
        family=read.family,
        credit=read.credit,
        schema=read.schema,
        seen_services=list(read.seen_services),
        splits={split: summarise(dialogues) for split, dialogues in splits.items() if dialogues},
        act_support=act_support(read.dialogues),
        pack=pack,
    )
    rows = [dialogue_row(corpus, dialogue) for dialogue in read.dialogues]
    with transaction.atomic():
        if read.tables:
            corpus.pack = Pack.objects.filter(name=name).first() or add_pack(name, _pack_of(read))
        corpus.save()
        CorpusDialogue.objects.bulk_create(rows, batch_size=500)
    return corpus


def dialogue_row(corpus: Corpus, dialogue: Dialogue) -> CorpusDialogue:
    return CorpusDialogue(
        corpus=corpus,
        split=dialogue.split,
        key=dialogue.id,
        turns=len(dialogue.turns),
        fingerprint=fingerprint(dialogue),
        record=dialogue,
    )


def checkpoint_home(name: str) -> Path:
    folder: Path = settings.DATA_DIR / "checkpoints" / name
    return folder


def register_checkpoint(name: str, folder: Path, is_built_in: bool = False) -> Checkpoint:
    read = engine.Checkpoint(folder)
    base = settings.FIXTURES_DIR if is_built_in else settings.DATA_DIR
    location = folder.relative_to(base) if folder.is_relative_to(base) else folder
    fields = {"location": str(location), "card": read.card, "digest": read.digest}
    if not is_built_in:
        shelf.put(folder, read.digest)
    fields["stage"] = METHODS[read.card.method].stage
    return Checkpoint.objects.update_or_create(fields, name=name, is_built_in=is_built_in)[0]


def add_system_for(checkpoint: Checkpoint, like: str = "") -> System | None:
    """Return a system to try a checkpoint in: another, with that one part replaced."""
    if checkpoint.stage == "tagger":
        return None
    base = System.objects.filter(name=like).first()
    parts = {"tracker": Checkpoint.named(DEFAULT_SYSTEM)}
    parts |= {part.stage: part for part in base.checkpoints()} if base else {}
    return System.objects.create(name=checkpoint.name, **parts | {checkpoint.stage: checkpoint})


def system_for(pack: Pack, systems: Iterable[System]) -> System | None:
    """Return the system to offer first for a pack: the default one, if that can serve it."""
    usual = (DEFAULT_SYSTEM, ANY_PACK_SYSTEM)
    able = [system for system in systems if system.can_serve(pack)]
    return min(able, key=lambda s: [s.name != name for name in usual], default=None)


def named_or_usual_system(name: str | None, pack: Pack) -> System:
    usual = None if name else system_for(pack, System.objects.all())
    system = usual or System.named(name or DEFAULT_SYSTEM)
    system.check_serves_pack(pack)
    return system


def load_models(system: System) -> None:
    for checkpoint in system.checkpoints():
        model_store().load(checkpoint.weights)


def _pack_of(read: ReadCorpus) -> ReadPack:
    return with_tables(Pack.named(BUILT_IN_PACK).load(), read.tables)


def summarise(dialogues: list[Dialogue]) -> SplitSummary:
    turns = [turn for dialogue in dialogues for turn in dialogue.turns]
    labels = {
        name: sum(getattr(t, field) is not None for t in turns) for field, name in LABELS.items()
    }
    labels["goals"] = sum(len(dialogue.turns) for dialogue in dialogues if dialogue.goals)
    return SplitSummary(len(dialogues), len(turns), labels, digest_of(dialogues))
