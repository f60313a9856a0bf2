"""The dialogues that a training learns from, and those that it is checked on."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from django.conf import settings

from dialogue_engine.acts import LEAST_SUPPORT
from dialogue_engine.corpora import businesses, rewordings
from dialogue_engine.dialogue import fingerprint
from dialogue_engine.errors import InputError
from dialogue_engine.methods.meanings.splicing import splice
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.packs.pack import Pack
from dialogue_engine.schema import Schema
from dialogue_engine.training.examples import Epochs, Example, TrainingSet
from dialogue_engine.training.sources import subset
from dialogue_engine.users import synthetic
from dialogue_engine.users.invented import PackInventor
from evaluation.catalog.models import MADE_HERE, Corpus, CorpusDialogue
from evaluation.catalog.selection import working_pack
from evaluation.training.options import Options

# A tree holds about twenty turns.
_DEV_EXAMPLES, _DEV_TREES = 500, 5
_DIALOGUES_A_PACK = 8
_FOCUS = 0.25


@dataclass(frozen=True)
class Material:
    real: list[TrainingSet]
    invented: list[TrainingSet]
    focus: list[TrainingSet]
    dev: list[Example]
    credits: dict[str, str]

    def fingerprints(self) -> set[str]:
        sources = (*self.real, *self.focus)
        return {fingerprint(dialogue) for source in sources for dialogue in source.dialogues}

    def epochs(self, method: str) -> Epochs:
        usual = METHODS[method].examples([*self.real, *self.invented])
        if not self.focus:
            return usual
        # Repeated, so that none of its acts is too rare to be learnt.
        few = METHODS[method].examples(self.focus * LEAST_SUPPORT)

        def epoch(random: Random) -> list[Example]:
            examples, wanted = usual(random), list[Example]()
            size = math.ceil(len(examples) * _FOCUS / (1 - _FOCUS))
            while len(wanted) < size and (more := few(random)):
                wanted += more
            if size and not wanted:
                raise InputError("the corpus to focus on has no turns with the labels needed")
            return examples + random.sample(wanted, size)

        return epoch


def gather(options: Options) -> Material:
    corpora = [Corpus.named(name) for name in options.corpus]
    held_out = CorpusDialogue.objects.filter(corpus__name=options.hold_out)
    left_out = set(held_out.values_list("fingerprint", flat=True))
    # A few dialogues stand in both the train and the test split of MultiWOZ.
    tests = CorpusDialogue.objects.filter(split="test").exclude(corpus__layout__in=MADE_HERE)
    left_out |= set(tests.values_list("fingerprint", flat=True))
    real = [
        _of(corpus, options.split, left_out, options.subset, options.seed) for corpus in corpora
    ]
    invented = list(_synthetic(real, options.synthetic, options.seed)) if options.synthetic else []
    credits = {corpus.name: corpus.credit for corpus in corpora}
    if invented:
        credits["synthetic"] = synthetic.CREDIT
    if options.method == "meanings":
        invented += _written(Random(options.seed))
        credits["businesses"] = businesses.CREDIT
    if options.rewordings:
        schemas = rewordings.read_rewordings(Path(options.rewordings), "train")
        real = [each for source in real for each in _reworded(source, schemas)]
        credits["sgd-x"] = rewordings.CREDIT
    dev = []
    if options.dev:
        random = Random(options.seed)
        dev = METHODS[options.method].examples(
            [_of(Corpus.named(options.dev), "dev", set(), 1, 0)]
        )(random)
        dev = random.sample(
            dev, min(len(dev), _DEV_TREES if dev and dev[0].sequels else _DEV_EXAMPLES)
        )
    focus = [Corpus.named(options.focus)] if options.focus else []
    credits |= {corpus.name: corpus.credit for corpus in focus}
    return Material(
        real, invented, [_of(corpus, "train", left_out, 1, 0) for corpus in focus], dev, credits
    )


def _written(random: Random) -> Iterator[TrainingSet]:
    """The built-in businesses, which alone have most of what a user can mean."""
    fixtures = settings.FIXTURES_DIR
    for each in businesses.read_businesses(fixtures / "businesses/train", fixtures / "packs"):
        yield TrainingSet(list(splice(each, random)), each.pack, "written")


def _reworded(source: TrainingSet, schemas: list[Schema]) -> Iterator[TrainingSet]:
    """Deal SGD's dialogues out among its own schema and the reworded ones."""
    if source.family != "sgd":
        yield source
        return
    own = source.pack.schema
    for number, schema in enumerate([own, *schemas]):
        dialogues = rewordings.reworded(source.dialogues[number :: len(schemas) + 1], own, schema)
        yield TrainingSet(dialogues, Pack(own | schema), source.family)


def _synthetic(real: list[TrainingSet], count: int, seed: int) -> Iterator[TrainingSet]:
    """Each corpus gets a share by its services. One without tables gets invented ones."""
    sources = {source.pack: source for source in real}
    inventors = {p: PackInventor(s.dialogues, p.schema) for p, s in sources.items() if not p.tables}
    sizes = {p: len(inventors[p].services if p in inventors else p.schema) for p in sources}
    for number, (pack, size) in enumerate(sizes.items()):
        share, random = count * size // max(sum(sizes.values()), 1), Random(f"{seed}/{number}")
        step = _DIALOGUES_A_PACK if pack in inventors else max(share, 1)
        for start in range(0, share, step):
            drawn = inventors[pack].draw(random) if pack in inventors else pack
            key, many = f"{seed}/{number}/{start}", min(step, share - start)
            yield TrainingSet(
                synthetic.synthetic_dialogues(drawn, many, "train", key), drawn, "other"
            )


def _of(corpus: Corpus, split: str, left_out: set[str], share: float, seed: int) -> TrainingSet:
    rows = corpus.dialogues.filter(split=split).order_by("pk").values_list("fingerprint", "record")
    dialogues = subset([record for mark, record in rows if mark not in left_out], share, seed)
    return TrainingSet(dialogues, working_pack(corpus, corpus.tables()), corpus.family)
