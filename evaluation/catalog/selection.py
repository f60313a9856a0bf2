"""Choosing what a run or a training works with."""

from datetime import datetime
from functools import lru_cache

from dialogue_engine.packs import pack as engine
from evaluation.catalog.models import BUILT_IN_PACK, Corpus, Pack


def working_pack(corpus: Corpus, tables: Pack | None, at: datetime | None = None) -> engine.Pack:
    """Return the pack that a system sees: the given one, or else the corpus's bare schema."""
    if tables:
        return tables.load(at)
    if corpus.family == "multiwoz":
        return Pack.named(BUILT_IN_PACK).load().without_tables
    return _bare(corpus, corpus.created)


@lru_cache(maxsize=16)
def _bare(corpus: Corpus, _: object) -> engine.Pack:
    """One pack a corpus, as much is cached by pack. The date guards against an id used again."""
    return engine.Pack(corpus.schema)
