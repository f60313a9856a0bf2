"""Scoring a new checkpoint on dev, for its card and against its parent."""

from msgspec.structs import replace

from dialogue_engine.backends.checkpoint import write_card
from evaluation.catalog.models import Checkpoint, Corpus, System
from evaluation.catalog.services import register_checkpoint
from evaluation.runs.models import Run
from evaluation.runs.seen import corrected_for
from evaluation.runs.services import plan_run, work_through
from evaluation.training.models import Training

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


def plan_dev_runs(training: Training, system: System) -> None:
    protocol, _ = _JUDGED_BY[Checkpoint.named(training.name).stage]

    def planned(of: System) -> Run:
        about = {"split": "dev", "protocol": protocol, "limit": _DIALOGUES}
        run = Run(system=of, corpus=Corpus.named(training.options.dev), **about)
        return plan_run(run, without=corrected_for(system.pin()))

    training.dev_run = planned(system)
    if training.options.system:
        training.parent_run = planned(System.named(training.options.system))


def record_dev_scores(training: Training) -> None:
    if (run := training.dev_run) is None:
        return
    for each in filter(None, (run, training.parent_run)):
        work_through(each)
    checkpoint = Checkpoint.named(training.name)
    protocol, names = _JUDGED_BY[checkpoint.stage]
    where = f"{run.corpus}, {run.dialogues} dev dialogues, {protocol}"
    figures = run.report.metrics
    scores = {
        f"{name} on {where}": round(figures[name].value, 4) for name in names if name in figures
    }
    write_card(checkpoint.folder, replace(checkpoint.card, dev_scores=scores))
    register_checkpoint(checkpoint.name, checkpoint.folder)
