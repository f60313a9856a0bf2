"""Ways in which a study could change its results or lose someone's work."""

import io
import json
from collections import defaultdict
from statistics import fmean

import openpyxl
import pytest
from django.urls import reverse
from msgspec.structs import replace

from evaluation.annotation.models import Judgement, Selection
from evaluation.catalog.models import Checkpoint, CorpusDialogue, System
from evaluation.conversations.models import Turn
from evaluation.metrics.human import human_figures
from evaluation.runs.comparison import contrast
from evaluation.runs.models import Run
from evaluation.studies.corrections import publish
from evaluation.studies.exports import STUDY_FORMATS
from evaluation.studies.models import Assignment, Study
from evaluation.training.models import Training
from tests.site.conftest import answered, as_shown, predicted
from tests.site.studies import Annotator, downloaded, mean, rows_of, set_up, tables

EAST = {"slot:hotel:area": "east"}


@pytest.fixture
def study(researcher, run):
    return set_up(researcher, "review", source=f"run-{run.pk}")


@pytest.fixture
def corrected(researcher, visitor):
    """A study of one chat, whose state has been corrected."""
    made = set_up(researcher, "review", source="chats", overlap=1)
    Annotator(made).answer_all(q1=2, **EAST)
    return made


def settle(researcher, study, number, **edits):
    url = reverse("adjudicate", args=[study.pk, number])
    return researcher.post(url, as_shown(researcher.get(url)) | edits)


def test_a_deleted_chat_leaves_its_answers_and_none_of_its_text(researcher, visitor, corrected):
    [version], late = publish(corrected), set_up(researcher, "conversation", source="chats")
    in_hand = Annotator(late)
    visitor.post(reverse("delete_chat", args=[visitor.chat.key]))
    in_hand.post(q1=0, q2=4)
    assert mean(tables(researcher, corrected), "How good") == 2
    assert mean(tables(researcher, late), "How satisfying") == 4
    assert not CorpusDialogue.objects.filter(corpus=version.corpus).exists()
    for each in (corrected, late):
        assert "has been deleted: 1" in researcher.get(reverse("study", args=[each.pk])).text
        assert "is gone" in researcher.get(reverse("adjudicate", args=[each.pk, 1])).text
        for ending in STUDY_FORMATS:
            assert b"guesthouse" not in downloaded(researcher, each, ending)
    assert "deleted since" in researcher.get(reverse("corrections", args=[corrected.pk])).text
    assert researcher.get(reverse("corpus", args=[version.corpus_id])).status_code == 200


def test_each_download_gives_the_pages_figure_after_an_item_is_settled(researcher, run):
    study = set_up(researcher, "review", source=f"run-{run.pk}", sample=3)
    Annotator(study).answer_all(q1=4)
    (second := Annotator(study)).post(q1=4, state_verdict="wrong")
    second.answer_all(q1=4)
    settle(researcher, study, 1, state_verdict="wrong")
    assert "66.7%" in researcher.get(reverse("study", args=[study.pk])).text

    sheet = openpyxl.load_workbook(io.BytesIO(downloaded(researcher, study, "xlsx")))["Answers"]
    header, *cells = sheet.values
    lines = map(json.loads, downloaded(researcher, study, "jsonl").splitlines()[1:])
    verdicts = [[(row["item"], row["counted"].get("state")) for row in lines]]
    for rows in (rows_of(researcher, study), [dict(zip(header, c, strict=True)) for c in cells]):
        counted = [row for row in rows if row["counts"] in (True, "True")]
        said = {"right": 1, "wrong": 0}
        verdicts.append([(row["item"], said.get(row["The state is right"])) for row in counted])
    for given in verdicts:
        items = defaultdict(list)
        for item, value in given:
            items[item] += [] if value is None else [value]
        assert fmean(map(fmean, items.values())) == pytest.approx(2 / 3)
    items = rows_of(researcher, study, "items.csv")
    assert [float(row["The state is right"]) for row in items] == [0, 1, 1]


