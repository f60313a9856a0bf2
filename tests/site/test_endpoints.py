"""A researcher's own system, behind a real HTTP server on loopback."""

import io
import json
import threading
import time
from contextlib import suppress
from http.server import ThreadingHTTPServer

import pytest
from django.urls import reverse

from dialogue_engine.errors import InputError
from evaluation.catalog.endpoints import add_endpoint
from evaluation.catalog.models import Corpus, Endpoint, Pack
from evaluation.conversations.services import start_chat
from evaluation.reports.formats import FORMATS
from evaluation.runs.models import Run
from evaluation.runs.services import plan_run, work_through
from evaluation.runs.simulation import plan_simulation
from examples.endpoint import Handler
from tests.site.conftest import answered

SECRET = "open-sesame"


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("SECRET", SECRET)
    servers = []

    def system(handler=Handler, **fields):
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        about = {"url": f"http://127.0.0.1:{server.server_port}", "secret": SECRET, "seconds": 1}
        return add_endpoint(Endpoint(name="theirs", **about | fields))

    yield system
    for server in servers:
        server.shutdown()


def replying(body, status=200, seconds=0):
    class Scripted(Handler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            time.sleep(seconds)
            with suppress(OSError):
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(body.encode())

    return Scripted


def chat_with(system, text="somewhere in the north"):
    return answered(start_chat(system, Pack.named("town")), text)


def test_the_example_server_holds_a_chat(serve):
    record = chat_with(serve()).record
    assert (record.response, record.state) == ("The north it is.", {"hotel": {"area": "north"}})


def test_as_a_tracker_it_gets_the_rule_policy(serve):
    assert chat_with(serve(is_whole=False)).record.acts[0].service == "hotel"


@pytest.mark.parametrize(
    ("handler", "reason"),
    [
        (replying("{}", 500), "status 500"),
        (replying("{}", 302), "status 302"),
        (replying("<html>"), "malformed"),
        (replying('{"response": 3}'), "malformed"),
        (replying('{"state": {}}'), "no response"),
        (replying('{"response": "hi", "acts": ["?"]}'), "not an act"),
        (replying(" " * 300_000), "over 256 KiB"),
        (replying("{}", seconds=1.5), "did not answer in 1 s"),
    ],
)
def test_a_bad_reply_fails_its_turn_with_the_reason(serve, handler, reason):
    turn = chat_with(serve(handler))
    assert turn.status == "failed" and reason in turn.error


def test_a_run_or_a_simulation_of_nothing_but_failures_fails(serve):
    system = serve(secret="wrong")
    run = plan_run(Run(system=system, corpus=Corpus.named("town"), limit=1))
    users = plan_simulation(Run(system=system, pack=Pack.named("town"), dialogues=3))
    for each in (run, users):
        with pytest.raises(InputError, match="status 401"):
            work_through(each)
        assert each.status == "failed"


def test_a_secret_that_is_an_ordinary_word_stays_in_the_reply(serve):
    body = {"response": "A table for two", "tool_calls": [{"name": "find", "result": 3}]}
    usage = {"usage": {"prompt_tokens": 5, "completion_tokens": 2}}
    turn = chat_with(serve(replying(json.dumps(body | usage)), secret="table")).record
    assert turn.response == "A table for two" and "table" not in turn.calls[0].output
    assert (turn.tool_calls[0].result, turn.usage.input_tokens) == ("3", 5)


def test_the_secret_is_in_no_page_or_download_even_if_echoed(serve, researcher):
    system = serve(replying(json.dumps({"state": {}, "response": f"You sent {SECRET}"})))
    run = work_through(plan_run(Run(system=system, corpus=Corpus.named("town"), limit=1)))
    for ending, format in FORMATS.items():
        format.write(run, file := io.BytesIO())
        assert SECRET.encode() not in file.getvalue(), ending
    page = researcher.get(reverse("admin:catalog_endpoint_change", args=[system.endpoint_id]))
    assert system.endpoint.url in page.text and SECRET not in page.text
