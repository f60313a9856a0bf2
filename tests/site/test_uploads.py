import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from dialogue_engine.errors import InputError
from evaluation.catalog.models import Corpus, CorpusDialogue, Pack
from evaluation.runs.models import Run
from evaluation.runs.uploads import add_upload, read_upload
from tests import samples
from tests.site.conftest import predicted


def values(run):
    return {name: figure.value for name, figure in run.report.metrics.items()}


def test_right_predictions_are_perfect_however_they_are_spelt(scored, multiwoz):
    found = values(scored(multiwoz, {"test1": predicted(), "TEST2.json": predicted("NORTH")}))
    names = ("joint_goal_accuracy", "inform", "success", "bleu", "combined")
    assert [found[name] for name in names] == [1, 1, 1, 100, 200]


def test_half_the_dialogues_are_marked_beside_every_figure_and_never_ranked(
    scored, multiwoz, run, researcher
):
    half = scored(multiwoz, {"test1": predicted()})
    page = researcher.get(reverse("run", args=[half.pk])).text
    assert page.count("50% of the split") > len(half.report.metrics)
    [board] = researcher.get(reverse("leaderboard")).context["boards"]
    assert (board.ranked, board.unranked) == ([run], {half: "part of the split"})


def test_too_few_turns_are_named_and_count_as_wrong(scored, multiwoz):
    run = scored(multiwoz, {"test1": predicted()[:1], "test2": predicted()})
    assert values(run)["joint_goal_accuracy"] == 0.75
    assert "TEST1" in run.report.warnings[0]


def test_a_slot_that_the_corpus_lacks_is_invented_and_listed(scored, multiwoz):
    turns = predicted()
    turns[0]["state"]["restaurant"] = {"stars": "4"}
    run = scored(multiwoz, {"test1": turns})
    assert (values(run)["joint_goal_accuracy"], run.report.invented_slots) == (
        0.5,
        {"restaurant-stars": 1},
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"dev1": predicted()}, "DEV1 is not in the test split"),
        ({"test1": predicted() * 2}, "TEST1 has 2 turns, but 4"),
        ({"test1": predicted(), "TEST1.json": predicted()}, "TEST1 is predicted twice"),
        (
            {"test1": [predicted()[0], {"response": "x"}]},
            "turn 2 of the dialogue TEST1 has no state",
        ),
        ({"test1": [{"state": []}]}, r"dialogue test1, turn 1: .*in state"),
        ({"test1": [{"other": {}}]}, "neither states nor responses"),
        ({}, "no predictions"),
        ("not json", "malformed"),
    ],
)
def test_a_bad_file_is_refused_and_leaves_no_run(scored, multiwoz, content, message):
    with pytest.raises(InputError, match=rf"predictions\.json.*{message}"):
        scored(multiwoz, content)
    assert not Run.objects.exists()


def test_an_sgd_file_is_not_credited_with_the_corpuss_own_responses(scored, imported):
    found = values(scored(imported(samples.sgd), samples.sgd()["test/dialogues_001.json"]))
    assert found["sgd_joint_goal_accuracy_unseen"] == 1 and "bleu" not in found


def upload(name, content):
    return SimpleUploadedFile(name, json.dumps(content).encode())


def test_predictions_and_references_through_the_admin(researcher, multiwoz):
    def post(content):
        fields = {"name": "theirs", "corpus": multiwoz.pk, "split": "test", "protocol": "rollout"}
        references = upload("r.json", {"test1": ["something else entirely", "quite different"]})
        files = {"file": upload("p.json", content), "references_file": references}
        return researcher.post(reverse("admin:runs_upload_add"), fields | files, follow=True)

    assert "p.json: the dialogue NOPE is not in" in post({"nope": predicted()}).text
    assert "Automatic metrics" in post({"test1": predicted()}).text
    assert values(Run.objects.get())["bleu"] == 0


def test_a_corpus_through_the_admin_is_imported_whole_or_not_at_all(researcher, tmp_path):
    def post(content):
        with samples.write(tmp_path / "mine.zip", content).open("rb") as file:
            return researcher.post(
                reverse("admin:catalog_corpus_add"), {"name": "mine", "file": file}, follow=True
            )

    broken = samples.multiwoz()
    broken["MW/data.json"]["TEST2.json"]["log"][1] = 7
    assert "MW/data.json, dialogue TEST2.json" in post(broken).text
    assert not CorpusDialogue.objects.filter(corpus__name="mine").exists()
    page = post(samples.multiwoz()).text
    assert "Budzianowski" in page and "SNG11" in page
    assert Corpus.named("mine").pack == Pack.named("mine")
    assert "already exists" in post(samples.multiwoz()).text


def test_slots_are_matched_with_the_corpuss_own_spelling(imported, tmp_path):
    path = samples.write(
        tmp_path, {"p.json": {"CAFE-0": [{"state": {"Cafe": {"Price Range": "cheap"}}}]}}
    )
    run = Run(name="theirs", corpus=imported(samples.unified), split="dev")
    assert (
        values(add_upload(run, read_upload(run, path / "p.json", "p.json")))["joint_goal_accuracy"]
        == 1
    )


def test_of_a_whole_sgd_archive_only_the_split_is_scored(imported, tmp_path):
    run = Run(name="gold", corpus=imported(samples.sgd))
    dialogues = read_upload(run, samples.write(tmp_path / "all.zip", samples.sgd()), "all.zip")
    assert values(add_upload(run, dialogues))["sgd_joint_goal_accuracy"] == 1