def test_only_the_settled_question_changes_and_a_resolution_can_be_withdrawn(researcher, visitor):
    study = set_up(researcher, "review", source="chats")
    Annotator(study).post(q1=5)
    Annotator(study).post(q1=4, acts_verdict="wrong")

    def figures():
        found = tables(researcher, study)
        return mean(found, "How good"), mean(found, "acts are right")

    settle(researcher, study, 1)
    assert figures() == (4.5, 1)
    researcher.post(reverse("annotator", args=[study.pk, 1]), {"exclude": ""})
    assert figures() == (4, 1)
    settle(researcher, study, 1, withdraw="")
    assert figures() == (4, 0)


@pytest.mark.parametrize(
    ("options", "point"),
    [("0, 1, 2, 3, 4", 3), ("0 to 10", 10), ("0 to 10", 0), ("-2 bad, 0 fair, 2 good", -2)],
)
def test_a_scale_keeps_its_own_numbers(researcher, run, options, point):
    study = set_up(researcher, "review", source=f"run-{run.pk}", **{"form-0-options": options})
    Annotator(study).answer_all(q1=point)
    assert mean(tables(researcher, study), "How good") == point
    assert float(rows_of(researcher, study)[0]["How good is the response?"]) == point


def test_a_carried_correction_is_rejected_by_marking_the_state_right(study, researcher, town_run):
    (person := Annotator(study)).post(q1=3, **EAST)
    second = person.assignment
    assert person.page.context["form"].carried
    person.post(q1=3, state_verdict="right")
    answers = Assignment.objects.get(pk=second.pk).answers
    assert (answers.values["state"], answers.state) == (1, None)

    page = researcher.get(reverse("next_turn", args=[f"run-{town_run.pk}"]), follow=True)
    for edits in (EAST, {"state_verdict": "right"}):
        page = researcher.post(page.request["PATH_INFO"], as_shown(page) | edits, follow=True)
    assert [j.state_right for j in Judgement.objects.reviews().order_by("pk")] == [False, True]


@pytest.mark.parametrize("go", ["skip", "back"])
def test_moving_off_a_revised_answer_saves_it(study, go):
    person = Annotator(study)
    first = person.assignment
    person.post(q1=2)
    person.post(go="back")
    person.post(q1=5, go=go, draft_number=1)
    first.refresh_from_db()
    assert (first.answers.values["q1"], first.draft) == (5, None)


@pytest.mark.parametrize("way", ["review", "correct"])
def test_a_judgement_is_saved_though_a_study_has_opened_since(researcher, annotator, run, way):
    turn = Turn.objects.of_run(run).first().pk
    url = reverse(way, args=[f"run-{run.pk}", turn] if way == "review" else [turn])
    form = as_shown(annotator.get(url))
    set_up(researcher, "review", source=f"run-{run.pk}")
    faulty = annotator.post(url, form | {"rating": 9, "comment": "keep me"})
    assert "keep me" in faulty.text and "theirs" not in faulty.text
    assert "is saved" in annotator.post(url, form | {"rating": 4}, follow=True).text
    assert Judgement.objects.get().rating == 4 and annotator.get(url).status_code == 404


def test_turns_of_one_dialogue_give_no_narrow_interval():
    figures = human_figures((1, turn, 3 + turn % 2, turn % 2, 1) for turn in range(10))
    assert [(each.low, each.high) for each in figures.values()] == [(1, 5), (0, 1), (0, 1)]


def test_a_comparison_leaves_out_the_dialogues_whose_corrections_were_learnt(
    researcher, town_run, default_system
):
    study = set_up(researcher, "review", source=f"run-{town_run.pk}", sample=1, overlap=1)
    Annotator(study).answer_all(q1=2, **{"slot:hotel:name": "zebra lodge"})
    [version], parent = publish(study), default_system.tracker
    card = replace(parent.card, data={version.corpus.name: ""})
    tuned = Checkpoint.objects.create(name="tuned", card=card, stage="tracker", digest="0")
    Run.objects.update(pin=System.objects.create(name="tuned", tracker=tuned).pin())
    found = contrast(*[Run.objects.get()] * 2).comparison
    assert found.dialogues == town_run.dialogues - 1 and "corrections: 1." in found.warnings[0]


