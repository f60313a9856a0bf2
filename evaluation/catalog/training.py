"""Training a checkpoint on stored corpora, and adding it to the catalogue."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from msgspec.structs import replace

from dialogue_engine.dialogue import fingerprint
from dialogue_engine.models import checkpoint as engine
from dialogue_engine.simulation import synthetic
from dialogue_engine.training import trainer
from dialogue_engine.training.examples import TrainingSet
from dialogue_engine.training.methods import METHODS
from dialogue_engine.training.recipe import Recipe
from evaluation.catalog.models import Checkpoint, Corpus, System
from evaluation.catalog.selection import working_pack
from evaluation.catalog.services import check_new_name, model_store, register_checkpoint

_RULE_LABELS = (
    "MultiWOZ's training states were repaired by rule, and its user acts labelled by rule, "
    "with unclear turns left out of the loss."
)


@dataclass(frozen=True)
class Training:
    name: str
    method: str
    corpora: Sequence[Corpus]
    recipe: Recipe
    parent: Checkpoint | None
    # How many synthetic dialogues to add, shared between the corpora's packs.
    synthetic: int
    command: str

    @property
    def folder(self) -> Path:
        folder: Path = settings.DATA_DIR / "checkpoints" / self.name
        return folder


def train(job: Training, report: Callable[[trainer.Step], None]) -> System:
    """Train on the `train` splits alone. The result is a checkpoint and a system of one name."""
    check_new_name(Checkpoint, job.name)
    check_new_name(System, job.name)
    for corpus in job.corpora:
        corpus.check_split("train")
    real = [_training_set(corpus) for corpus in job.corpora]
    invented = _synthetic_sets(job)
    backbone = job.parent.card.backbone if job.parent else job.recipe.backbone
    recipe = replace(
        job.recipe,
        backbone=model_store().backbone(backbone),
        parent=str(job.parent.folder) if job.parent else "",
    )
    seconds = trainer.train(recipe, METHODS[job.method]([*real, *invented]), job.folder, report)

    before = job.parent.card if job.parent else engine.Card(job.method, backbone)
    data = {corpus.name: corpus.credit for corpus in job.corpora}
    services = {service for source in real for service in source.pack.schema}
    card = replace(
        before,
        data=before.data | data | ({"synthetic": synthetic.CREDIT} if invented else {}),
        commands=(*before.commands, job.command),
        seed=recipe.seed,
        minutes=round(before.minutes + seconds / 60, 1),
        examples=before.examples + recipe.steps * recipe.batch_size,
        notes=_RULE_LABELS if any(s.family == "multiwoz" for s in real) else before.notes,
        services=tuple(sorted({*before.services, *services})),
        dev_scores={},
    )
    seen = {fingerprint(dialogue) for source in real for dialogue in source.dialogues}
    seen |= job.parent.trained_on() if job.parent else set()
    (job.folder / engine.TRAINED_ON).write_text("\n".join(sorted(seen)) + "\n")
    engine.write_card(job.folder, card)
    (job.folder / trainer.PROGRESS).unlink()
    checkpoint = register_checkpoint(job.name, job.folder)
    return System.objects.create(name=job.name, checkpoint=checkpoint)


def record_dev_score(checkpoint: Checkpoint, label: str, value: float) -> None:
    scores = checkpoint.card.dev_scores | {label: round(value, 4)}
    engine.write_card(checkpoint.folder, replace(checkpoint.card, dev_scores=scores))
    checkpoint.card = register_checkpoint(checkpoint.name, checkpoint.folder).card


def _training_set(corpus: Corpus) -> TrainingSet:
    records = corpus.dialogues.filter(split="train").order_by("pk").values_list("record", flat=True)
    return TrainingSet(list(records), working_pack(corpus, corpus.tables()), corpus.family)


def _synthetic_sets(job: Training) -> list[TrainingSet]:
    packs = {pack.digest: pack for corpus in job.corpora if (pack := corpus.tables())}
    return [
        TrainingSet(
            synthetic.synthetic_dialogues(
                pack.load(), job.synthetic // len(packs), "train", f"{pack}/{job.recipe.seed}"
            ),
            pack.load(),
            "other",
        )
        for pack in packs.values()
        if job.synthetic
    ]
