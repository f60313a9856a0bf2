"""Scoring from scripts and notebooks, with no server or data folder. docs/library.md shows it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import structs

from dialogue_engine.corpora.corpus import Corpus, act_support
from dialogue_engine.corpora.predictions import (
    Renamer,
    aligned,
    as_state,
    check_references,
    read_predictions,
    read_references,
)
from dialogue_engine.dialogue import Dialogue, Split, Turn, digest_of, sampled
from dialogue_engine.errors import InputError
from dialogue_engine.library import Bot, Location, load_pack
from dialogue_engine.packs.loading import with_tables
from dialogue_engine.packs.pack import Pack
from dialogue_engine.replay import PROTOCOLS, Protocol, replay
from dialogue_engine.shipped import BUILT_IN_PACK
from dialogue_engine.users.session import converse, task_key
from evaluation.metrics.scoring import Pair, Scoring
from evaluation.reports import comparison
from evaluation.reports.building import build_report
from evaluation.reports.report import Report

# The dialogue so far, the user's words and the system's in turn, gives the state.
Track = Callable[[list[str]], Mapping[str, Any]]


class Result(Report, frozen=True, kw_only=True):
    """A report that keeps the turns that it scored, so that it can be compared with others."""

    scoring: Scoring

    def __repr__(self) -> str:
        figures = (f"{name} {found.value:.4f}" for name, found in self.metrics.items())
        return "\n  ".join([self.caption, *figures])


def evaluate(
    system: Track | Bot,
    corpus: Corpus,
    split: Split = "test",
    *,
    limit: int | None = None,
    protocol: Protocol = "rollout",
    name: str | None = None,
) -> Result:
    """Run a function, or a loaded system, over a split. `limit` takes a seeded sample."""
    if protocol not in (PROTOCOLS if isinstance(system, Bot) else ("rollout",)):
        raise InputError(f"this system cannot be run under the protocol {protocol!r}")
    if limit is not None and limit < 1:
        raise InputError("the limit must be 1 or more")
    golds, tables = sorted(sampled(_split(corpus, split), limit), key=_id), _tables(corpus)
    if isinstance(system, Bot):
        bare = load_pack().without_tables if corpus.family == "multiwoz" else Pack(corpus.schema)
        pipeline = system.pipeline(tables or bare, for_batches=True)
        predicted = replay(pipeline, golds, protocol, tells_frames=corpus.family == "sgd") or []
        name = name or system.name
    else:
        rename = Renamer(corpus.family, corpus.schema)
        predicted = [[*map(rename.turn, _tracked(system, gold))] for gold in golds]
        name = name or str(getattr(system, "__name__", type(system).__name__))
    return _result(name, corpus, split, protocol, [*map(Pair, golds, predicted)], tables)


def score(
    predictions: Location,
    corpus: Corpus,
    split: Split = "test",
    *,
    references: Location | None = None,
    name: str | None = None,
) -> Result:
    """Score a predictions file, as the command `score` does."""
    path, golds = Path(predictions), {gold.id: gold for gold in _split(corpus, split)}
    found = read_predictions(path, corpus.family, path.name, split, corpus.schema)
    place = f"the {split} split of the corpus"
    pairs = [Pair(golds[key], turns) for key, turns in aligned(found, golds, place)]
    given = read_references(Path(references), corpus.family) if references else None
    check_references(given, golds, place)
    has_states = any(turn.state is not None for pair in pairs for turn in pair.predicted)
    protocol: Protocol = "rollout" if has_states else "gold-state"
    return _result(name or path.stem, corpus, split, protocol, pairs, _tables(corpus), given)


def simulate(
    system: Bot, pack: Location | Pack = BUILT_IN_PACK, dialogues: int = 100, seed: int = 0
) -> Result:
    """Have simulated users talk to a system, as the command `simulate` does with no wording."""
    tables = load_pack(pack)
    keys = [task_key(seed, number) for number in range(1, dialogues + 1)]
    held = converse(system.pipeline(tables, for_batches=True), keys, "test") or []
    corpus = Corpus("simulation", "other", tables.schema, [meant for meant, _ in held])
    pairs = [Pair(*each) for each in held]
    return _result(system.name, corpus, "test", "rollout", pairs, tables, is_simulated=True)


def compare(*results: Result, metrics: Sequence[str] = ()) -> comparison.Comparison:
    """Set results in one table, on the dialogues that they share, with paired tests."""
    if len(results) < 2:
        raise InputError("a comparison needs two results or more")
    if len({result.run["corpus_digest"] for result in results}) > 1:
        raise InputError("results can be compared only on the same split, or the same tasks")
    shared = set.intersection(*({pair.gold.id for pair in r.scoring.pairs} for r in results))
    if not shared:
        raise InputError("these results have no dialogue in common")
    entries = [
        comparison.Entry(str(each.run["system"]), each.scoring.within(shared), each.run)
        for each in results
    ]
    return comparison.compare(entries, metrics)


def _id(dialogue: Dialogue) -> str:
    return dialogue.id


def _split(corpus: Corpus, split: Split) -> list[Dialogue]:
    if found := sorted((each for each in corpus.dialogues if each.split == split), key=_id):
        return found
    splits = ", ".join(sorted({each.split for each in corpus.dialogues}))
    raise InputError(f"the corpus has no {split} split; it has {splits}")


def _tables(corpus: Corpus) -> Pack | None:
    return with_tables(load_pack(), corpus.tables) if corpus.tables else None


def _tracked(track: Track, gold: Dialogue) -> list[Turn]:
    said, turns = [], []
    for number, turn in enumerate(gold.turns, 1):
        said.append(turn.utterance)
        state = track(list(said))
        if not isinstance(state, Mapping):
            raise InputError(
                f"turn {number} of {gold.id}: the function gave {state!r:.60}, "
                "and not a state such as {'hotel': {'area': 'north'}}"
            )
        turns.append(Turn(turn.utterance, state=as_state(state)))
        said.append(turn.response or "")
    return turns


def _result(
    name: str,
    corpus: Corpus,
    split: Split,
    protocol: Protocol,
    pairs: list[Pair],
    tables: Pack | None,
    references: dict[str, list[str]] | None = None,
    is_simulated: bool = False,
) -> Result:
    scoring = Scoring(
        pairs,
        corpus.schema,
        corpus.family,
        corpus.seen_services,
        act_support(corpus.dialogues),
        tables,
        references,
        was_given_acts=protocol == "gold-acts",
        is_simulated=is_simulated,
    )
    whole = _split(corpus, split)
    # What simulated users say depends on the system, but their tasks do not.
    content = [tables, whole[0].id] if is_simulated else whole
    run: dict[str, str | int | None] = {
        "system": name,
        "corpus": corpus.layout,
        "split": split,
        "protocol": protocol,
        "corpus_layout": corpus.layout,
        "corpus_digest": digest_of(content),
        "references_digest": digest_of(references) if references else None,
    }
    report, _ = build_report(scoring, run, len(whole))
    return Result(**structs.asdict(report), scoring=scoring)
