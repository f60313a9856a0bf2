"""Labelling a corpus's system turns with a tagger, where their acts are unknown."""

from collections.abc import Iterator

from msgspec.structs import replace
from tqdm import tqdm

from dialogue_engine.context import contexts_of
from dialogue_engine.corpora.corpus import Corpus as ReadCorpus
from dialogue_engine.dialogue import Dialogue
from dialogue_engine.errors import InputError
from dialogue_engine.pipeline import Stage
from dialogue_engine.systems import Part, runner
from evaluation.catalog.models import MODEL_LABELLED, Checkpoint, Corpus
from evaluation.catalog.selection import working_pack
from evaluation.catalog.services import add_corpus, check_new_name, model_store

_DIALOGUES_AT_ONCE = 64


def label_corpus(corpus: Corpus, tagger: Checkpoint, name: str, limit: int | None) -> Corpus:
    """Return a new corpus: the train split alone, with model-labelled acts."""
    check_new_name(Corpus, name)
    corpus.check_split("train")
    if tagger.stage != "tagger":
        raise InputError(f"the checkpoint {tagger} is a {tagger.stage}, not a tagger")
    pack = working_pack(corpus, corpus.tables())
    tag = runner(Part(tagger.card.method, tagger.weights), pack, model_store(for_batches=True))
    # By fingerprint, so that a limit takes an even mix of the corpus.
    rows = corpus.dialogues.filter(split="train").order_by("fingerprint", "key")[:limit]
    dialogues = list(rows.values_list("record", flat=True))
    labelled = [
        dialogue
        for start in tqdm(range(0, len(dialogues), _DIALOGUES_AT_ONCE), "Labelling", delay=1)
        for dialogue in _tagged(dialogues[start : start + _DIALOGUES_AT_ONCE], tag)
    ]
    credit = f"{corpus.credit} System acts are model-labelled, by {tagger}.".strip()
    read = ReadCorpus(MODEL_LABELLED, corpus.family, corpus.schema, labelled, credit)
    return add_corpus(name, read, corpus.tables())


def _tagged(dialogues: list[Dialogue], tag: Stage) -> Iterator[Dialogue]:
    unknown = {
        (dialogue.id, len(context.history)): context
        for dialogue in dialogues
        for context in contexts_of(dialogue.turns)
        if context.turn.acts is None and context.turn.response and context.turn.type != "chitchat"
    }
    tags = dict(zip(unknown, (c.turn.chosen for c in tag(list(unknown.values()))), strict=True))
    for dialogue in dialogues:
        turns = (
            replace(t, acts=tags.get((dialogue.id, n), t.acts))
            for n, t in enumerate(dialogue.turns)
        )
        yield replace(dialogue, turns=tuple(turns))
