from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.annotation.question_files import read_questions
from evaluation.catalog.models import LanguageModel
from evaluation.jobs.working import work_through
from evaluation.judging.models import Judging
from evaluation.judging.services import plan_judging, work_on
from evaluation.runs.models import Run
from portal.management.base import positive
from portal.management.runs import ReportCommand


class Command(ReportCommand):
    help = "Have a model answer questions about a run's conversations, or its turns."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("run", metavar="RUN", help="its number or its name")
        add("--model", required=True)
        add("--questions", dest="file", type=Path, required=True, metavar="FILE", help="in YAML")
        add("--turns", action="store_true", help="judge each turn, not each conversation")
        add("--against", metavar="RUN", help="a rival, for questions of the kind preference")
        add("--limit", type=positive, metavar="DIALOGUES", help="a seeded sample")
        super().add_arguments(parser)

    def make(self, options: dict[str, Any]) -> Run:
        run, model = Run.objects.named(options["run"]), LanguageModel.named(options["model"])
        rival = Run.objects.named(options["against"]) if options["against"] else None
        judging = Judging(model=model, of_turns=options["turns"], limit=options["limit"])
        judging = plan_judging(judging, run, read_questions(options["file"]), rival)
        work_through(judging, work_on)
        tokens = judging.usage.input_tokens + judging.usage.output_tokens
        self.stdout.write(f"Judging {judging.pk}: {judging.done:,} calls, {tokens:,} tokens")
        return run
