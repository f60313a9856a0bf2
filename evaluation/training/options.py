"""What a researcher asks of a training. The command's flags and the admin's form both give this."""

import shlex

from msgspec import Struct
from msgspec.structs import fields

from dialogue_engine.training.recipe import Recipe

_USUAL = Recipe("")


class Options(Struct, frozen=True):
    method: str
    corpus: tuple[str, ...]
    backbone: str = ""
    parent: str = ""
    system: str = ""
    focus: str = ""
    split: str = "train"
    hold_out: str = ""
    subset: float = 1.0
    synthetic: int = 0
    steps: int = _USUAL.steps
    batch_size: int = _USUAL.batch_size
    learning_rate: float = _USUAL.learning_rate
    rank: int = _USUAL.rank
    seed: int = _USUAL.seed
    dev: str = ""
    patience: int = _USUAL.patience
    check_every: int = _USUAL.check_every
    processes: int = 1
    decay: float = _USUAL.decay
    rewordings: str = ""

    def command(self, name: str) -> str:
        words = ["dialogue-portal", "train", self.method, "--name", name]
        words += [word for corpus in self.corpus for word in ("--corpus", corpus)]
        for field in fields(self)[2:]:
            if (value := getattr(self, field.name)) != field.default:
                words += [flag(field.name), str(value)]
        return shlex.join(words)


HELP = {
    "backbone": "a Hugging Face name or a folder (default: the one that the method ships on)",
    "parent": "a checkpoint to continue from, of this method or another",
    "system": "the system that the result takes its place in, and is compared with on dev",
    "focus": "a small corpus, such as corrections, to make up a quarter of the examples",
    "split": "train, or dev for labels that train lacks; never test",
    "hold_out": "a corpus whose dialogues are left out",
    "subset": "the share of each domain's dialogues to use, drawn with the seed",
    "synthetic": "how many simulated dialogues to add, on the corpora's tables or on invented ones",
    "rewordings": "SGD-X's folder or zip, whose schemas then stand in for most of SGD's",
    "steps": "how many batches to learn from",
    "batch_size": "examples in a batch, for each process",
    "learning_rate": "about 1.5e-3 suits LoRA, and 6e-4 all weights",
    "decay": "the share of the steps over which the rate falls to zero; 0 if more are to follow",
    "rank": "LoRA's rank; 0 trains every weight",
    "seed": "fixes the order, the augmentation and the subset",
    "dev": "a corpus whose dev split gives the dev loss and the card's score",
    "patience": "stop after this many checks without a better dev loss; 0 never stops early",
    "check_every": "steps between checks of the dev loss",
    "processes": "one for each GPU",
}


def flag(name: str) -> str:
    return "--from" if name == "parent" else f"--{name.replace('_', '-')}"
