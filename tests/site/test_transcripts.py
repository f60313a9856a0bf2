"""Transcripts from elsewhere: each layout, and the run that they become."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from dialogue_engine.errors import InputError
from dialogue_engine.transcripts.reading import read_transcripts
from evaluation.catalog.models import Corpus
from evaluation.runs.models import Run

ASK, ANSWER = "Where is order 7?", "It has <b>shipped</b>."
USER, BOT = {"role": "user", "content": ASK}, {"role": "assistant", "content": ANSWER}


def call(key, name):
    return {"id": key, "type": "function", "function": {"name": name, "arguments": "{}"}}


WITH_TOOLS = [
    {"role": "system", "content": "Be kind."},
    {"role": "user", "content": [{"type": "text", "text": ASK}]},
    {
        "role": "assistant",
        "content": "Looking.",
        "tool_calls": [call("a", "find"), call("b", "log")],
    },
    {"role": "tool", "tool_call_id": "b", "content": "logged"},
    {"role": "tool", "tool_call_id": "a", "content": "shipped"},
    BOT,
]
ANTHROPIC = [
    USER,
    {
        "role": "assistant",
        "content": [
            {"type": "text", "text": "Looking."},
            *({"type": "tool_use", "id": i, "name": n, "input": {}} for i, n in ("af", "bl")),
        ],
    },
    {
        "role": "user",
        "content": [
            {"type": "tool_result", "tool_use_id": i, "content": r}
            for i, r in (("a", "shipped"), ("b", "logged"))
        ],
    },
    BOT,
]
THANKS = {"role": "user", "content": "Thanks"}
LAYOUTS = {
    "a.jsonl": json.dumps({"messages": [USER, BOT]}) + "\r\n\r\n",
    "b.json": json.dumps([USER, BOT], indent=2),
    "c.json": json.dumps([{"task_id": 0, "traj": [USER, BOT], "reward": 1.0}]),
    "d.json": json.dumps(
        {
            "sender_id": "a",
            "events": [
                {"event": "user", "text": ASK},
                {"event": "action", "name": "utter_it"},
                {"event": "bot", "text": ANSWER},
            ],
        }
    ),
    "e.json": json.dumps(
        {"data": [{"id": "t", "input": json.dumps({"messages": [USER]}), "output": BOT}]}
    ),
    "f.csv": f"Chats of May\n\nConversation ID;Speaker;Text\n1;Customer;{ASK}\n;System;{ANSWER}\n",
    "g.csv": f"id,sessionId,input,output\nt,s,{ASK},{ANSWER}\n",
}


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return read_transcripts(tmp_path / name)[1]


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_same_turn(tmp_path, name):
    [dialogue] = read(tmp_path, name, LAYOUTS[name])
    assert [(turn.utterance, turn.response) for turn in dialogue.turns] == [(ASK, ANSWER)]


@pytest.mark.parametrize(
    "record", [{"messages": WITH_TOOLS}, {"system": "Be kind.", "messages": ANTHROPIC}]
)
def test_parallel_calls_keep_their_own_results(tmp_path, record):
    [dialogue] = read(tmp_path, "a.json", json.dumps(record))
    [turn] = dialogue.turns
    assert (dialogue.id, dialogue.prompt, turn.response) == ("1", "Be kind.", ANSWER)
    assert [(c.name[0], c.result, c.said) for c in turn.tool_calls] == [
        ("f", "shipped", "Looking."),
        ("l", "logged", ""),
    ]


@pytest.mark.parametrize("second", [[THANKS], [USER, BOT, THANKS]])
def test_langfuse_traces_of_a_session_make_one_conversation(tmp_path, second):
    traces = [
        {"sessionId": "s", "timestamp": "2027-01-02", "input": second, "output": "Bye"},
        {"sessionId": "s", "timestamp": "2027-01-01", "input": [USER], "output": BOT},
    ]
    [dialogue] = read(tmp_path, "a.json", json.dumps(traces))
    assert [turn.response for turn in dialogue.turns] == [ANSWER, "Bye"]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.jsonl", '{"messages": []}\n{oops', "line 2"),
        (
            "a.json",
            '[{"messages": [{"role": "wizard"}]}]',
            "conversation 1: message 1: the speaker",
        ),
        ("a.json", json.dumps([{"id": 1, "messages": [USER]}] * 2), "have the id 1"),
        ("a.csv", "conversation,text\n1,hi", "speaker"),
        ("a.json", "[" * 100_000, "nested"),
    ],
    ids=range(5),
)
def test_a_refusal_names_the_place(tmp_path, name, text, said):
    with pytest.raises(InputError, match=said):
        read(tmp_path, name, text)


KEYS = (
    "messages role content tool_calls function events event input output type data choices".split()
)
JSON = st.recursive(
    st.sampled_from(
        [None, 1, "user", "assistant", "tool", "tool_use", "tool_result", "bot", "action"]
    ),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
)


@given(
    st.lists(
        st.fixed_dictionaries(
            {"role": st.sampled_from(["user", "assistant", "tool"])},
            optional=dict.fromkeys(KEYS[2:5], JSON),
        )
    )
    | JSON
)
def test_any_json_is_read_or_refused(tmp_path, value):
    try:
        assert read(tmp_path, "a.json", json.dumps(value))
    except InputError as error:
        assert "a.json" in str(error)


def test_an_upload_is_a_run_to_read_search_and_filter(researcher):
    records = [
        {"messages": WITH_TOOLS, "model": "big", "reward": 1},
        {"messages": [THANKS], "reward": 0},
    ]
    file = SimpleUploadedFile("chats.json", json.dumps(records).encode())
    page = researcher.post(
        reverse("admin:runs_transcripts_add"), {"name": "may", "file": file}, follow=True
    )
    assert "2 imported conversations" in page.text and "50.0%" in page.text
    url = reverse("conversations", args=[Run.objects.named("may").pk])
    for query, count in (
        ({}, 2),
        ({"q": "SHIPPED"}, 1),
        ({"q": "utterance"}, 0),
        ({"field": "model", "value": "big"}, 1),
        ({"field": "outcome", "value": "0"}, 1),
    ):
        assert researcher.get(url, query).context["page"].paginator.count == count
    [row] = researcher.get(url, {"q": "find"}).context["rows"]
    page = researcher.get(f"{url}{row.conversation.pk}/").text
    assert "Be kind." in page and "<code>find</code>" in page and "&lt;b&gt;shipped" in page


@pytest.mark.django_db
def test_tau_benchs_figures_are_reproduced_and_no_message_is_lost(public_data, tmp_path):
    source, report, back = (
        public_data / "transcripts/tau-airline.json",
        tmp_path / "r.json",
        tmp_path / "r.messages.jsonl",
    )
    call_command("import_transcripts", source, "--name", "tau", "--out", report, "--out", back)
    figures = json.loads(report.read_text())["metrics"]
    assert [round(figures[f"pass_{k}"]["value"], 3) for k in range(1, 5)] == [
        0.42,
        0.273,
        0.22,
        0.2,
    ]
    exported = {line["id"]: line for line in map(json.loads, back.read_text().split("\n")[:-1])}
    originals = json.loads(source.read_text())
    assert [exported[str(n)]["messages"] for n in range(1, 201)] == [r["traj"] for r in originals]
    turns = [t for c in Run.objects.get().conversations.all() for t in c.turns.records()]
    calls = [call for turn in turns for call in turn.tool_calls]
    assert (len(turns), sum(call.result is not None for call in calls)) == (1490, 1164)
    assert len(calls) + sum(bool(turn.response) for turn in turns) == 2454


def test_two_files_compare_by_task_and_go_when_deleted(
    researcher, tmp_path, django_capture_on_commit_callbacks
):
    for name, order in (("old", (0, 1, 2)), ("new", (2, 0, 1))):
        records = [
            {"task_id": n, "trial": 0, "traj": [USER], "reward": name == "new" or n == 0}
            for n in order
        ]
        (tmp_path / "r.json").write_text(json.dumps(records))
        call_command("import_transcripts", tmp_path / "r.json", name=name)
    new, old = Run.objects.all()
    [outcome, _] = (
        researcher.get(reverse("compare", args=[new.pk, old.pk])).context["result"].differences
    )
    assert outcome.test.difference.value == pytest.approx(2 / 3)
    with django_capture_on_commit_callbacks(execute=True):
        researcher.post(reverse("admin:runs_run_delete", args=[old.pk]), {"post": "yes"})
    assert Corpus.objects.filter(layout="transcripts").get() == new.corpus
