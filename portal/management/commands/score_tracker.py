from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings

from dialogue_engine.corpora import rewordings, sentences, star
from dialogue_engine.corpora.businesses import read_businesses
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.systems import assemble
from evaluation.catalog import models
from evaluation.catalog.selection import working_pack
from evaluation.catalog.services import model_store
from evaluation.outputs import write_output
from evaluation.training import dev_sets
from portal.management.base import PortalCommand, positive

_Set = tuple[str, Iterator[dev_sets.Case]]
_TURNS_A_DIALOGUE = 8


class Command(PortalCommand):
    help = "Score a system's tracker on dev sets, with the checks and without."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--system", default=models.DEFAULT_SYSTEM)
        parser.add_argument("--corpus", action="append", default=[], help="repeat for several")
        parser.add_argument("--no-businesses", action="store_true", help="only the corpora")
        parser.add_argument("--rewordings", type=Path, help="SGD-X, to score SGD on its v5 too")
        parser.add_argument("--turns", type=positive, default=1000, help="about so many a set")
        parser.add_argument("--out", type=Path, help="a JSON Lines file for every case")

    def handle(self, *, system: str, corpus: list[str], out: Path | None, **given: Any) -> None:
        self._system, self._turns = models.System.named(system), given["turns"]
        corpora = [models.Corpus.named(name) for name in corpus]
        for each in corpora:
            each.check_split("dev")
        sets = [] if given["no_businesses"] else list(self._businesses())
        sets += (found for each in corpora for found in self._sets(each, given["rewordings"]))
        if out:
            write_output(out, lambda file: file.writelines(self._scored(sets)))
        else:
            list(self._scored(sets))

    def _scored(self, sets: list[_Set]) -> Iterator[bytes]:
        """Print each set's figures as soon as it is done, and yield its cases as JSON Lines."""
        for name, scoring in sets:
            cases = list(scoring)
            score, raw = dev_sets.scores(cases)
            self.stdout.write(f"{name}: {score:.3f} of {len(cases)}; {raw:.3f} without checks")
            self.stdout.flush()
            yield msgspec.json.Encoder().encode_lines({"set": name, **c._asdict()} for c in cases)

    def _pipeline(self, pack: Pack) -> Pipeline:
        system = self._system.pin().resolve()
        return assemble(system, pack, RehearsalDesk(pack), model_store(for_batches=True))

    def _businesses(self) -> Iterator[_Set]:
        fixtures = settings.FIXTURES_DIR
        businesses = read_businesses(fixtures / "businesses/dev", fixtures / "packs")
        yield "Businesses' turns", dev_sets.written_turns(businesses, self._turns, self._pipeline)

    def _sets(self, corpus: models.Corpus, reworded: Path | None) -> Iterator[_Set]:
        rows = corpus.dialogues.filter(split="dev").order_by("pk")
        dialogues, schema = list(rows.values_list("record", flat=True)), corpus.schema
        if corpus.layout == sentences.LAYOUT:
            town = models.Pack.named(models.BUILT_IN_PACK).load()
            chosen = dev_sets.sample(list(filter(dev_sets.is_testing, dialogues)), self._turns)
            yield f"{corpus}, sentences", dev_sets.sentences(chosen, schema, town, self._pipeline)
            return
        told = []
        if corpus.family == "sgd":
            told = [name for name in schema if name not in corpus.seen_services]
            dialogues = [d for d in dialogues if any(s in told for s in d.turns[0].intents or ())]
        chosen = dev_sets.sample(dialogues, max(1, self._turns // _TURNS_A_DIALOGUE))
        if corpus.layout == star.LAYOUT:
            yield f"{corpus}, dialogues", dev_sets.whole_tasks(chosen, schema, self._pipeline)
            return
        pipeline = self._pipeline(working_pack(corpus, corpus.tables()))
        what = "unseen services' frames" if told else "turns"
        yield f"{corpus}, {what}", dev_sets.joint_goals(chosen, pipeline, told)
        if told and reworded:
            furthest = rewordings.read_rewordings(reworded, "dev")[-1]
            chosen = rewordings.reworded(chosen, schema, furthest)
            pipeline = self._pipeline(Pack(schema | furthest))
            yield f"{corpus}, {what}, v5", dev_sets.joint_goals(chosen, pipeline, told)
