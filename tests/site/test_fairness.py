"""Figures that were wrong, or that favoured one system over another."""

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from dialogue_engine.corpora import read_corpus
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.errors import InputError
from evaluation.catalog.models import Corpus
from evaluation.catalog.services import add_corpus, dialogue_row
from evaluation.runs.comparison import compare_runs
from evaluation.runs.models import Run
from evaluation.runs.scoring import score_again
from evaluation.training.leaks import HeldOut
from evaluation.training.material import gather
from evaluation.training.options import Options
from tests import samples
from tests.site.conftest import predicted

BOTH = {"test1": predicted(), "test2": predicted()}


def value(run, name):
    return run.report.metrics[name].value


def with_references(folder, references):
    samples.write(folder, {"p.json": BOTH, "r.json": references})
    call_command("score", folder / "p.json", corpus="multiwoz", references=folder / "r.json")
    return Run.objects.latest("pk")


def test_missing_turns_cost_bleu(scored, multiwoz):
    assert value(scored(multiwoz, {key: turns[:1] for key, turns in BOTH.items()}), "bleu") < 60


def test_only_figures_on_the_same_references_are_ranked_or_compared(run, researcher, tmp_path):
    other = with_references(tmp_path, {"test1": ["hello", "goodbye"]})
    [board] = researcher.get(reverse("leaderboard"), {"by": "bleu"}).context["boards"]
    assert (board.ranked, board.unranked) == ([run], {other: "different coverage"})
    dropped = compare_runs([run, other]).dropped
    assert dropped["bleu"] == dropped["combined"]
    assert dropped["bleu"] == "the runs were scored with different references"
    with pytest.raises(CommandError, match="none of the references is for a dialogue in the test"):
        with_references(tmp_path, {"sng1": ["hello"]})


def test_spans_that_count_tokens_fit_a_text_that_is_not_tokenised(tmp_path):
    files = samples.multiwoz()
    files["MW/data.json"]["TEST1.json"]["log"][1] |= {
        "text": "Yes, I've two: Elm Lodge, on 555 0100. It's in the north.",
        "span_info": [
            ["Hotel-Inform", "Choice", "2", 4, 4],
            ["Hotel-Inform", "Name", "elm lodge", 6, 7],
            ["Hotel-Inform", "Phone", "555 0100", 10, 11],
            ["Hotel-Inform", "Area", "north", 30, 30],
        ],
    }
    dialogues = {d.id: d for d in read_corpus(samples.write(tmp_path, files)).dialogues}
    wanted = "Yes, I've [choice]: [name], on [phone]. It's in the [area]."
    assert dialogues["TEST1"].turns[0].delexicalised == wanted


def test_the_standard_references_come_from_an_imported_multiwoz22(imported, tmp_path):
    dialogue = samples.multiwoz_dialogue()
    del dialogue["log"][2:]
    add_corpus(
        "old", read_corpus(samples.write(tmp_path / "old", {"val.json": {"PMUL1": dialogue}}))
    )
    samples.write(tmp_path, {"p.json": {"pmul1": [{"response": "call [value_phone] ."}]}})
    imported(samples.multiwoz22)
    call_command("score", tmp_path / "p.json", corpus="old", split="dev")
    report = Run.objects.get().report
    assert report.run["references_from"] == "multiwoz22" and "MultiWOZ 2.2" in report.warnings[0]


@pytest.mark.parametrize("key", ["state", "belief_state"])
def test_flat_keys_and_booleans_are_read(scored, multiwoz, key):
    state = {"hotel-area": "north", "hotel-pricerange": "cheap", "hotel-parking": True}
    run = scored(multiwoz, {"test1": [{key: state}]})
    assert run.protocol == "rollout"
    assert [(e.slot, e.predicted) for e in run.slot_errors.filter(index=0)] == [("parking", "yes")]


def test_a_key_that_may_be_the_state_is_named(scored, multiwoz):
    with pytest.raises(InputError, match="if 'my_states' is the predicted state"):
        scored(multiwoz, {"test1": [{"response": "hello", "my_states": {}}]})


def test_scoring_again_takes_tables_that_were_imported_since(scored, imported, tmp_path):
    files = {name: file for name, file in samples.multiwoz().items() if "_db" not in name}
    run = scored(add_corpus("bare", read_corpus(samples.write(tmp_path / "bare", files))), BOTH)
    assert "inform" in run.report.unavailable
    imported(samples.multiwoz)
    score_again(Run.objects.get())
    assert value(Run.objects.get(), "inform") == 1


def test_parts_and_copies_of_test_dialogues_are_never_trained_on(multiwoz):
    said = [Turn(f"This is what the user said in turn {number}.") for number in range(8)]
    dialogue_row(multiwoz, Dialogue("LONG", tuple(said), "test")).save()
    tests = HeldOut()
    assert tests.has(said[:4]) and tests.has([*said, Turn("thanks")])
    assert not tests.has([said[0], Turn("And a train."), Turn("For two, on Monday.")])
    before = len(gather(Options("tracker", ("multiwoz",))).real[0].dialogues)
    dialogue_row(Corpus.named("multiwoz"), Dialogue("COPY", tuple(said), "train")).save()
    assert len(gather(Options("tracker", ("multiwoz",))).real[0].dialogues) == before
