"""Editing a past turn, and seeing what the system would have said."""

import pytest
from django.urls import reverse

from evaluation.conversations.branches import grow
from evaluation.conversations.models import Booking, Branch
from tests.site.conftest import answered, as_shown, open_chat


@pytest.fixture
def visitor(annotator):
    """Only someone who is signed in can replay."""
    annotator.chat = open_chat(annotator)
    annotator.turn = answered(annotator.chat, "I need a cheap guesthouse in the north")
    return annotator


def replayed(client, turn, **edits):
    form = as_shown(client.get(reverse("correct", args=[turn.pk])))
    return client.post(reverse("replay", args=[turn.pk]), form | edits)


def test_a_branch_goes_on_from_the_edit_and_leaves_all_else_as_it_was(visitor):
    answered(visitor.chat, "Book it for 2 people for 3 nights from Friday")
    answered(visitor.chat, "Yes")
    before = visitor.chat.turns.records()
    replayed(visitor, visitor.turn, **{"slot:hotel:area": "east", "slot:hotel:pricerange": ""})
    grow(Branch.objects.get().pk)
    edited, later, _ = Branch.objects.get().turns
    assert edited.state["hotel"]["area"] == later.state["hotel"]["area"] == "east"
    assert edited.response != before[0].response
    assert (visitor.chat.turns.records(), Booking.objects.count()) == (before, 1)
    assert "would have said" in visitor.get(reverse("branch", args=[Branch.objects.get().pk])).text


def test_edited_acts_are_put_into_words(visitor):
    acts = {"act_service": "hotel", "act_intent": "request", "act_slot": "stars", "act_value": ""}
    replayed(visitor, visitor.turn, **acts)
    grow(Branch.objects.get().pk)
    assert "stars" in Branch.objects.get().turns[0].response


def test_a_replay_needs_an_edit(visitor):
    assert "Change the state or the acts first" in replayed(visitor, visitor.turn).text
