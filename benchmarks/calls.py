"""Calls a second to one mock model server: `judge` beside Inspect, at the same concurrency."""

import asyncio
import json
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from aiohttp import web

from benchmarks.harness import Portal, Rows, free_port

CONCURRENCY, CALLS = 16, 1600

_VERDICT = json.dumps({"good": {"reason": "It answers the question.", "answer": "4"}})
_REPLY = json.dumps(
    {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "mock",
        "choices": [
            {
                "index": 0,
                "finish_reason": "stop",
                "message": {"role": "assistant", "content": _VERDICT},
            }
        ],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }
)
_QUESTIONS = "- {key: good, text: How good is it?, kind: scale, options: 1 to 5}"
_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes

@task
def calls():
    return Task([Sample(f"Where is order {n}?", target="4") for n in range(%d)], scorer=includes())
"""


@contextmanager
def _mock(delay: float) -> Iterator[tuple[str, list[float]]]:
    """Yield the server's address, and the times at which it has answered."""
    answered: list[float] = []

    async def complete(request: web.Request) -> web.Response:
        await request.read()
        await asyncio.sleep(delay)
        answered.append(time.perf_counter())
        return web.Response(text=_REPLY, content_type="application/json")

    app, port, loop = web.Application(), free_port(), asyncio.new_event_loop()
    app.router.add_post("/v1/chat/completions", complete)
    runner = web.AppRunner(app, access_log=None)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", port).start())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield f"http://127.0.0.1:{port}/v1", answered
    asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
    loop.call_soon_threadsafe(loop.stop)


def _rate(
    run: Callable[[], subprocess.CompletedProcess[str]], answered: list[float], delay: float
) -> str:
    """The rate runs from the first call to the last, as the server sees them."""
    answered.clear()
    started = time.perf_counter()
    run().check_returncode()
    whole = time.perf_counter() - started
    rate = len(answered) / (answered[-1] - answered[0] + delay)
    ideal = f", {rate * delay / CONCURRENCY:.0%} of the ideal" if delay else ""
    return f"{rate:,.0f} a second{ideal}; {whole:.1f} s from start to exit"


def measure(portal: Portal) -> Rows:
    """Inspect is measured if its `inspect` command is on the path."""
    folder = portal.folder
    said = ([("user", f"Where is order {n}?"), ("assistant", "On its way.")] for n in range(CALLS))
    records = [[{"role": role, "content": text} for role, text in each] for each in said]
    (folder / "chats.json").write_text(json.dumps(records))
    (folder / "questions.yaml").write_text(_QUESTIONS)
    (folder / "task.py").write_text(_TASK % CALLS)
    portal.run("import_transcripts", "chats.json", "--name", "chats").check_returncode()
    for delay in (0, 0.2):
        with _mock(delay) as (url, answered):
            name, about = f"mock{delay}", f"{CALLS:,} calls of {delay * 1000:.0f} ms"
            settings = ("--name", name, "--model", "mock", "--concurrency", CONCURRENCY)
            portal.run("add_model", url, *settings).check_returncode()
            judge = partial(
                portal.run, "judge", "chats", "--model", name, "--questions", "questions.yaml"
            )
            yield f"`judge`, {about}", _rate(judge, answered, delay)
            if program := shutil.which("inspect"):
                command = [program, "eval", "task.py", "--model", "openai-api/mock/mock"]
                command += ["--max-connections", str(CONCURRENCY), "--display", "none"]
                env = portal.env() | {"MOCK_BASE_URL": url, "MOCK_API_KEY": "none"}
                peer = partial(
                    subprocess.run, command, env=env, cwd=folder, capture_output=True, text=True
                )
                yield f"Inspect, {about}", _rate(peer, answered, delay)
