"""What a visit stores, and what a visitor may go on doing."""

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.urls import reverse

from dialogue_engine.errors import InputError
from evaluation.catalog.models import Pack, System
from evaluation.catalog.services import add_pack
from evaluation.conversations import services
from evaluation.conversations.models import Conversation
from tests.site.conftest import PASSWORD, answered, as_shown, open_chat


def test_nothing_is_stored_before_the_first_message(client):
    assert Client().head("/").status_code == 200
    draft = client.post(reverse("new_chat"), follow=True).context["conversation"]
    with pytest.raises(InputError, match="Type a message"):
        services.send_first(draft, " ", "empty")
    assert not Conversation.objects.exists() and not Session.objects.exists()
    assert services.send_first(draft, "Hello", "one") == services.send_first(draft, "Hello", "one")
    assert client.get("/").context["conversation"].turns.count() == 1


def test_a_drafts_address_never_opens_anothers_chat(visitor):
    (other := Client()).get("/")
    url = reverse("chat_access", args=[visitor.chat.key])
    assert other.get(url, {"pack": "town"}).status_code == 403


def test_a_session_of_the_first_release_still_finds_its_chat(client, visitor):
    session = client.session
    session["visitor"] = visitor.chat.owner.token
    session.save()
    assert client.get("/").context["conversation"] == visitor.chat


@pytest.mark.parametrize("has_message", [False, True])
def test_only_a_chat_with_a_message_protects_its_pack(researcher, town, has_message):
    pack = add_pack("copy", town)
    chat = services.start_chat(System.named("default"), pack)
    if has_message:
        services.send(chat, "Hello")
    researcher.post(reverse("admin:catalog_pack_delete", args=[pack.pk]), {"post": "yes"})
    assert Pack.objects.filter(name="copy").exists() == has_message


@pytest.mark.parametrize("model", [Pack, System])
def test_what_is_closed_to_visitors_takes_no_more_of_their_messages(visitor, annotator, model):
    model.objects.update(is_public=False)
    with pytest.raises(InputError, match="no longer open"):
        services.send(visitor.chat, "Book it")
    assert "no longer open" in visitor.get("/").text
    assert services.send(open_chat(annotator), "Hello")


def test_only_accounts_are_offered_edit_and_replay(visitor, annotator):
    answered(open_chat(annotator), "Hello")
    assert "/correct/" in annotator.get("/").text
    for url in ("/", reverse("inspector", args=[visitor.turn.pk])):
        assert "/correct/" not in visitor.get(url).text


@pytest.mark.parametrize("before", [None, 2])
def test_a_correction_leaves_the_stars_that_were_given_meanwhile(annotator, before):
    turn = answered(open_chat(annotator), "I need a cheap guesthouse in the north")
    rate, correct = (reverse(name, args=[turn.pk]) for name in ("rate", "correct"))
    if before:
        annotator.post(rate, {"rating": before})
    form = as_shown(annotator.get(correct)) | {"rating_shown": before or ""}
    annotator.post(rate, {"rating": 4})
    assert "saved" in annotator.post(correct, form | {"slot:hotel:area": "east"}).text
    assert annotator.get("/").text.count("★") == 4


def test_stars_stay_with_a_visitor_who_signs_in(visitor, annotator):
    visitor.post(reverse("rate", args=[visitor.turn.pk]), {"rating": 3})
    visitor.post(reverse("login"), {"username": "annotator", "password": PASSWORD})
    assert annotator.get("/").text.count("★") == 3
