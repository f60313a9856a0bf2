"""Language models in each role, against a stand-in server that can also go wrong."""

import json
import time
from io import StringIO
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command
from django.template.loader import render_to_string
from django.urls import reverse

from dialogue_engine.suites import read_suite
from evaluation.catalog.models import Corpus, LanguageModel, Pack, System
from evaluation.conversations import services
from evaluation.conversations.models import Booking
from evaluation.jobs.working import perform
from evaluation.runs import services as runs
from evaluation.runs.models import Run
from evaluation.runs.retrying import retry_failed
from tests.servers import Raw, calling, model_server
from tests.site.conftest import answered, content_of

pytestmark = pytest.mark.django_db

KEY = "sk-4f9a1c77e2b3"
TABLE = {"name": "Little Orchid", "bookpeople": 2, "bookday": "Friday", "booktime": "19:00"}


def run(*arguments):
    call_command(*map(str, arguments), stdout=(out := StringIO()))
    return out.getvalue()


def refusing(status, message, **headers):
    return Raw(status, json.dumps({"error": {"message": message}}), tuple(headers.items()))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("PORTAL_MODEL_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "not-for-this-server")
    with model_server() as own:
        run("add_model", own.url, "--name", "m", "--input-price", 2, "--output-price", 10)
        run("add_system", "--name", "agent", "--agent", "m")
        own.requests.clear()
        yield own


def chat_with(name="agent"):
    return services.start_chat(System.named(name), Pack.named("town"))


def script(server, *replies):
    waiting = list(replies)
    server.answer = lambda _: waiting.pop(0)


def metrics():
    return {name: figure.value for name, figure in Run.objects.first().report.metrics.items()}


def test_registering_sends_its_own_key_alone_and_shows_the_servers_error(server, researcher):
    assert server.headers["Authorization"] == f"Bearer {KEY}"
    assert "OpenAI-Organization" not in server.headers
    server.answer = lambda _: refusing(401, f"Incorrect key: {KEY}")
    with pytest.raises(CommandError, match=r"401: Incorrect key: \[secret\]"):
        run("add_model", server.url, "--name", "other")
    server.ids = ["a", "b"]
    with pytest.raises(CommandError, match="name one: a, b"):
        run("add_model", server.url, "--name", "other")
    page = researcher.get(
        reverse("admin:catalog_languagemodel_change", args=[LanguageModel.objects.get().pk])
    )
    assert server.url in page.text and KEY not in page.text


def test_options_are_added_to_requests_and_a_null_takes_a_field_out(server):
    LanguageModel.objects.update(options={"max_tokens": 9, "stream_options": None})
    answered(chat_with(), "Hello")
    assert server.requests[0]["max_tokens"] == 9 and "stream_options" not in server.requests[0]


def test_an_agent_searches_and_books_only_on_the_users_yes(server):
    chat = chat_with()
    search = calling("search_restaurant", food="Thai", area="!=east")
    script(
        server,
        search,
        "Try **Little Orchid**, on 01632 960437.",
        *[calling("book_restaurant", **TABLE)] * 2,
    )
    found = answered(chat, "Thai, but not in the east").record
    assert found.state == {"restaurant": {"food": "thai", "area": "!= east"}}
    assert "restaurant-recommend(name)" in map(str, found.acts)
    assert json.loads(found.tool_calls[0].result)["count"] == 1
    assert (found.usage.calls, found.usage.cost) == (2, pytest.approx(0.0006))
    for text in ("Book it for two on Friday at 7", "yes, if it is quiet"):
        assert (
            "Little Orchid for 2 people on Friday at 19:00?" in answered(chat, text).record.response
        )
        assert not Booking.objects.exists()
    done = answered(chat, "Yes please").record
    ref = Booking.objects.get().ref
    assert ref in done.response and len(server.requests) == 4
    script(
        server,
        calling("change_restaurant", reference=ref, bookpeople=5),
        calling("cancel_booking", reference=ref),
    )
    answered(chat, "Make it five")
    answered(chat, "Yes")
    answered(chat, "Cancel it")
    assert (Booking.objects.get().details["bookpeople"], Booking.objects.get().is_cancelled) == (
        "5",
        False,
    )
    answered(chat, "Yes")
    assert Booking.objects.get().is_cancelled


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (calling("book_restaurant", **TABLE | {"bookpeople": 200}), "at most 20"),
        (calling("book_restaurant", **TABLE | {"name": "Nowhere"}), "0 rows fit"),
        (calling("book_restaurant", name="Little Orchid"), "ask the user"),
        (calling("search_hotel", colour="red"), "no field colour"),
        (calling("cancel_booking", reference="X"), "no such booking"),
        (calling("fly"), "no tool fly"),
        ({"tool_calls": [{"function": {"name": "search_hotel", "arguments": "{oops"}}]}, "JSON"),
    ],
)
def test_a_call_at_fault_goes_back_to_the_agent(server, call, told):
    script(server, call, "Sorry.")
    assert answered(chat_with(), "Hello").record.response == "Sorry."
    assert told in server.requests[1]["messages"][-1]["content"]


