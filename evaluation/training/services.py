"""Planning a training, starting its processes, and resuming it."""

import shutil
import socket
import sys
from functools import partial

from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from dialogue_engine.backends.checkpoint import CARD
from dialogue_engine.errors import InputError
from dialogue_engine.methods.registry import METHODS
from evaluation.catalog.models import Checkpoint, Corpus, System
from evaluation.catalog.services import check_new_name, checkpoint_home
from evaluation.jobs.children import start_command
from evaluation.jobs.queues import dispatch, register
from evaluation.runs.models import Run
from evaluation.training.models import Training
from evaluation.training.options import Options, flag

_AT_LEAST = {
    "steps": 1,
    "batch_size": 1,
    "check_every": 1,
    "processes": 1,
    "rank": 0,
    "synthetic": 0,
    "patience": 0,
    "seed": 0,
}


def check_training(name: str, options: Options) -> None:
    check_new_name(Checkpoint, name)
    if (checkpoint_home(name) / CARD).exists():
        raise InputError(f"{checkpoint_home(name)} holds a checkpoint; choose another name")
    for field, least in _AT_LEAST.items():
        if not least <= getattr(options, field) < 2**31:
            raise InputError(f"{flag(field)} must be {least} or more")
    if not (0 < options.learning_rate < 1 and 0 < options.subset <= 1):
        raise InputError("--learning-rate and --subset must lie between 0 and 1")
    if options.split not in ("train", "dev"):
        raise InputError("--split must be train or dev: test splits are for reporting only")
    for corpus in options.corpus:
        Corpus.named(corpus).check_split(options.split)
    _check_labels(options)
    if options.focus:
        Corpus.named(options.focus).check_split("train")
    if options.system:
        System.named(options.system)
    if options.hold_out:
        Corpus.named(options.hold_out)
    if options.dev:
        Corpus.named(options.dev).check_split("dev")
        if options.system:
            System.named(options.system).check_serves_corpus(Corpus.named(options.dev))
    elif options.patience:
        raise InputError("--patience needs --dev")
    if options.parent:
        # One method can start from what another has learnt, if their models are of one kind.
        method = Checkpoint.named(options.parent).card.method
        if METHODS[method].classifies != METHODS[options.method].classifies:
            raise InputError(
                f"the checkpoint {options.parent} is for {method}, "
                f"whose model cannot learn {options.method}"
            )
    if METHODS[options.method].stage != "tagger":
        check_new_name(System, name)


def _check_labels(options: Options) -> None:
    needed = "states" if METHODS[options.method].stage == "tracker" else "system acts"
    splits = [(name, options.split) for name in options.corpus] + [(options.focus, "train")]
    summaries = (Corpus.named(name).splits.get(split) for name, split in splits if name)
    if not options.synthetic and not any(each and each.labels[needed] for each in summaries):
        raise InputError(
            f"the method {options.method} learns from {needed}, and the {options.split} split of "
            f"{', '.join(options.corpus)} has none. Choose another corpus or split"
        )


@receiver(post_delete, sender=Training)
@receiver(post_delete, sender=Checkpoint)
def _free_the_disk(instance: Training | Checkpoint, **_: object) -> None:
    """A finished training's folder is its checkpoint's too, and goes with the later of the two."""
    name = instance.name
    if not any(model.objects.filter(name=name).exists() for model in (Training, Checkpoint)):
        transaction.on_commit(partial(shutil.rmtree, checkpoint_home(name), ignore_errors=True))


def plan_training(name: str, options: Options, is_queued: bool = False) -> Training:
    """Return a new training, or the unfinished one of that name, ready to go on."""
    check_training(name, options)
    earlier = Training.objects.filter(name=name).first()
    if (
        earlier
        and earlier.status != Run.Status.DONE
        and earlier.step
        and earlier.options != options
    ):
        raise InputError(
            f"a training {name!r} is under way with other settings. "
            f"Choose another name, or resume it with: {earlier.options.command(name)}"
        )
    status = Run.Status.RUNNING if earlier and earlier.is_attended() else Run.Status.QUEUED
    fields = {"options": options, "is_queued": is_queued, "status": status, "error": ""}
    return Training.objects.update_or_create(fields, name=name)[0]


def run_apart(training: Training) -> None:
    """Train in processes of its own, which free all their memory when they end."""
    launcher = []
    if training.options.processes > 1:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            meeting = ["--master-addr=127.0.0.1", f"--master-port={probe.getsockname()[1]}"]
        launcher = [
            "-m",
            "torch.distributed.run",
            f"--nproc-per-node={training.options.processes}",
            *meeting,
        ]
    loopback = {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}
    with start_command(["train_job", str(training.pk)], launcher, loopback) as process:
        if status := process.wait():
            training.fail(f"The training process ended with status {status}.")


def resume(training: Training) -> None:
    """From now on it is the workers', even if a command began it."""
    Training.objects.filter(pk=training.pk).update(is_queued=True)
    training.resume()
    dispatch(training)


register(Training, "train", run_apart)
