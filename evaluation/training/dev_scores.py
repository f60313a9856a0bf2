"""Scoring a new checkpoint on dev, for its card."""

from msgspec.structs import replace

from dialogue_engine.models.checkpoint import write_card
from evaluation.catalog.models import Checkpoint, Corpus, System
from evaluation.catalog.services import register_checkpoint
from evaluation.runs.models import Run
from evaluation.runs.services import plan_run, work_through

_DIALOGUES = 200
# The protocol that judges each stage by itself, and the metrics that are about it.
_JUDGED_BY = {
    "tracker": (
        "rollout",
        ("joint_goal_accuracy", "thesis_joint_goal_accuracy", "sgd_joint_goal_accuracy"),
    ),
    "policy": ("gold-state", ("action_f1_weighted",)),
    "responder": ("gold-acts", ("slot_error_rate", "bleu")),
}


def record_dev_scores(system: System, checkpoint: Checkpoint, corpus: str) -> None:
    protocol, names = _JUDGED_BY[checkpoint.stage]
    run = Run(
        system=system, corpus=Corpus.named(corpus), split="dev", protocol=protocol, limit=_DIALOGUES
    )
    work_through(plan_run(run))
    where = f"{corpus}, {run.dialogues} dev dialogues, {protocol}"
    figures = run.report.metrics
    scores = {
        f"{name} on {where}": round(figures[name].value, 4) for name in names if name in figures
    }
    write_card(checkpoint.folder, replace(checkpoint.card, dev_scores=scores))
    register_checkpoint(checkpoint.name, checkpoint.folder)
