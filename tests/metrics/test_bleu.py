import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from evaluation.metrics.bleu import corpus_bleu, statistics

_WORDS = (
    "the a NAME 4-star it's well-known 23.60 1,000 pounds. 5. (yes) ok? , 9:15 é a.m. - 3-4".split()
)
_SENTENCES = st.lists(st.sampled_from(_WORDS), max_size=14).map(" ".join)


@given(st.lists(st.tuples(_SENTENCES, _SENTENCES, _SENTENCES), min_size=1, max_size=6))
def test_bleu_agrees_with_sacrebleu(parts):
    ours, theirs = (
        [f"{shared} {a}" for shared, a, _ in parts],
        [f"{shared} {b}" for shared, _, b in parts],
    )
    found = corpus_bleu(statistics(ours, theirs).sum(axis=0)[:, None])[0]
    assert found == pytest.approx(sacrebleu.corpus_bleu(ours, [theirs]).score, abs=1e-6)
