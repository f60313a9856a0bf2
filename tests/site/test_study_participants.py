"""A paid participant's way through a study, from consent to a code."""

import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from evaluation.annotation.models import Judgement
from evaluation.conversations.models import Conversation
from evaluation.studies.models import Assignment, Study
from tests.site.conftest import answered
from tests.site.studies import Annotator, rows_of, set_up

CODES = {"completion_code": "DONE", "no_consent_code": "NOCONSENT", "no_work_code": "NOWORK"}


def link(pid, session="s1"):
    return f"?PROLIFIC_PID={pid}&STUDY_ID=st&SESSION_ID={session}"


def code(page):
    return "".join(re.findall(r"app\.prolific\.com/submissions/complete\?cc=(\w+)", page.text))


def expire():
    Assignment.objects.update(expires=timezone.now() - timedelta(seconds=1))


@pytest.fixture
def study(researcher, run):
    about = {"source": f"run-{run.pk}", "overlap": 1, "quota": 3, "consent": "We study chats."}
    return set_up(researcher, "review", **about, **CODES)


@pytest.fixture
def live(researcher, default_system):
    return set_up(researcher, "live", systems=[default_system.pk], sample=1, **CODES)


def test_consent_comes_first_and_declining_stores_nothing(study, client):
    url = reverse("join", args=[study.token]) + link("a")
    assert "We study chats." in client.get(url).text
    assert code(client.post(url, {"decline": ""})) == "NOCONSENT"
    assert not study.participants.exists()
    Study.objects.update(no_consent_code="")
    assert "return your submission" in client.post(url, {"decline": ""}).text


def test_withdrawing_erases_answers_and_chats_and_frees_the_places(live):
    person = Annotator(live, query=link("a"))
    answered(person.assignment.conversation, "Hello")
    person.post(q1=0, q2=3, q3=3)
    page = person.client.post(reverse("withdraw", args=[live.token]), follow=True)
    assert code(page) == code(Annotator(live, query=link("a")).page) == "NOCONSENT"
    assert not Judgement.objects.exists() and not Conversation.objects.exists()
    assert Annotator(live).assignment


def test_the_code_needs_the_quota(study):
    (person := Annotator(study, query=link("a"))).post(q1=3)
    person.answer_all(go="skip")
    assert "DONE" not in person.page.text and "1 item of 3" in person.page.text
    person.page = person.client.get(reverse("item", args=[person.page.context["skipped"].pk]))
    person.answer_all(q1=3)
    assert code(person.page) == "DONE"


def test_another_browser_needs_the_same_session(study):
    (person := Annotator(study, query=link("a"))).post(q1=3)
    held = person.assignment
    for query in (link("a", "guess"), "?PROLIFIC_PID=a"):
        thief = Annotator(study, query=query)
        assert thief.page.status_code == 403
        assert thief.client.get(reverse("item", args=[held.pk])).status_code == 404
    assert person.client.get(reverse("item", args=[held.pk])).status_code == 200
    assert Annotator(study, query=link("a")).assignment == held


def test_a_researcher_sees_whom_to_pay(researcher, study):
    Annotator(study, query=link("first")).answer_all(q1=3)
    Annotator(study, query=link("second"))
    rows = rows_of(researcher, study, "participants.csv")
    assert [(row["prolific_pid"], row["outcome"], row["answers"]) for row in rows] == [
        ("first", "finished", "3"),
        ("second", "unfinished", "0"),
    ]


@pytest.mark.parametrize(("minutes", "status"), [(0, "done"), (30, "late")])
def test_closing_lets_work_in_hand_finish(researcher, study, minutes, status):
    person = Annotator(study, query=link("a"))
    researcher.post(reverse("study", args=[study.pk]), {"close": ""})
    Study.objects.update(closed=F("closed") - timedelta(minutes=minutes))
    person.post(q1=3)
    assert code(person.page) == "DONE" and Assignment.objects.get().status == status


def test_whoever_comes_back_after_their_lease_reaches_their_chat_and_a_code(live):
    slow = Annotator(live, query=link("a"))
    answered(slow.assignment.conversation, "Any zebras?")
    expire()
    assert Annotator(live).assignment
    back = Annotator(live, query=link("a"))
    assert "Any zebras?" in back.page.text
    back.post(q1=0, q2=3, q3=3)
    assert code(back.page) == "DONE"


def test_time_adds_up_across_reloads(study):
    person = Annotator(study)
    mine = Assignment.objects.filter(pk=person.assignment.pk)
    for _ in range(2):
        mine.update(seen=F("seen") - timedelta(seconds=100))
        person.page = person.client.get(reverse("item", args=[person.assignment.pk]))
    person.post(q1=3)
    assert 200 < mine.get().seconds < 230


@pytest.mark.parametrize("check_every", [0, 1, 3, 10])
def test_progress_counts_what_will_be_asked(researcher, town_run, check_every):
    about = {"source": f"run-{town_run.pk}", "sample": 8, "check_every": check_every}
    person, totals = Annotator(set_up(researcher, "review", **about)), set()
    while person.assignment:
        totals.add(person.page.context["progress"].of)
        person.post(q1=3)
    assert totals == {person.page.context["done"]}


def test_a_full_study_says_so_and_does_not_count_the_latecomer(live):
    Annotator(live)
    url = reverse("join", args=[live.token]) + link("late")
    for page in (Client().get(url), Client().post(url)):
        assert "is full" in page.text and code(page) == "NOWORK"
    assert live.participants.count() == 1
