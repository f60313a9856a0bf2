from argparse import ArgumentParser
from typing import Any

from dialogue_engine.dialogue import SPLITS
from dialogue_engine.errors import InputError
from evaluation.catalog.models import BUILT_IN_PACK, DEFAULT_SYSTEM, Pack, System
from evaluation.runs.models import Run
from evaluation.runs.services import work_through
from evaluation.runs.simulation import MAX_DIALOGUES, plan_simulation
from portal.management.base import positive
from portal.management.runs import ReportCommand


class Command(ReportCommand):
    help = "Let simulated users pursue goals with a system, and report how many succeed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--system", default=DEFAULT_SYSTEM)
        add("--pack", default=BUILT_IN_PACK)
        add("--dialogues", type=positive, default=100)
        add("--seed", type=int, default=0)
        add("--split", choices=SPLITS, default="test", help="of the corpus that this leaves behind")
        super().add_arguments(parser)

    def make(self, options: dict[str, Any]) -> Run:
        if options["dialogues"] > MAX_DIALOGUES or not 0 <= options["seed"] < 2**31:
            raise InputError(
                f"--dialogues can be {MAX_DIALOGUES:,} at most, and --seed is 0 or more"
            )
        system, pack = System.named(options["system"]), Pack.named(options["pack"])
        given = {name: options[name] for name in ("dialogues", "seed", "split")}
        return work_through(plan_simulation(Run(system=system, pack=pack, **given)))
