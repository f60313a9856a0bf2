"""The error explorer and the comparison of runs."""

import pytest
from django.urls import reverse

from evaluation.annotation.models import Selection
from evaluation.runs.comparison import contrast
from tests.site.conftest import predicted


@pytest.mark.parametrize(
    ("query", "turns"),
    [
        ({}, [0]),
        ({"origin": "inherited"}, [1]),
        ({"origin": "all", "service": "hotel", "slot": "area", "kind": "wrong"}, [0, 1]),
        ({"kind": "missed"}, []),
        ({"service": "train"}, []),
    ],
)
def test_filters(researcher, run, query, turns):
    page = researcher.get(reverse("errors", args=[run.pk]), query).context["page"]
    assert [(error.index, error.predicted) for error in page] == [(n, "south") for n in turns]


def test_a_selection_reaches_the_annotators(researcher, annotator, run):
    researcher.post(reverse("errors", args=[run.pk]) + "?origin=inherited", {"all": ""})
    [turn] = Selection.objects.get().turns.all()
    assert (turn.conversation.gold.key, turn.index) == ("TEST2", 1)
    assert "Errors of run" in annotator.get(reverse("queues")).text


def test_gold_and_prediction_side_by_side(researcher, run):
    page = researcher.get(
        reverse("side_by_side", args=[run.pk, run.slot_errors.first().dialogue_id])
    ).text
    assert "<td>north</td><td>south" in page and "inherited" in page


def test_comparison_is_paired_and_lists_the_turns_that_differ(scored, multiwoz, run):
    better = scored(multiwoz, {"test1": predicted(), "test2": predicted()})
    result = contrast(better, run)
    gaps = {each.test.metric: each.test for each in result.differences}
    assert gaps["joint_goal_accuracy"].difference.value == 0.5
    assert [(p.key, p.position) for p in result.only_first_right] == [("TEST2", 0), ("TEST2", 1)]
    assert not result.only_second_right
    # Each run's own interval is wide, but in every resample the two move together.
    same = contrast(run, run).differences[0]
    assert same.first.high > same.first.low
    assert (same.test.difference.low, same.test.difference.high, same.test.p_value) == (0, 0, 1)


def test_comparison_uses_only_the_dialogues_that_both_cover(scored, multiwoz, run):
    result = contrast(scored(multiwoz, {"test1": predicted()}), run)
    assert (result.comparison.dialogues, result.differences[0].test.difference.value) == (1, 0)
