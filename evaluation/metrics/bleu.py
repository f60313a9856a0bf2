"""Corpus BLEU as sacreBLEU computes it by default, and MultiWOZ's Combined score.

sacreBLEU itself takes longer than all other scoring together, so its counts are made here for
a whole corpus at once. The tests check them against it.
"""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from evaluation.metrics.bootstrap import Estimate, ratio
from evaluation.metrics.placeholders import standard_response, unknown_placeholders
from evaluation.metrics.scoring import Scores, Scoring

_ORDERS = 4
# The "13a" tokens: punctuation stands alone, except apostrophes, hyphens that follow a letter,
# and the points and commas inside numbers.
_SYMBOLS = r"""!"#$%&()*+/:;<=>?@\[\\\]^_`{|}~"""
_TOKEN = re.compile(rf"(?:[^\s.,{_SYMBOLS}-]+|(?<![0-9])-|(?<=[0-9])[.,](?=[0-9]))+|\S")


def score(scoring: Scoring, scores: Scores) -> None:
    label, standard = text_of(scoring)
    rows = list(_sentences(scoring, label))
    if scoring.is_simulated:
        scores.skip("a simulation has no reference responses", "bleu")
    elif not scoring.system_gives(label):
        scores.skip("the system gives no responses", "bleu")
    elif not rows:
        remedy = "import MultiWOZ 2.2, or give" if scoring.family == "multiwoz" else "give"
        scores.skip(f"the corpus has no reference responses; {remedy} a references file", "bleu")
    else:
        owners, hypotheses, references = zip(*rows, strict=True)
        if scoring.family == "multiwoz" and (unknown := unknown_placeholders(" ".join(hypotheses))):
            scores.warnings.append(
                f"Unknown placeholders were left out: {', '.join(unknown[:20])}."
            )
        counts = statistics([*map(standard, hypotheses)], [*map(standard, references)])
        by_dialogue = np.zeros((len(scoring.pairs), counts.shape[1]))
        np.add.at(by_dialogue, list(owners), counts)
        scores.add({"bleu": corpus_bleu(scoring.resampler.sums(by_dialogue))}, len(set(owners)))
    if {"inform", "success", "bleu"} <= scores.metrics.keys():
        inform, success, bleu = (scores.metrics[name] for name in ("inform", "success", "bleu"))
        combined = 50 * (inform.estimate + success.estimate) + bleu.estimate
        scores.add({"combined": combined}, min(inform.dialogues, bleu.dialogues))
    else:
        scores.skip("it needs Inform, Success and BLEU", "combined")


def text_of(scoring: Scoring) -> tuple[str, Callable[[str], str]]:
    """Return which of a turn's texts is scored, and what makes two of them comparable."""
    is_multiwoz = scoring.family == "multiwoz"
    return ("delexicalised", standard_response) if is_multiwoz else ("response", str.lower)


def _sentences(scoring: Scoring, label: str) -> Iterator[tuple[int, str, str]]:
    for index, pair in enumerate(scoring.pairs):
        if scoring.references is None:
            references = [getattr(turn, label) for turn in pair.gold.turns]
        else:
            references = scoring.references.get(pair.gold.id, [])
        # A turn that the system left out is an empty response.
        for (_, turn), reference in zip(pair.turns(), references, strict=False):
            if reference is not None:
                yield index, getattr(turn, label) or "", reference


def statistics(hypotheses: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
    """For each sentence: the reference's length, then matches and totals for each order."""
    count, vocabulary = len(hypotheses), dict[str, int]()
    sentences = [_TOKEN.findall(text) for text in (*hypotheses, *references)]
    lengths = np.array([len(tokens) for tokens in sentences])
    words = np.array([vocabulary.setdefault(t, len(vocabulary)) for s in sentences for t in s], int)
    owner = np.repeat(np.arange(2 * count), lengths)
    left = np.repeat(np.cumsum(lengths), lengths) - np.arange(len(words))
    result = np.zeros((count, 1 + 2 * _ORDERS))
    result[:, 0] = lengths[count:]
    # An n-gram's number also tells its sentence, so only a pair's own n-grams can match.
    at, grams = np.arange(len(words)), owner % count
    for order in range(_ORDERS):
        fits = left[at] > order
        at, grams = at[fits], grams[fits]
        keys = grams * len(vocabulary) + words[at + order]
        _, firsts, grams = np.unique(keys, return_index=True, return_inverse=True)
        is_ours = owner[at] < count
        ours, theirs = (
            np.bincount(grams[side], minlength=len(firsts)) for side in (is_ours, ~is_ours)
        )
        sentence = owner[at[firsts]] % count
        result[:, 1 + order] = np.bincount(sentence, np.minimum(ours, theirs), count)
        result[:, 1 + _ORDERS + order] = np.maximum(lengths[:count] - order, 0)
    return result


def corpus_bleu(totals: NDArray[np.float64]) -> Estimate:
    """Turn summed statistics, one row for each, into BLEU from 0 to 100."""
    reference_length, matches, grams = totals[0], totals[1 : 1 + _ORDERS], totals[1 + _ORDERS :]
    # An order with no match counts as half a match, the next such as a quarter, and so on.
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=0))
    precision = ratio(smoothed, grams, 0).prod(axis=0) ** (1 / _ORDERS)
    brevity = np.exp(np.minimum(0, 1 - ratio(reference_length, grams[0], np.inf)))
    bleu: Estimate = 100 * precision * brevity * (matches[0] > 0)
    return bleu
