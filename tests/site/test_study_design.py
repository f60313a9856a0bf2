"""Designing a study, and the kinds that show whole conversations or two live systems."""

import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from msgspec.structs import replace

from dialogue_engine.dialogue import ToolCall
from evaluation.catalog.models import System
from evaluation.conversations.answering import answer_waiting
from evaluation.conversations.models import Booking, Conversation, Turn
from evaluation.studies.models import Study
from evaluation.studies.plans import plan_of
from tests.site.conftest import answered, predicted
from tests.site.studies import Annotator, downloaded, mean, posted, rows_of, set_up, tables


@pytest.fixture
def twin(default_system):
    return System.objects.create(name="twin", tracker=default_system.tracker)


@pytest.fixture(params=Study.Kind.values)
def design(request, run, scored, default_system, twin):
    """A kind, and what its form needs."""
    rival = scored(run.corpus, {"test1": predicted()})
    given = {"source": f"run-{run.pk}", "runs": [run.pk, rival.pk], "sample": 2, "seed": 5}
    return request.param, given | {"systems": [default_system.pk, twin.pk], "consent": "Agree?"}


def test_a_preview_shows_a_participants_page_and_stores_nothing(researcher, design):
    before = Conversation.objects.count()
    page = set_up(researcher, design[0], preview="", **design[1])
    assert "This is a preview" in page and "Agree?" in page and 'name="q1"' in page
    assert not Study.objects.exists() and Conversation.objects.count() == before


def test_a_copy_and_a_saved_file_make_the_same_study(researcher, design, tmp_path):
    first = set_up(researcher, design[0], completion_code="007", **design[1])
    (tmp_path / "design.yaml").write_bytes(downloaded(researcher, first, "design.yaml"))
    call_command("create_study", tmp_path / "design.yaml", stdout=(said := io.StringIO()))
    assert Study.objects.first().token in said.getvalue()
    url = reverse("new_study", args=[first.kind, first.pk])
    researcher.post(url, posted(researcher, url) | {"name": first.name})
    made = Study.objects.all()
    assert len(made) == 3 and len({plan_of(each) for each in made}) == 1
    assert len({repr(list(s.items.values_list("turn", "sides", "task"))) for s in made}) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: x\nkind: review", "Give a source"),
        ("name: x\nkind: review\nsource: nowhere", "no run"),
        ("name: x\nkind: review\nsampel: 3", "sampel"),
        ("name: x\nkind: arena\nsystems: [default]", "at least 2"),
        ("name: x\nkind: live\nquestions: [{text: Good, kind: scale}]", "Question 1"),
        ("name: a\nkind: ]", "line 2"),
    ],
)
def test_a_faulty_design_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "design.yaml").write_text(text)
    with pytest.raises(CommandError, match=message):
        call_command("create_study", tmp_path / "design.yaml")


def test_the_size_that_a_precision_needs(researcher):
    page = researcher.get(reverse("precision"), {"margin": 5, "sample": 100, "overlap": 2}).text
    assert "381 items, which is 762 answers" in page and "±9.6" in page


def test_the_methods_paragraph_tells_what_happened(researcher, run):
    study = set_up(researcher, "review", source=f"run-{run.pk}", overlap=3)
    for rating in (4, 5, 1):
        Annotator(study).answer_all(q1=rating)
    researcher.post(reverse("annotator", args=[study.pk, 3]), {"exclude": ""})
    text = downloaded(researcher, study, "methods.txt").decode()
    assert "8 answers from 2 participants" in text and "4 answers of 1 excluded" in text


def test_a_whole_conversation_takes_marks_on_its_turns_and_calls(researcher, visitor):
    calls = (ToolCall("search_hotels", '{"area": "north"}', "two rows"),)
    Turn.objects.update(record=replace(visitor.turn.record, tool_calls=calls))
    answered(visitor.chat, "What is the phone number?")
    study = set_up(researcher, "conversation", source="chats")
    person = Annotator(study)
    assert all(text in person.page.text for text in ("search_hotels", "two rows", "phone number"))
    person.post(q1=0, q2=5, **{"q3:1.1": [3], "q3:2": [0, 1]})
    Annotator(study).post(q1=2, q2=4)
    assert rows_of(researcher, study)[0]["What went wrong here?"] == (
        "Turn 1, call 1: wrong search or booking. Turn 2: misunderstands; wrong fact"
    )
    assert mean(tables(researcher, study), "wrong fact") == 0.5
    assert "1 of 1 still" in researcher.get(reverse("disputes", args=[study.pk])).text


def test_two_systems_answer_together_and_are_named_after_the_vote(researcher, default_system, twin):
    study = set_up(researcher, "arena", systems=[default_system.pk, twin.pk], is_public="on")
    person = Annotator(study)
    assert reverse("public_arena") in person.page.text
    url, chat = reverse("exchanges", args=[person.assignment.pk]), person.assignment.conversation
    pages = [person.page.text]
    for key, text in enumerate(["Book the Woolsack for 2 people for 3 nights from Friday", "Yes"]):
        for _ in range(2):
            person.client.post(url, {"message": text, "key": key})
        answer_waiting(chat.turns.all())
        assert person.client.get(url).context["exchanges"][-1].replies == ()
        person.post(q1="a")
        assert "wait for both" in person.page.text
        answer_waiting(Turn.objects.all())
        pages.append(person.client.get(url).text)
    assert pages[-1].count("reference") == 2 and Turn.objects.count() == 4
    assert "twin" not in "".join(pages) and not Booking.objects.exists()

    item = reverse("item", args=[person.assignment.pk])
    person.post(q1="a")
    chosen = person.page.context["names"][0]
    assert f"You chose {chosen}" in person.page.text
    person.client.post(item, {"q1": "b", "visit": 1})
    assert "is over" in person.client.post(url, {"message": "More", "key": "k"}).text
    best = tables(researcher, study)["ranks"][0]
    assert best["System"] == chosen and best["Strength"]["low"] < 0 < best["Strength"]["high"]
    assert len(json.loads(downloaded(researcher, study, "jsonl").splitlines()[1])["outputs"]) == 2
