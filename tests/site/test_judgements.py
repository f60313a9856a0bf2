"""One kind of judgement, whoever gives it: stars, edits, queues, studies, files and models."""

import pytest
from django.urls import reverse

from dialogue_engine.errors import InputError
from evaluation.annotation.batches import Entry, store
from evaluation.annotation.models import Batch, Judgement, Source
from evaluation.annotation.question_files import as_questions
from evaluation.annotation.questions import Answers
from evaluation.conversations.models import Turn
from evaluation.reports.reading import current_report
from evaluation.studies.design import study_of_sample
from evaluation.studies.ratings import answers_on
from evaluation.studies.undesigned import queue_study
from evaluation.training.models import Training
from tests.site.conftest import PASSWORD, as_shown
from tests.site.studies import Annotator, tables

QUESTIONS = as_questions(
    [
        {"key": "useful", "text": "How useful?", "kind": "scale", "options": "0 no, 1, 2 very"},
        {"text": "Polite?", "kind": "choice", "options": [True, False]},
        {"text": "Faults", "kind": "tags", "options": "rude, slow"},
        {"text": "Better?", "kind": "preference"},
        {"text": "Where?", "kind": "marks", "options": "rude, slow"},
    ]
)
USEFUL, POLITE, FAULTS, BETTER, WHERE = QUESTIONS


@pytest.mark.parametrize(
    ("question", "written", "value"),
    [
        *((USEFUL, written, 2) for written in (2, 2.0, " 2", "Very", "2 very")),
        (USEFUL, 0, 0),
        (POLITE, False, 1),
        (POLITE, "YES", 0),
        (FAULTS, "slow; rude", (0, 1)),
        (FAULTS, [], ()),
        (BETTER, "B", 0),
        (WHERE, {"2.1": ["slow"], "3": []}, {"2.1": (1,)}),
    ],
)
def test_an_answer_in_words_is_read(question, written, value):
    assert question.read(written) == value


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("written", [3, 1.5, None, "perhaps", {"x": "rude"}])
def test_what_is_no_answer_is_refused(question, written):
    with pytest.raises(InputError):
        question.read(written)


def test_a_models_verdicts_are_stored_once_revised_and_kept_from_people(annotator, run, town_run):
    batch = Batch.objects.create(
        name="judge", run=run, source=Source.JUDGE, is_model=True, questions=QUESTIONS
    )
    turn, rival = Turn.objects.of_run(run).first(), town_run.conversations.first().pk
    whole = Entry(turn.conversation_id, "model", Answers(unscored={"useful": "no JSON"}))
    said = Answers({"rating": 1, "q4": BETTER.read("A", is_swapped=True)}, reasons={"q4": "zebra"})
    pair = whole._replace(answers=said, turn=turn.pk, rival=rival)
    for _ in range(2):
        store(batch, [whole, pair, pair._replace(is_swapped=True)])
    store(batch, [whole._replace(answers=Answers({"useful": 2}))])
    assert [len(each.history) for each in batch.judgements.order_by("pk")] == [2, 1, 1]
    assert batch.judgements.get(is_swapped=True, is_model=True).answers.values["q4"] == 0
    assert current_report(run).human.metrics == {}
    assert "zebra" not in annotator.get(reverse("review", args=[f"run-{run.pk}", turn.pk])).text


def test_a_sample_sent_to_people_twice_is_one_study_whose_answers_can_be_found(run):
    study = study_of_sample(run, QUESTIONS[:2], 1)
    assert study_of_sample(run, QUESTIONS[:2], 1) == study and study.questions == QUESTIONS[:2]
    Annotator(study).answer_all(q_useful=0, q2=1)
    [answer] = answers_on(run, [USEFUL])
    assert (answer.turn, answer.conversation.run) == (None, run)
    assert answer.answers.values == {"useful": 0, "q2": 1} and not answers_on(run, [FAULTS])


def test_stars_follow_a_visitor_who_signs_in(researcher, visitor, annotator):
    for stars in (2, 4):
        visitor.post(reverse("rate", args=[visitor.turn.pk]), {"rating": stars})
    assert tables(researcher, queue_study())["means"][0]["Mean"]["value"] == 4
    visitor.post(reverse("login"), {"username": "annotator", "password": PASSWORD})
    judged = Judgement.objects.get()
    assert (judged.author, judged.source, len(judged.history)) == (annotator.person, "stars", 2)
    assert [row["Items"] for row in tables(researcher, queue_study())["annotators"]] == [1]


def test_corrections_in_a_chat_and_a_queue_are_settled_and_trained_on(
    researcher, annotator, visitor, default_system
):
    edit = reverse("correct", args=[visitor.turn.pk])
    queue = reverse("review", args=["chats", visitor.turn.pk])
    for client, url, area in ((researcher, edit, "east"), (annotator, queue, "west")):
        client.post(url, as_shown(client.get(url)) | {"slot:hotel:area": area})
    assert [each.source for each in Judgement.objects.order_by("pk")] == ["edit", "queue"]
    study = researcher.get(reverse("chats_and_queues"), follow=True).context["study"]
    assert "1 of 1 still to settle" in researcher.get(reverse("disputes", args=[study.pk])).text
    url = reverse("adjudicate", args=[study.pk, 1])
    researcher.post(url, as_shown(researcher.get(url, {"as": 2})))
    tuning = {"stage": "tracker", "system": default_system.pk}
    researcher.post(reverse("corrections", args=[study.pk]), tuning)
    corpus = study.versions.get().corpus
    assert Training.objects.get().options.focus == corpus.name
    assert corpus.dialogues.get().record.turns[0].state["hotel"]["area"] == "west"


def test_a_queue_can_give_the_least_sure_turns_first(annotator, run):
    turns = list(Turn.objects.of_run(run).order_by("pk").values_list("pk", flat=True))
    assert "Least sure first" not in annotator.get(reverse("queues")).text
    for pk, confidence in zip(turns, (0.9, None, 0.2, 0.9), strict=True):
        Turn.objects.filter(pk=pk).update(confidence=confidence)
    url, seen = reverse("next_turn", args=[f"unsure-run-{run.pk}"]), []
    assert url in annotator.get(reverse("queues")).text
    page = annotator.get(url, follow=True)
    while "form" in page.context:
        seen.append(page.context["form"].turn.pk)
        page = annotator.post(page.request["PATH_INFO"], as_shown(page), follow=True)
    assert seen == [turns[2], turns[0], turns[3]]