def test_another_run_of_a_studied_system_is_hidden_too(researcher, annotator, run, scored, study):
    again = scored(run.corpus, {"test1": predicted()})
    other = scored(run.corpus, {"test1": predicted("east")})
    Run.objects.filter(pk=other.pk).update(name="another")

    def opens(each):
        turn = Turn.objects.of_run(each).first().pk
        urls = reverse("inspector", args=[turn]), reverse("review", args=[f"run-{each.pk}", turn])
        return {annotator.get(url).status_code for url in urls}

    assert (opens(again), opens(other)) == ({404}, {200})
    researcher.post(reverse("study", args=[study.pk]), {"close": ""})
    assert opens(again) == {200}


def test_the_page_says_what_counts_once_an_annotator_is_included_again(researcher, study):
    for _ in range(2):
        Annotator(study).answer_all(q1=4)
    url, page = reverse("annotator", args=[study.pk, 1]), reverse("study", args=[study.pk])
    researcher.post(url, {"exclude": ""})
    Annotator(study).answer_all(q1=4)
    assert "annotator is excluded: 4" in researcher.get(page).text
    researcher.post(url, {"include": ""})
    text = researcher.get(page).text
    assert "8 of 8 answers, and 4 extra" in text and "All 12 answers count" in text


def test_a_double_click_starts_one_training(researcher, corrected, default_system):
    for _ in range(2):
        tuning = {"stage": "tracker", "system": default_system.pk}
        researcher.post(reverse("corrections", args=[corrected.pk]), tuning)
    assert Training.objects.count() == 1


def test_a_selection_is_one_queue_and_none_if_it_is_only_for_a_study(researcher, annotator, run):
    url = reverse("errors", args=[run.pk])
    form = researcher.post(url, {"study": ""}, follow=True).context["form"]
    assert "Errors of run" in str(form["source"])
    assert "Errors of run" not in annotator.get(reverse("queues")).text
    for _ in range(2):
        researcher.post(url, {"all": ""})
    assert (
        Selection.objects.count() == annotator.get(reverse("queues")).text.count("Errors of") == 1
    )


def test_a_form_sent_twice_makes_one_study(researcher, run):
    for _ in range(2):
        set_up(researcher, "review", source=f"run-{run.pk}", token="a" * 24)
    assert Study.objects.count() == 1


def test_fine_tuning_is_offered_only_where_it_can_start(researcher, study, visitor):
    for _ in range(2):
        Annotator(study).answer_all(q1=3, **EAST)
    page = researcher.get(reverse("corrections", args=[study.pk])).text
    assert "4 more are of a test split" in page and "Fine-tune its" not in page
    chats = set_up(researcher, "review", source="chats", overlap=1)
    Annotator(chats).answer_all(q1=3, act_intent=[], **EAST)
    tunable = researcher.get(reverse("corrections", args=[chats.pk])).context["tunable"]
    assert tunable["tracker"] and all(system.policy for system in tunable["policy"])


def test_a_live_tasks_turn_can_be_judged_from_the_admin(researcher, annotator, default_system):
    study = set_up(researcher, "live", systems=[default_system.pk])
    turn = answered(Annotator(study).assignment.conversation, "Hello")
    url = reverse("review", args=["chats", turn.pk])
    page = researcher.get(reverse("admin:conversations_chat_change", args=[turn.conversation_id]))
    assert url in page.text and researcher.post(url, as_shown(researcher.get(url))).url
    assert {annotator.get(url).status_code, annotator.post(url).status_code} == {404}
    assert Judgement.objects.get().turn == turn
