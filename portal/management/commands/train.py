import shlex
from argparse import ArgumentParser
from typing import Any

from msgspec.structs import fields

from dialogue_engine.errors import InputError
from dialogue_engine.methods.registry import METHODS
from evaluation.catalog.models import Checkpoint, System
from evaluation.runs.models import Run
from evaluation.training import services
from evaluation.training.options import HELP, Options, flag
from portal.management.base import PortalCommand


class Command(PortalCommand):
    help = "Train a checkpoint on corpora. Run the same command again to resume it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("method", choices=METHODS)
        parser.add_argument("--corpus", action="append", required=True, help="repeat for several")
        parser.add_argument("--name", help="of the checkpoint and its system (default: my-METHOD)")
        for field in fields(Options):
            if field.name in HELP:
                about = {"type": field.type, "default": field.default, "help": HELP[field.name]}
                parser.add_argument(flag(field.name), dest=field.name, **about)

    def handle(self, *, method: str, corpus: list[str], name: str | None, **given: Any) -> None:
        options = Options(method, tuple(corpus), **{field: given[field] for field in HELP})
        training = services.plan_training(name or f"my-{method}", options)
        if options.processes > 1:
            services.run_apart(training)
        else:
            from evaluation.training.work import work_on  # Late, as PyTorch takes seconds to load.

            work_on(training)
        training.refresh_from_db()
        if training.status != Run.Status.DONE:
            raise InputError(f"the training {training} {training.status}. {training.error}")
        for label, value in Checkpoint.named(training.name).card.dev_scores.items():
            self.stdout.write(f"{label}: {value}")
        self.stdout.write(f"Saved {training.folder}")
        if System.objects.filter(name=training.name).exists():
            self.stdout.write(f"Try it with: chat --system {shlex.quote(training.name)}")