CUT = 'data: {"choices": [{"delta": {"content": "Half"}}]}\n\n'


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (refusing(500, "Out of memory", **{"Retry-After": "0.01"}), "500: Out of memory"),
        (refusing(400, "The context is too long"), "400: The context is too long"),
        (Raw(200, CUT, (("Content-Type", "text/event-stream"),)), "cut off"),
        (Raw(302, "", (("Location", "/elsewhere"),)), "302"),
        (calling("search_hotel"), "more than 12 tool calls"),
        ({"content": ""}, "empty"),
        (None, "did not answer in 1 s"),
    ],
)
def test_a_failing_server_fails_the_turn_with_its_reason(server, reply, reason):
    LanguageModel.objects.update(seconds=1)
    server.answer = lambda _: reply or (server.ended.wait() and "late")
    turn = answered(chat_with(), "Hello")
    assert turn.status == "failed" and reason in turn.error


def test_retry_after_is_honoured_and_a_refusal_is_a_reply(server):
    LanguageModel.objects.update(streams=False)
    heard = []
    replies = [refusing(429, "Slow down", **{"Retry-After": "1"}), {"refusal": "I can't."}]
    server.answer = lambda _: (heard.append(time.monotonic()), replies.pop(0))[1]
    assert answered(chat_with(), "Hello").record.response == "I can't."
    assert heard[1] - heard[0] >= 1


def test_markdown_is_rendered_and_nothing_in_it_runs_or_loads(server, annotator):
    server.answer = lambda _: "**Hi** <script>x</script> [a](javascript:x) ![b](http://127.0.0.1/b)"
    chat = chat_with()
    turn = answered(chat, "Hello")

    page = render_to_string("chat/turn.html", {"turn": turn, "conversation": chat})
    assert "<strong>Hi</strong> &lt;script&gt;" in page
    assert "<img" not in page and 'href="javascript' not in page
    assert "100 tokens read" in annotator.get(reverse("inspector", args=[turn.pk])).text


def test_an_agent_with_its_own_prompt_and_tools(server, tmp_path):
    (tmp_path / "prompt.txt").write_text("You track parcels.")
    tools = [
        {"name": "find", "results": [{"when": {"id": 7}, "result": {"at": "the depot"}}]},
        {"type": "function", "function": {"name": "ask"}, "url": server.url},
    ]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    own = ["--prompt", tmp_path / "prompt.txt", "--tools", tmp_path / "tools.json"]
    run("add_system", "--name", "own", "--agent", "m", *own)
    script(server, calling("find", id=7), calling("ask", q=1), Raw(200, "by noon"), "Soon.")
    calls = answered(chat_with("own"), "Where is parcel 7?").record.tool_calls
    assert [call.result for call in calls] == ['{"at": "the depot"}', "by noon"]
    assert server.requests[0]["messages"][0] == {"role": "system", "content": "You track parcels."}
    assert server.requests[2] == {"q": 1}


def test_a_model_as_tracker_policy_and_responder(server):
    run(
        "add_system",
        "--name",
        "parts",
        *(x for s in ("tracker", "policy", "responder") for x in (f"--{s}", "m")),
    )
    changes = [{"slot": "restaurant-food", "operator": "=", "value": v} for v in ("Thai", "")]
    tracked = f"```json\n{json.dumps({'changes': [*changes, {'slot': 'a-b'}, 3]})}\n```"
    script(server, tracked, '{"acts": ["restaurant-inform(name)"]}', "Try Nando's, it is free!")
    turn = answered(chat_with("parts"), "Thai").record
    assert turn.state == {"restaurant": {"food": "thai"}} and turn.usage.calls == 3
    assert "Lemongrass Wharf" in turn.response and list(turn.fallbacks) == ["responder"]


def test_a_repeated_run_pays_nothing_twice_but_each_trial_is_its_own(server):
    evaluate = ("evaluate", "--system", "agent", "--corpus", "town", "--limit", 2)
    run(*evaluate)
    paid = len(server.requests)
    run(*evaluate)
    assert paid == len(server.requests) == Run.objects.first().turns
    assert metrics()["mean_input_tokens"] == 100 * paid / 2
    run("simulate", "--system", "agent", "--dialogues", 1, "--trials", 2)
    assert len(server.requests) - paid == Run.objects.first().turns and metrics()["pass_2"] == 0


def test_the_daily_budget_stops_a_run_which_can_go_on(server):
    LanguageModel.objects.update(daily_tokens=300, concurrency=1)
    with pytest.raises(CommandError, match="used up its tokens"):
        run("evaluate", "--system", "agent", "--corpus", "town", "--limit", 2)
    assert len(server.requests) == 3 and "used up" in answered(chat_with(), "Hi").error
    LanguageModel.objects.update(daily_tokens=0)
    (stopped := Run.objects.get()).resume()
    assert runs.work_through(stopped).turns == len(server.requests)


