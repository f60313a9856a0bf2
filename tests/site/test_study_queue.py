"""Handing out items: overlap, leases, drafts, revisions, checks and blindness."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from evaluation.annotation.models import Judgement
from evaluation.conversations.models import Booking
from evaluation.studies.models import Assignment
from tests.site.conftest import answered, predicted
from tests.site.studies import Annotator, set_up


@pytest.fixture
def study(researcher, run):
    return set_up(researcher, "review", source=f"run-{run.pk}")


def test_each_item_gets_exactly_its_overlap(study):
    people = [Annotator(study) for _ in range(3)]
    for person in people:
        person.answer_all(q1=4)
    assert [item.assignments.filter(status="done").count() for item in study.items.all()] == [2] * 4
    assert "Thank you" in people[0].page.text and "is full" in Annotator(study).page.text


def test_a_seed_fixes_the_sample(researcher, run):
    def drawn(seed):
        made = set_up(researcher, "review", source=f"run-{run.pk}", sample=2, seed=seed)
        return tuple(made.items.order_by("number").values_list("turn", flat=True))

    assert drawn(0) == drawn(0) and len({drawn(seed) for seed in range(5)}) > 1


def test_an_expired_lease_goes_to_another_and_a_late_answer_is_kept_apart(researcher, run):
    study = set_up(researcher, "review", source=f"run-{run.pk}", sample=1, overlap=1)
    slow = Annotator(study)
    assert Annotator(study).assignment is None
    Assignment.objects.update(expires=timezone.now() - timedelta(seconds=1))
    Annotator(study).post(q1=5)
    slow.post(q1=1)
    assert "kept apart" in slow.page.text
    given = {a.status: a.answers.values["q1"] for a in Assignment.objects.all()}
    assert given == {"done": 5, "late": 1}


def test_a_rating_posted_twice_or_changed_is_one_row_with_its_history(study):
    person = Annotator(study)
    first = person.assignment
    for rating in (5, 5, 4):
        response = person.client.post(reverse("item", args=[first.pk]), person.fields(q1=rating))
        assert response.status_code == 302
    assert Assignment.objects.exclude(judgement=None).get().answers.values["q1"] == 4
    assert [answers.values["q1"] for answers in Judgement.objects.get().history] == [5, 4]
    assert Assignment.objects.count() == 2


def test_a_draft_stays_with_its_own_item_and_comes_back(study):
    person = Annotator(study)
    url, late = reverse("draft", args=[person.assignment.pk]), person.fields(q3="older")
    person.post(go="skip", q3="half a thought", draft_number=2)
    person.client.post(url, late | {"draft_number": 1})  # It was still on its way.
    assert "half a thought" not in person.page.text and "older" not in person.page.text
    person.post(go="back")
    assert "half a thought" in person.page.text and "is required" not in person.page.text


def test_of_drafts_that_cross_the_later_one_stands(study):
    person = Annotator(study)
    for number, text in ((2, "second"), (1, "first")):
        fields = person.fields(q3=text, draft_number=number)
        person.client.post(reverse("draft", args=[person.assignment.pk]), fields)
    assert 'value="second"' in Annotator(study, person.client).page.text


def test_a_skipped_item_goes_to_someone_else(researcher, run):
    study = set_up(researcher, "review", source=f"run-{run.pk}", sample=1, overlap=1)
    (person := Annotator(study)).post(go="skip")
    assert "what you skipped" in person.page.text and Annotator(study).assignment


def test_a_correction_is_offered_to_the_later_turn(study):
    person = Annotator(study)
    person.post(q1=3, **{"slot:hotel:area": "east"})
    assert "your correction of an earlier turn" in person.page.text
    second = person.assignment
    person.post(q1=3)
    second.refresh_from_db()
    assert (second.answers.state["hotel"]["area"], second.answers.values["state"]) == ("east", 0)
    assert not person.page.context["form"].carried  # The next dialogue


def test_checks_look_like_any_item_and_catch_the_careless(researcher, town_run):
    study = set_up(researcher, "review", source=f"run-{town_run.pk}", sample=12, check_every=2)
    careless, careful = Annotator(study), Annotator(study)
    careless.answer_all(q1=5)
    while mine := careful.assignment:
        assert "check" not in careful.page.text.replace("checked", "").replace("checkbox", "")
        is_spoilt = mine.item.known and not mine.item.known.values["state"]
        careful.post(q1=5, state_verdict="wrong" if is_spoilt else "right")
    first, second = researcher.get(reverse("study_quality", args=[study.pk])).context["page"]
    assert first.items == second.items == 12
    assert first.passed < first.checks and second.passed == second.checks > 3


def test_a_pairwise_page_tells_nothing_of_its_systems(researcher, annotator, run, scored, multiwoz):
    other = [turn | {"response": "Try [hotel_name], zebra."} for turn in predicted()]
    rival = scored(multiwoz, {"test1": other, "test2": other})
    study = set_up(researcher, "pairwise", runs=[run.pk, rival.pk], overlap=8)
    pages = [Annotator(study).page.text for _ in range(8)]
    assert not re.findall(r".{0,40}(?:theirs|value_|hotel_).{0,40}", "".join(pages))
    assert all("try [name], zebra." in page for page in pages)
    # Nor can an annotator with an account look the turn up.
    turn = study.items.first().turn_id
    assert annotator.get(reverse("inspector", args=[turn])).status_code == 404
    assert annotator.get(reverse("next_turn", args=[f"run-{run.pk}"])).status_code == 404
    assert "theirs" not in annotator.get(reverse("queues")).text


def test_the_order_is_random_and_a_preference_follows_its_system(researcher, run, scored, multiwoz):
    other = [turn | {"response": "zebra ."} for turn in predicted()]
    rival = scored(multiwoz, {"test1": other, "test2": other})
    study = set_up(researcher, "pairwise", runs=[run.pk, rival.pk], overlap=5)
    for person in (Annotator(study) for _ in range(5)):
        while person.assignment:
            text = person.page.text
            person.post(q1="a" if text.index("zebra") < text.index("<h2>B</h2>") else "b")
    assert {a.is_swapped for a in Assignment.objects.all()} == {True, False}
    assert {a.answers.values["q1"] for a in Assignment.objects.all()} == {0}


def test_a_live_task_is_blind_resumable_and_judged_from_its_goal(researcher, default_system):
    study = set_up(researcher, "live", systems=[default_system.pk], completion_code="C0DE")
    link = "?PROLIFIC_PID=abc123&STUDY_ID=s1&SESSION_ID=t1"
    first = Annotator(study, query=link)
    chat = first.assignment.conversation
    first.post(q1=0, q2=3, q3=3)
    assert "chat with the system first" in first.page.text
    turn = answered(chat, "Book the Woolsack for 2 people for 3 nights from Friday")
    again = Annotator(study, query=link)  # In another browser
    assert turn.record.response in again.page.text and "default" not in again.page.text
    for name, key in (("inspector", turn.pk), ("chat", chat.key)):
        assert again.client.get(reverse(name, args=[key])).status_code == 404
    again.post(q1=0, q2=3, q3=3)
    assert "complete?cc=C0DE" in again.page.text
    assert Assignment.objects.get().answers.values["success"] == 0 == Booking.objects.count()
    assert "C0DE" not in Annotator(study, query="?PROLIFIC_PID=another").page.text


def test_no_one_opens_anothers_item_and_a_closed_study_takes_no_one(study, researcher):
    person = Annotator(study)
    url = reverse("item", args=[person.assignment.pk])
    assert {c.get(url).status_code for c in (Client(), Annotator(study).client)} == {404}
    researcher.post(reverse("study", args=[study.pk]), {"close": ""})
    assert "is closed" in Annotator(study).page.text and study.participants.count() == 2


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("review", {"source": "chats"}, "no turns"),
        ("review", {"source": "chats", "form-0-options": "good"}, "Give 2 to 30"),
        ("review", {"source": "chats", "sample": 10**6}, "50000"),
        ("pairwise", {}, "required"),
    ],
)
def test_a_design_that_cannot_work_is_refused(researcher, kind, given, message):
    assert message in set_up(researcher, kind, **given)
