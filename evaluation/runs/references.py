"""What a run's responses are scored against: a file, MultiWOZ 2.2's spans, or the corpus's own."""

from collections.abc import Sequence
from typing import NamedTuple

from dialogue_engine.corpora.predictions import check_references
from dialogue_engine.dialogue import Dialogue
from evaluation.catalog.models import Corpus
from evaluation.runs.models import Run

_STANDARD_LAYOUT = "MultiWOZ 2.2"


class Standard(NamedTuple):
    """A run's dialogues as an imported MultiWOZ 2.2 has them."""

    corpus: Corpus | None
    dialogues: dict[str, Dialogue]
    # None where the run has references of its own, or its corpus has more of them.
    references: dict[str, list[str]] | None


def check_run_references(run: Run) -> None:
    keys = run.corpus.dialogues.filter(split=run.split).values_list("key", flat=True)
    check_references(run.references, keys, f"the {run.split} split of {run.corpus}")


def standard_of(run: Run, golds: Sequence[Dialogue]) -> Standard:
    others = Corpus.objects.filter(layout=_STANDARD_LAYOUT).order_by("pk")
    is_wanted = golds and run.corpus.family == "multiwoz" and run.corpus.layout != _STANDARD_LAYOUT
    corpus = next((c for c in others if run.split in c.splits), None) if is_wanted else None
    if corpus is None:
        return Standard(None, {}, None)
    turns = {gold.id: len(gold.turns) for gold in golds}
    records = corpus.dialogues.filter(split=run.split).values_list("record", flat=True)
    # FusedChat has the same ids, with chit-chat put in.
    found = {each.id: each for each in records if turns.get(each.id) == len(each.turns)}
    references = {
        key: [turn.delexicalised or "" for turn in each.turns]
        for key, each in found.items()
        if _has_spans(each)
    }
    is_best = references and len(references) >= sum(map(_has_spans, golds))
    return Standard(
        corpus,
        found if len(found) == len(golds) else {},
        references if is_best and run.references is None else None,
    )


def _has_spans(dialogue: Dialogue) -> bool:
    return any(turn.delexicalised is not None for turn in dialogue.turns)
