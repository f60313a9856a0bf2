"""Checks against the public corpora and published predictions, where the machine has them."""

import json
from collections import Counter
from functools import cache

import pytest

import evaluation
from dialogue_engine.corpora import read_corpus
from evaluation import metrics
from evaluation.metrics.scoring import Pair, Scoring
from tests.metrics.support import values

read_once = cache(read_corpus)


def scored(public_data, predictions):
    corpus = read_once(public_data / "corpora/multiwoz24.zip")
    references = public_data / "scoring/multiwoz22-test-references.json"
    report = evaluation.score(predictions, corpus, references=references)
    return {name: figure.value for name, figure in report.metrics.items()}


@pytest.mark.parametrize(
    ("system", "published"),
    [
        ("pptod", (83.1, 72.7, 18.2)),
        ("ubar", (83.4, 70.3, 17.6)),
        ("augpt", (76.6, 60.5, 16.8)),
        ("labes", (68.5, 58.1, 18.9)),
    ],
)
def test_published_scores(public_data, system, published):
    found = scored(public_data, public_data / f"scoring/predictions/{system}.json")
    ours = (100 * found["inform"], 100 * found["success"], found["bleu"])
    assert ours == pytest.approx(published, abs=0.06)


def test_dialogues_that_are_cut_short_lose_bleu(public_data, tmp_path):
    whole = json.loads((public_data / "scoring/predictions/ubar.json").read_text())
    half = {key: turns[: len(turns) // 2] for key, turns in whole.items()}
    (tmp_path / "half.json").write_text(json.dumps(half))
    assert round(scored(public_data, tmp_path / "half.json")["bleu"], 1) == 6.1


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("multiwoz24", (8437, 999, 1000)),
        ("multiwoz24-dev100", (0, 100, 0)),
        ("multiwoz22", (5756, 595, 0)),
        ("multiwoz21-dev-test", (0, 999, 1000)),
        ("fusedchat", (3663, 476, 505)),
        ("sgd", (12174, 2098, 2281)),
        ("convlab-camrest", (406, 135, 135)),
    ],
)
def test_gold_against_itself_is_perfect(public_data, name, sizes):
    corpus = read_corpus(public_data / f"corpora/{name}.zip")
    splits = Counter(dialogue.split for dialogue in corpus.dialogues)
    assert (splits["train"], splits["dev"], splits["test"]) == sizes
    pairs = [Pair(d, d.turns) for d in corpus.dialogues if d.split == "dev"]
    support = Counter(
        str(act) for pair in pairs for turn in pair.predicted for act in turn.acts or ()
    )
    found = values(
        metrics.score(Scoring(pairs, corpus.schema, corpus.family, corpus.seen_services, support))
    )
    assert found.pop("slot_error_rate", 0) == 0
    assert found.pop("bleu", 100) == pytest.approx(100)
    assert "joint_goal_accuracy" in found
    assert found == pytest.approx(dict.fromkeys(found, 1))
