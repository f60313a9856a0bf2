import pytest
from django.urls import reverse
from django.utils import timezone

from dialogue_engine.errors import InputError
from dialogue_engine.packs.pack import Pack
from dialogue_engine.responder.templates import TemplateResponder
from evaluation.annotation.models import Judgement
from evaluation.catalog.models import Pack as StoredPack
from evaluation.catalog.models import System
from evaluation.catalog.services import add_pack
from evaluation.conversations import answering, services
from evaluation.conversations.models import Booking, Turn
from evaluation.jobs.models import LEASE
from tests.site.conftest import answered

BOOK = "Book a table at Little Orchid for 2 people on Friday at 19:00"


def test_a_reply_and_its_inspector(visitor):
    page = visitor.get("/").text
    assert visitor.turn.record.state == {
        "hotel": {"area": "north", "pricerange": "cheap", "type": "guesthouse"}
    }
    assert visitor.turn.record.response in page
    for part in (
        "tag new",
        "2 matching hotel rows",
        "hotel-recommend(name)",
        "user: i need a cheap",
        "responder",
    ):
        assert part in page


def test_markup_in_a_message_stays_text(visitor):
    answered(visitor.chat, "<script>alert(1)</script>\0")
    page = visitor.get("/").text
    assert "&lt;script&gt;alert(1)" in page and "<script>alert" not in page


@pytest.mark.parametrize(
    ("text", "message"), [(" \n", "Type a message"), ("x" * 1001, "limit is 1,000")]
)
def test_a_bad_message_is_refused_and_not_stored(visitor, text, message):
    with pytest.raises(InputError, match=message):
        services.send(visitor.chat, text)
    assert visitor.chat.turns.count() == 1


def test_a_message_sent_twice_counts_once(visitor):
    assert services.send(visitor.chat, "hi", "key") == services.send(visitor.chat, "hi", "key")


def test_messages_sent_together_are_answered_in_order(visitor):
    for text in ("I also need a Thai restaurant", "What is its phone number?"):
        services.send(visitor.chat, text)
    answering.answer_waiting(Turn.objects.all())
    assert "restaurant-inform(phone)" in map(str, visitor.chat.turns.records()[-1].acts)


def test_a_failed_turn_books_nothing_and_can_be_retried(visitor, monkeypatch):
    visitor.chat.turns.all().delete()
    answered(visitor.chat, BOOK)
    with monkeypatch.context() as broken:
        broken.setattr(TemplateResponder, "__call__", lambda *_: 1 / 0)
        turn = answered(visitor.chat, "Yes")
    assert (turn.status, Booking.objects.count()) == ("failed", 0)
    assert "Try again" in visitor.get("/").text
    services.retry(visitor.chat, turn.index)
    answering.answer_waiting(Turn.objects.all())
    assert Booking.objects.get().ref in visitor.chat.turns.records()[-1].response


def test_a_dead_workers_turn_is_taken_over_when_its_lease_ends(visitor):
    waiting = Turn.objects.filter(pk=services.send(visitor.chat, "hello").pk)
    for age, status in ((LEASE / 2, "waiting"), (LEASE * 2, "done")):
        waiting.update(touched=timezone.now() - age)
        answering.answer_waiting(Turn.objects.all())
        assert waiting.get().status == status


def test_a_turn_that_no_worker_takes_fails_in_the_end(visitor):
    turn = services.send(visitor.chat, "hello")
    Turn.objects.filter(pk=turn.pk).update(queued=timezone.now() - 2 * services.PATIENCE)
    services.fail_overdue(visitor.chat)
    assert "No worker answered in time" in visitor.get("/").text


def test_bookings_use_up_capacity_until_they_are_cancelled(town):
    tables = {"restaurant": [{"name": "little orchid", "capacity": "3"}]}
    pack = add_pack("small", Pack(town.schema, tables, town.settings))
    first, second, third = (services.start_chat(System.named("default"), pack) for _ in range(3))

    def intents(chat, text):
        return {act.intent for act in answered(chat, text).record.acts}

    assert "offerbook" in intents(first, BOOK) & intents(second, BOOK)
    assert "book" in intents(first, "Yes")
    assert "nobook" in intents(second, "Yes") & intents(third, BOOK)
    assert "offercancel" in intents(first, "Please cancel my booking")
    assert "cancel" in intents(first, "Yes")
    assert "offerbook" in intents(third, BOOK)
    assert "book" in intents(third, "Yes")


def test_rating_again_leaves_one_row_with_the_last_value(visitor):
    url = reverse("rate", args=[visitor.turn.pk])
    assert [visitor.post(url, {"rating": n}).status_code for n in (5, 5, 4, 6, "x")] == [
        200,
        200,
        200,
        400,
        400,
    ]
    assert Judgement.objects.get().rating == 4
    assert visitor.get("/").text.count("★") == 4


def test_deleting_a_chat_deletes_all_of_it(visitor):
    visitor.post(reverse("rate", args=[visitor.turn.pk]), {"rating": 3})
    visitor.post(reverse("delete_chat", args=[visitor.chat.key]))
    assert not Turn.objects.exists() and not Judgement.objects.exists()


def test_the_tables_can_be_filtered(client):
    page = client.get(reverse("tables"), {"service": "restaurant", "q": "Thai east"}).text
    assert "Lemongrass Wharf" in page and "Little Orchid" not in page


@pytest.mark.parametrize("name", ["thesis-generative", "thesis-classifier", "gradbot"])
def test_each_published_system_holds_a_conversation(name):
    chat = services.start_chat(System.named(name), StoredPack.named("town"))
    answered(chat, "I am looking for a restaurant called Little Orchid.")
    turn = answered(chat, "What is their phone number?").record
    assert turn.state["restaurant"]["name"] == "little orchid"
    assert "01632" in turn.response and len({call.stage for call in turn.calls}) == 2
