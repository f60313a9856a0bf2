from argparse import ArgumentParser
from typing import Any

from dialogue_engine.dialogue import SPLITS
from dialogue_engine.errors import InputError
from dialogue_engine.users.served import PERSONAS
from evaluation.catalog.models import BUILT_IN_PACK, Corpus, Pack
from evaluation.catalog.services import named_or_usual_system
from evaluation.runs.models import Run, Setup
from evaluation.runs.services import work_through
from evaluation.runs.simulation import MAX_DIALOGUES, plan_simulation, usual_wording, with_opening
from portal.management.base import positive
from portal.management.runs import ReportCommand


class Command(ReportCommand):
    help = "Let simulated users pursue goals with a system, and report how many succeed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--system", help="default: the first that can serve the pack")
        add("--pack", default=BUILT_IN_PACK)
        add("--dialogues", type=positive, default=100)
        add("--seed", type=int, default=0)
        add("--split", choices=SPLITS, default="test", help="of the corpus that this leaves behind")
        about = "whose dev split the users borrow from, or none (default: the best that fits)"
        add("--wording", metavar="CORPUS", help=about)
        add("--trials", type=positive, default=1, metavar="K", help="of each goal, for pass_k")
        add("--user", default="", metavar="MODEL", help="to play the users (default: rules)")
        add("--persona", choices=PERSONAS, default="", help="default: drawn for each goal")
        add("--from", type=positive, metavar="CONVERSATION", help="the number of one to carry on")
        add("--after", type=positive, metavar="TURNS", help="how many of its turns to keep")
        super().add_arguments(parser)

    def make(self, options: dict[str, Any]) -> Run:
        if options["dialogues"] > MAX_DIALOGUES or not 0 <= options["seed"] < 2**31:
            raise InputError(
                f"--dialogues can be {MAX_DIALOGUES:,} at most, and --seed is 0 or more"
            )
        pack, wording = Pack.named(options["pack"]), options["wording"]
        system = named_or_usual_system(options["system"], pack)
        given = {name: options[name] for name in ("dialogues", "seed", "split")}
        asked = Setup(options["user"], options["persona"], options["trials"])
        given["setup"] = with_opening(asked, options["from"], options["after"], pack)
        if wording != "none":
            given["wording"] = Corpus.named(wording) if wording else usual_wording(pack)
        return work_through(plan_simulation(Run(system=system, pack=pack, **given)))
