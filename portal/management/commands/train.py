import shlex
import sys
from argparse import ArgumentParser
from typing import Any

from tqdm import tqdm

from dialogue_engine.errors import InputError
from dialogue_engine.training.methods import METHODS
from dialogue_engine.training.recipe import Recipe
from evaluation.catalog.models import Checkpoint, Corpus
from portal.management.base import PortalCommand, positive

_USUAL = Recipe()


class Command(PortalCommand):
    help = "Train a checkpoint on the train splits of corpora. Run it again to resume."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("method", choices=METHODS)
        add("--corpus", action="append", required=True, help="repeat for several")
        add("--name", help="of the new checkpoint and its system (default: the method's)")
        add("--from", dest="parent", metavar="CHECKPOINT", help="continue from this checkpoint")
        add("--backbone", default=_USUAL.backbone, help="a Hugging Face name or a folder")
        add("--steps", type=positive, default=_USUAL.steps)
        add("--batch-size", type=positive, default=_USUAL.batch_size)
        add("--learning-rate", type=float, default=_USUAL.learning_rate)
        add("--rank", type=int, default=_USUAL.rank, help="LoRA's rank; 0 trains every weight")
        add("--seed", type=int, default=_USUAL.seed)
        add("--synthetic", type=positive, default=0, metavar="DIALOGUES", help="add this many")
        add("--dev", metavar="CORPUS", help="score the result on this corpus's dev split")

    def handle(self, **options: Any) -> None:
        if options["rank"] < 0 or not 0 < options["learning_rate"] < 1:
            raise InputError("--rank must be 0 or more, and --learning-rate between 0 and 1")
        corpora = [Corpus.named(name) for name in options["corpus"]]
        parent = Checkpoint.named(options["parent"]) if options["parent"] else None
        dev = Corpus.named(options["dev"]) if options["dev"] else None
        if dev:
            dev.check_split("dev")
        # Imported late, because PyTorch takes seconds to load.
        from dialogue_engine.training.trainer import Step
        from evaluation.catalog import training

        fields = ("backbone", "steps", "batch_size", "learning_rate", "rank", "seed")
        job = training.Training(
            name=options["name"] or options["method"],
            method=options["method"],
            corpora=corpora,
            recipe=Recipe(**{field: options[field] for field in fields}),
            parent=parent,
            synthetic=options["synthetic"],
            command=shlex.join(["dialogue-portal", *sys.argv[1:]]),
        )
        losses: list[float] = []
        bar = tqdm(total=job.recipe.steps, desc="Training", unit="step", mininterval=2)

        def report(step: Step) -> None:
            losses.append(step.loss)
            bar.set_postfix(loss=sum(losses[-100:]) / len(losses[-100:]), refresh=False)
            bar.update(step.number - bar.n)

        with bar:
            system = training.train(job, report)
        if dev:
            from portal.management.runs import dev_score

            label = f"joint_goal_accuracy on {dev}, dev, rollout"
            training.record_dev_score(system.checkpoint, label, dev_score(system, dev))
            self.stdout.write(f"{label}: {system.checkpoint.card.dev_scores[label]}")
        self.stdout.write(f"Saved {job.folder}. Try it with: chat --system {shlex.quote(job.name)}")
