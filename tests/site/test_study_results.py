"""What comes of a study's answers: results, downloads, adjudication and a corpus."""

import io
import json
from random import Random

import openpyxl
import pytest
from django.urls import reverse

from dialogue_engine.errors import InputError
from evaluation.annotation.services import select_turns
from evaluation.studies.corrections import publish
from evaluation.studies.exports import STUDY_FORMATS
from evaluation.studies.models import Assignment
from evaluation.training.material import gather
from evaluation.training.models import Training
from tests.site.conftest import answered, as_shown, predicted
from tests.site.studies import Annotator, downloaded, mean, rows_of, set_up, tables

AWKWARD = '=1+1, "café"\n<b>'


@pytest.fixture
def study(researcher, annotator, run):
    """Two accept all four turns and rate them 5 and 4. A third rejects all, and rates them 1."""
    made = set_up(researcher, "review", source=f"run-{run.pk}", overlap=3)
    Annotator(made, annotator).answer_all(q1=5, q2=[0, 2], q3=AWKWARD)
    Annotator(made).answer_all(q1=4)
    Annotator(made).answer_all(q1=1, state_verdict="wrong")
    return made


def test_excluding_an_annotator_changes_the_results_and_deletes_nothing(researcher, study):
    url = reverse("annotator", args=[study.pk, 3])
    assert mean(tables(researcher, study), "How good") == pytest.approx(10 / 3)
    researcher.post(url, {"exclude": ""})
    found = tables(researcher, study)
    assert (mean(found, "How good"), mean(found, "misunderstands")) == (4.5, 0.5)
    assert Assignment.objects.filter(status="done").count() == 12
    assert set(study.items.values_list("places", flat=True)) == {1}
    # The metric marks half the turns wrong, and both of the others accept them.
    [overruled] = found["overruled"]
    assert (overruled["Marked wrong"], overruled["Of those, accepted"]["value"]) == (2, 1)
    researcher.post(url, {"include": ""})
    assert mean(tables(researcher, study), "How good") == pytest.approx(10 / 3)


def test_the_whole_run_is_estimated_only_from_a_random_sample(researcher, town_run):
    drawn = set_up(researcher, "review", source=f"run-{town_run.pk}", sample=15, overlap=1)
    places = town_run.conversations.values_list("gold", "turns__index")[:15]
    picked = select_turns("Picked", town_run, places)
    chosen = set_up(researcher, "review", source=f"selection-{picked.pk}", overlap=1)
    for study in (drawn, chosen):
        Annotator(study).answer_all(q1=3)
    state = tables(researcher, drawn)["estimates"][0]
    assert state["The metric"] == town_run.report.metrics["joint_goal_accuracy"].value
    assert state["Estimate"]["low"] < state["Estimate"]["value"] == 1
    assert tables(researcher, chosen)["estimates"] == []
    assert "hand-picked" in researcher.get(reverse("study", args=[chosen.pk])).text


def test_three_systems_are_ranked(researcher, scored, multiwoz):
    def saying(word):
        turns = [turn | {"response": word} for turn in predicted()]
        return scored(multiwoz, {"test1": turns, "test2": turns})

    runs = [saying(word) for word in ("bad", "best", "fair")]
    study = set_up(researcher, "pairwise", runs=[run.pk for run in runs], overlap=1)
    person = Annotator(study)
    while person.assignment:
        a, b = (
            ["bad", "fair", "best"].index(o.response) for o, _ in person.page.context["outputs"]
        )
        person.post(q1="a" if a > b else "b")
    found = tables(researcher, study)
    assert [row["System"] for row in found["ranks"]] == [str(runs[n]) for n in (1, 2, 0)]
    assert [row["Win rate"]["value"] for row in found["win_rates"]] == [0, 0, 1]


def test_downloads_are_pseudonymous_and_keep_text_as_text(researcher, annotator, study):
    annotator.person.places.update(name="Secret Name", prolific_pid="secretpid")
    for ending in STUDY_FORMATS.keys() - {"participants.csv"}:
        content = downloaded(researcher, study, ending)
        assert content and b"ecret" not in content and b"<b>" not in content * (ending == "html")
    rows = rows_of(researcher, study)
    assert (len(rows), rows[0]["annotator"], rows[0]["Comment"]) == (12, "1", f"'{AWKWARD}")
    sheet = openpyxl.load_workbook(io.BytesIO(downloaded(researcher, study, "xlsx")))["Answers"]
    assert {cell.data_type for row in sheet for cell in row if cell.value == AWKWARD} == {"s"}
    lines = downloaded(researcher, study, "jsonl").splitlines()
    assert json.loads(lines[1])["answers"]["values"]["q3"] == AWKWARD
    page = researcher.get(reverse("annotator", args=[study.pk, 1])).text
    assert "&lt;b&gt;" in page and "Secret Name" in page


def test_corrections_of_a_test_split_never_become_a_corpus(researcher, run):
    study = set_up(researcher, "review", source=f"run-{run.pk}", overlap=1)
    Annotator(study).answer_all(q1=3, **{"slot:hotel:area": "east"})
    with pytest.raises(InputError, match="test split"):
        publish(study)


def test_a_settled_dispute_becomes_a_version_and_then_a_training(
    researcher, visitor, default_system
):
    answered(visitor.chat, "with a place for my jalopy")
    study = set_up(researcher, "review", source="chats")
    for parking in ("yes", "no"):
        (person := Annotator(study)).post(q1=4)
        person.post(q1=4, **{"slot:hotel:parking": parking, "slot:hotel:stars": "4"})
    by_slot = {
        row["Slot"]: row["Krippendorff's alpha"]
        for row in tables(researcher, study)["alpha_by_slot"]
    }
    assert by_slot["hotel-stars"] == 1 > by_slot["hotel-parking"]
    with pytest.raises(InputError, match="no settled"):
        publish(study)

    def settle(annotator):
        url = reverse("adjudicate", args=[study.pk, 2])
        person.page = researcher.get(url, {"as": annotator})
        researcher.post(url, as_shown(person.page))
        return publish(study)[0].corpus

    assert "1 of 1 still to settle" in researcher.get(reverse("disputes", args=[study.pk])).text
    first, same, second = settle(2), settle(2), settle(1)
    assert (first.name, same.name, second.name) == ("pilot-v1", "pilot-v1", "pilot-v2")
    assert first.dialogues.get().record.turns[1].state["hotel"]["parking"] == "no"

    url = reverse("corrections", args=[study.pk])
    researcher.post(url, {"stage": "tracker", "system": default_system.pk})
    options = Training.objects.get().options
    assert (options.parent, options.focus, options.dev) == ("default", "pilot-v2", "town")
    examples = gather(options).epochs("tracker")(Random(0))
    taught = [e for e in examples if "parking yes, stars 4" in e.target and "jal" in e.source]
    assert 0.2 < len(taught) / len(examples) <= 0.251


def test_a_studied_run_cannot_be_deleted(researcher, run, study):
    researcher.post(reverse("admin:runs_run_delete", args=[run.pk]), {"post": "yes"})
    assert Assignment.objects.count() == 12
