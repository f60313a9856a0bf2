"""Cards, the buttons under a read-back, the bookings and the tables."""

import pytest
from django.urls import reverse

from dialogue_engine import dialogue
from dialogue_engine.acts import Act
from dialogue_engine.errors import InputError
from dialogue_engine.packs.booking import Booking as Order
from dialogue_engine.packs.pack import Pack
from evaluation.catalog.models import System
from evaluation.catalog.services import add_pack
from evaluation.conversations import services
from evaluation.conversations.desk import StoredDesk, TakenError
from evaluation.conversations.models import Turn
from portal.replies import act_values

FOR_TWO = {"bookpeople": "2", "bookday": "friday", "booktime": "19:00"}


def replied(chat, *acts):
    record = dialogue.Turn("Hello", acts=acts, response="Well?")
    return chat.turns.create(index=chat.turns.count(), status=Turn.Status.DONE, record=record)


def test_each_listed_row_has_one_card(visitor, town):
    rows = town.tables["restaurant"]
    acts = [
        Act("restaurant", "list", slot, rows[row][slot], row)
        for row in (0, 1)
        for slot in ("name", "food")
    ]
    turn = replied(visitor.chat, *acts, Act("restaurant", "list", "name", "nowhere", 10**6))
    cards = visitor.get("/").context["turns"][-1].cards
    assert [card.title.lower() for card in cards] == [rows[0]["name"], rows[1]["name"]]
    assert [value.lower() for _, value in cards[1].facts] == [rows[1]["food"]]
    assert act_values(turn.record)["restaurant-list(food)"].split("|") == [
        rows[0]["food"],
        rows[1]["food"],
    ]


def test_a_button_answers_only_its_own_read_back_and_only_once(visitor):
    turn = replied(visitor.chat, Act("hotel", "offercancel"))
    assert visitor.get("/").text.count(f'data-answers="{turn.index}"') == 2
    yes = services.send(visitor.chat, "Yes", "click", turn.index)
    assert services.send(visitor.chat, "Yes", "click", turn.index) == yes  # After a lost connection
    with pytest.raises(InputError, match="answered already"):
        services.send(visitor.chat, "Yes", "second", turn.index)
    assert "data-answers" not in visitor.get("/").text


@pytest.fixture
def small(town):
    """A pack with three seats, and two chats on it."""
    tables = {"restaurant": [{"name": "little orchid", "capacity": "3"}]}
    pack = add_pack("small", Pack(town.schema, tables, town.settings), is_public=True)
    return pack, [services.start_chat(System.named("default"), pack) for _ in range(2)]


def order(chat, *orders):
    """Carry out one turn's orders: a reference to cancel, or one to book for two."""
    desk, key, done = StoredDesk(chat.pack), str(chat.key), []
    for each in orders:
        if each.startswith("-"):
            desk.cancel(key, each[1:])
        else:
            done.append(desk.book(key, Order(each, "restaurant", 0, FOR_TWO)))
    desk.store(chat)
    return done


def test_a_cancelled_booking_is_revived_only_while_there_is_room(small):
    _, (first, second) = small
    order(first, "A")
    order(first, "-A")
    assert order(first, "A") == order(first, "A") == [True]
    assert not first.booking_set.get().is_cancelled
    order(first, "-A")
    assert (order(second, "B"), order(first, "A")) == ([True], [False])
    assert first.booking_set.get().is_cancelled


def test_one_turns_orders_count_against_each_other(small):
    _, (chat, _) = small
    assert order(chat, "A", "B") == [True, False]
    assert order(chat, "-A", "B") == [True]
    assert dict(chat.booking_set.values_list("ref", "is_cancelled")) == {"A": True, "B": False}


def test_room_that_is_taken_after_the_check_is_not_given_twice(small):
    pack, (first, second) = small
    desk = StoredDesk(pack)
    assert desk.book(str(first.key), Order("A", "restaurant", 0, FOR_TWO))
    order(second, "B")
    with pytest.raises(TakenError):
        desk.store(first)


def test_the_page_has_the_chats_bookings_and_its_own_tables(visitor, small):
    pack, (chat, _) = small
    chat.owner = visitor.chat.owner
    type(chat).objects.filter(pk__gt=chat.pk).delete()
    chat.save()
    order(chat, "FIRST")
    order(chat, "-FIRST", "SECOND")
    page = visitor.get("/").text
    assert page.index("SECOND") < page.index("FIRST") < page.index(">cancelled<")
    assert 'href="/tables/small/"' in page
    assert visitor.get(reverse("tables")).context["pack"] == pack


def test_the_filter_finds_what_the_page_shows(client):
    url = reverse("tables")
    for service in ("hotel", "train"):
        cells = client.get(url, {"service": service}).context["rows"][0]
        found = client.get(url, {"service": service, "q": " ".join(cells)}).context["rows"]
        assert list(found) == [cells]
