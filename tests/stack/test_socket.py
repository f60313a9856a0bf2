import json
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import Request

import pytest
from websockets.exceptions import InvalidStatus

from benchmarks.harness import Visitor, say


def test_only_its_owner_on_this_site_can_open_a_chat(portal):
    owner, outsider = Visitor(portal), Visitor(portal)
    with owner.connect() as chat:
        say(chat, "hello")
    with pytest.raises(InvalidStatus, match="403"):
        outsider.connect(owner.path)
    with pytest.raises(InvalidStatus, match="403"):
        owner.connect(origin=f"http://127.0.0.1:{portal.port + 1}")


def test_a_message_resent_after_a_lost_connection_counts_once(portal):
    visitor = Visitor(portal)
    with visitor.connect() as chat:
        say(chat, "I need a museum", key="first")
    with visitor.connect() as chat:
        chat.send(json.dumps({"message": "I need a museum", "key": "first"}))
        say(chat, "In the centre")
    assert visitor.get("/").count('class="turn done"') == 2


def test_nonsense_is_refused_and_the_socket_lives_on(portal):
    with Visitor(portal).connect() as chat:
        chat.recv()
        for nonsense in ("[", b"\0", '{"message": []}', '{"retry": 9}', '{"key": "<b>"}'):
            chat.send(nonsense)
            assert "notice error" in chat.recv(timeout=10)
        assert "turn done" in say(chat, "hello")


def test_many_at_once_each_get_their_own_reply(portal):
    def converse(food):
        with Visitor(portal).connect() as chat:
            return say(chat, f"I want a {food} restaurant")

    foods = ("Thai", "French", "Mexican", "Turkish", "Spanish", "Japanese")
    with ThreadPoolExecutor(len(foods)) as pool:
        for food, reply in zip(foods, pool.map(converse, foods), strict=True):
            assert f"{food} restaurant in the" in reply


def test_a_message_outlives_the_process_that_was_to_answer_it(portal):
    visitor, has_workers = Visitor(portal), "chat" in portal.processes
    with visitor.connect() as chat:
        chat.recv()
        chat.send(json.dumps({"message": "I need a Thai restaurant", "key": "only"}))
        chat.recv()
        portal.kill("chat" if has_workers else "server")
    portal.work("chat") if has_workers else portal.serve()
    with visitor.connect() as chat:
        assert "Thai restaurant in the" in say(chat, "I need a Thai restaurant", key="only")
    assert visitor.get("/").count('class="turn ') == 1


def test_a_huge_body_is_refused_unread(portal):
    request = Request(f"{portal.url}/sign-in/", b"", {"Content-Length": str(10**9)})
    with pytest.raises(HTTPError, match="413"):
        Visitor(portal).browser.open(request, timeout=10)