def test_a_run_of_failures_stops_early_and_failed_turns_can_be_tried_again(server):
    server.answer = lambda _: refusing(400, "No such model")
    with pytest.raises(CommandError, match=r"first 20 calls all failed.*No such model"):
        run("evaluate", "--system", "agent", "--corpus", "town")
    assert Run.objects.get().status == "failed" and len(server.requests) <= 30
    server.answer = lambda r: refusing(400, "No") if len(r["messages"]) == 4 else "Hello"
    with pytest.raises(CommandError, match=r"failure_rate is 0.*should be at most 0"):
        run(
            "evaluate",
            "--system",
            "agent",
            "--corpus",
            "town",
            "--limit",
            2,
            "--at-most",
            "failure_rate=0",
        )
    server.answer = lambda _: "Hello"
    retry_failed(partly := Run.objects.first())
    assert runs.work_through(partly).report.metrics["failure_rate"].value == 0


def test_cancelling_frees_the_worker_from_a_hanging_server(server, monkeypatch):
    server.answer = lambda _: server.ended.wait() and "late"
    hung = runs.plan_run(Run(system=System.named("agent"), corpus=Corpus.named("town")))
    advance = Run.advance
    monkeypatch.setattr(
        Run, "advance", lambda r, **k: (server.requests and r.cancel(), advance(r, **k))
    )
    perform(hung, hung.chunks.first().pk, runs.work_on)
    assert Run.objects.get().status == "cancelled" and not server.ended.is_set()


@pytest.mark.parametrize(
    "reply", ["I see.", "I have booked Little Orchid. Your reference is AB12CD34."]
)
def test_an_agent_that_does_nothing_or_only_claims_to_scores_nothing(server, reply):
    server.answer = lambda _: reply
    run("simulate", "--system", "agent", "--dialogues", 6)
    assert metrics()["task_success"] == 0


def test_a_model_user_that_leaves_at_the_read_back_is_the_one_at_fault(server):
    book = "Book Little Orchid for 2 people on Friday at 19:00 [END]"
    server.answer = lambda _: book
    run("simulate", "--dialogues", 2, "--user", "m", "--persona", "terse")
    assert metrics()["simulator_failure_rate"] == 1 and "task_success" not in metrics()
    assert "as few words" in server.requests[0]["messages"][0]["content"]


def test_a_simulation_carries_on_from_a_stored_conversation():
    chat = chat_with("default")
    for text in ("I need a cheap guesthouse in the north", "Thanks, goodbye"):
        answered(chat, text)
    run("simulate", "--dialogues", 3, "--from", chat.pk, "--after", 1)
    for each in Run.objects.get().conversations.all():
        assert each.turns.records()[0] == chat.turns.records()[0]
        assert each.gold.record.goals["hotel"].wishes["type"] == "guesthouse"
    assert metrics()["task_success"] > 0


SUITE = """
- name: books a table
  turns:
    - user: Book Little Orchid for 2 people on Friday at 19:00
      state: {restaurant: {booktime: 19:00, area: ""}}
      acts: [restaurant-offerbook]
      says: [little orchid, two|2]
      never: [Woolsack, 9]
      bookings: []
    - user: yes
      bookings: [{name: Orchid, quantity: 2}]
"""


def test_a_suite_passes_or_says_what_failed(server, tmp_path, capsys):
    suite, junit = tmp_path / "suite.yaml", tmp_path / "junit.xml"
    suite.write_text(SUITE)
    assert "1 of 1 conversations passed in all 2" in run("check_suite", suite, "--trials", 2)
    suite.write_text(SUITE + "      tool_calls: [book_restaurant]\n      judge: It is polite\n")
    script(
        server, calling("book_restaurant", **TABLE), '{"holds": {"reason": "Curt", "answer": "no"}}'
    )
    with pytest.raises(SystemExit, match="1"):
        call_command("check_suite", suite, system="agent", judge="m", junit=junit)
    out = capsys.readouterr().out
    assert "turn 2: it did not call book_restaurant" in out and "denies 'It is polite': Curt" in out
    assert len(ElementTree.parse(junit).findall(".//failure")) == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("- turns:\n  - user: hi\n    sais: [a]", "unknown field `sais` \\(turn 1\\)"),
        ("- turns: [\n", "line 2"),
        ("name: alone", "a list"),
        pytest.param("[" * 10_000, "nest", id="deep"),
        ("- turns:\n  - {user: hi, judge: polite}", "name a model"),
    ],
)
def test_a_bad_suite_is_refused_with_its_place(tmp_path, text, said):
    (tmp_path / "suite.yaml").write_text(text)
    with pytest.raises(CommandError, match=said):
        run("check_suite", tmp_path / "suite.yaml")


def test_a_chat_is_saved_as_a_case_that_passes(annotator, tmp_path):
    chat = chat_with("default")
    for text in ("Book Little Orchid for 2 people on Friday at 19:00", "yes"):
        answered(chat, text)
    (saved := tmp_path / "case.yaml").write_bytes(
        content_of(annotator.get(reverse("case", args=[chat.key])))
    )
    assert read_suite(saved)[0].turns[1].bookings[0]["booktime"] == "19:00"
    assert "1 of 1" in run("check_suite", saved)
    annotator.logout()
    assert annotator.get(reverse("case", args=[chat.key])).status_code == 404
