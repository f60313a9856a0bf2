import pytest
from django.urls import reverse

from evaluation.annotation.models import Judgement
from evaluation.conversations.models import Turn
from evaluation.reports.reading import current_report
from tests.site.conftest import as_shown, predicted


@pytest.fixture
def review(annotator, visitor):
    url = reverse("review", args=["chats", visitor.turn.pk])
    return lambda **edits: annotator.post(url, as_shown(annotator.get(url)) | edits)


def test_an_untouched_form_judges_the_turn_right(review):
    review(rating=5)
    judged = Judgement.objects.get()
    assert (judged.state_right, judged.acts_right, judged.rating) == (True, True, 5)
    assert judged.state is None and judged.acts is None


def test_a_correction_stands_beside_the_prediction_and_comes_back(review, visitor):
    review(**{"slot:hotel:area": "south", "slot:train:leaveat": "7.45pm"})
    review(act_service=["hotel"], act_intent=["request"], act_slot=["stars"], act_value=[""])
    judged = Judgement.objects.get()
    assert (judged.state_right, judged.acts_right) == (False, False)
    assert (judged.state["hotel"]["area"], judged.state["train"]) == ("south", {"leaveat": "19:45"})
    assert list(map(str, judged.acts)) == ["hotel-request(stars)"]
    assert Turn.objects.get(pk=visitor.turn.pk).record == visitor.turn.record


def test_a_correction_can_be_a_typed_constraint(review):
    typed = {"hotel:stars": ">=4", "hotel:area": "!= North|east", "train:leaveat": ">5pm & < 8pm"}
    review(**{f"slot:{place}": text for place, text in typed.items()})
    state = Judgement.objects.get().state
    assert (state["hotel"]["stars"], state["hotel"]["area"]) == (">= 4", "!= north|east")
    assert state["train"] == {"leaveat": "> 17:00 & < 20:00"}


@pytest.mark.parametrize(
    "edits",
    [
        {"slot:hotel:area": "moon"},
        {"slot:train:leaveat": "soonish"},
        {
            "act_service": ["hotel"],
            "act_intent": ["inform"],
            "act_slot": ["food"],
            "act_value": [""],
        },
    ],
)
def test_what_the_schema_forbids_is_refused_and_the_rest_is_kept(review, edits):
    response = review(comment="keep me", **edits)
    assert response.context["form"].errors and "keep me" in response.text
    assert not Judgement.objects.exists()


def test_the_editor_knows_the_schema_and_the_tables(annotator, visitor):
    page = annotator.get(reverse("correct", args=[visitor.turn.pk])).text
    assert '<select name="slot:hotel:area"' in page and '<option value="drovers inn">' in page


def test_a_queue_gives_each_turn_once_and_the_report_shows_the_result(annotator, run):
    response = annotator.get(reverse("next_turn", args=[f"run-{run.pk}"]), follow=True)
    for rating in (5, 4, 3, 2):
        verdict = "wrong" if rating == 2 else "right"
        data = as_shown(response) | {"rating": rating, "state_verdict": verdict}
        response = annotator.post(response.request["PATH_INFO"], data, follow=True)
    assert "4 of 4 turns judged" in response.text
    human = current_report(run).human.metrics
    assert {name: each.value for name, each in human.items()} == {
        "human_rating": 3.5,
        "human_state_right": 0.75,
    }


def test_an_absent_value_in_a_prediction_is_not_taken_for_an_edit(annotator, scored, multiwoz):
    run = scored(multiwoz, {"test1": predicted(name="not mentioned")})
    response = annotator.get(reverse("next_turn", args=[f"run-{run.pk}"]), follow=True)
    annotator.post(response.request["PATH_INFO"], as_shown(response))
    assert Judgement.objects.get().state_right
