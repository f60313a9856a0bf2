"""Each role against a real server: `transformers serve` with SmolLM2-135M-Instruct.

So small a model says little of use, and this server holds it to no schema and gives it no tools.
What is tested is that the two sides understand each other. PORTAL_TEST_MODEL_URL names another
server instead, such as llama.cpp's.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from django.core.management import call_command

from benchmarks.harness import free_port, wait_until
from dialogue_engine.backends.waiting import Watch, watching
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.judges.served import Asked, judge, material_of
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.systems import assemble
from dialogue_engine.users.goals import Errand
from dialogue_engine.users.served import ServedUser, next_turns
from evaluation.catalog.models import LanguageModel, System
from evaluation.catalog.services import model_store
from tests.engine.talking import shoes

pytestmark = pytest.mark.django_db

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def is_up(url):
    try:
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    except httpx2.HTTPError:
        return False


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    if given := os.environ.get("PORTAL_TEST_MODEL_URL"):
        yield given
        return
    port = free_port()
    log = tmp_path_factory.mktemp("server") / "log"
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--port", str(port)]
    command += ["--host", "127.0.0.1", "--device", "cpu", "--dtype", "float32"]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as server:
        try:
            wait_until(lambda: is_up(f"http://127.0.0.1:{port}"), log.read_text, 240)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.fixture
def model(url):
    options = json.dumps({"max_tokens": 24, "temperature": 0})
    call_command("add_model", url, name="m", model_id=MODEL, options=options, seconds=200)
    return LanguageModel.named("m").served(stores_replies=False)


def reply(*parts):
    call_command("add_system", "--name", "own", *parts)
    pack = shoes()
    pipeline = assemble(
        System.named("own").pin().resolve(), pack, RehearsalDesk(pack), model_store()
    )
    return pipeline([Context((), Turn("I would like some red shoes."), "chat")])[0].turn


class Reader(Watch):
    streams, text = True, ""

    def wrote(self, dialogue, text):
        self.text = text


@pytest.mark.parametrize("tools", [(), ("--no-tools",)])
def test_an_agents_reply_is_streamed_and_counted(model, tools):
    with watching(Reader()) as reader:
        turn = reply("--agent", "m", *tools)
    assert turn.response and turn.usage.output_tokens
    assert reader.text and turn.response.startswith(reader.text.strip())


def test_a_tracker_gives_a_state_or_says_why_not_and_a_responder_is_checked(model):
    turn = reply("--tracker", "m", "--responder", "m")
    assert turn.calls[0].output and turn.usage.input_tokens > 200
    assert turn.response or "not the JSON" in turn.failure


def test_a_user_speaks_and_a_judge_answers_or_is_unscored(model):
    user = ServedUser(shoes(), [Errand("shoes", {"colour": "red"})], "terse", "key")
    [said] = next_turns(model, {0: user}, [()]).values()
    assert said.utterance and not said.failure
    question = Asked("polite", "Is the user polite?", ("yes", "no"))
    [verdicts] = judge(model, [("key", material_of([said]))], [question], "the user")
    assert verdicts.usage.output_tokens and (verdicts.answers or "no answer" in verdicts.fault)
