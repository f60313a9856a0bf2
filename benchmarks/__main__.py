"""Measure the portal beside the thesis's pipeline, and print a table. Run it on an idle machine."""

import json
import os
import re
import statistics
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from benchmarks import calls, chat, pages, runtimes
from benchmarks.commands import cost, multiplied
from benchmarks.harness import Portal, Rows
from benchmarks.servers import Services
from dialogue_engine.corpora import read_corpus

_DEV = "multiwoz24-dev100"


def scoring(portal: Portal, data: Path) -> Rows:
    for name in ("sgd", "multiwoz24"):
        taken = cost(portal, "import_corpus", data / f"corpora/{name}.zip", "--name", f"{name} 2")
        yield f"`import_corpus {name}.zip`", str(taken)
    files = [
        data / "scoring/predictions/ubar.json",
        data / "scoring/multiwoz22-test-references.json",
    ]
    taken = cost(portal, "score", files[0], "--corpus", "multiwoz24", "--references", files[1])
    yield "`score`, 7,372 turns", str(taken)
    corpus = read_corpus(data / "corpora/multiwoz24.zip")
    many, predictions, references = multiplied(corpus, files, 10, portal.folder)
    cost(portal, "import_corpus", many, "--name", "many")
    taken = cost(portal, "score", predictions, "--corpus", "many", "--references", references)
    yield "`score`, ten times as many", str(taken)


def system(portal: Portal, corpus: str, limit: int, report: Path) -> Rows:
    batch = cost(portal, "evaluate", "--corpus", corpus, "--limit", limit, "--out", report)
    result = json.loads(report.read_text())
    turns, accuracy = result["run"]["turns"], result["metrics"]["joint_goal_accuracy"]["value"]
    yield f"`evaluate` on {corpus}, {turns:,} turns", f"{batch}; joint goal accuracy {accuracy:.3f}"

    started = time.perf_counter()
    with portal.serving():
        ready = time.perf_counter() - started
        times, trackers = zip(*chat.turns(portal, chat.scripts(25)), strict=True)
        status = Path(f"/proc/{portal.processes['server'].pid}/status").read_text()
    memory = int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024
    yield "A second start, until chat is ready", f"{ready:.1f} s; {memory:,.0f} MB after chatting"
    median = statistics.median(times)
    own = statistics.median(whole - part for whole, part in zip(times, trackers, strict=True))
    yield f"Chat turn through the WebSocket, {len(times)} turns", chat.spread(times)
    yield "Of which outside the tracker", f"median {own:.0f} ms"

    from benchmarks import baseline

    seconds, rate = baseline.measure()
    yield (
        "The thesis's pipeline",
        f"{1000 * seconds:,.0f} ms a turn; {rate:.1f} turns a second in batches",
    )
    yield "Chat against it", f"{1000 * seconds / median:.0f} times as fast"
    ours = turns / batch.seconds
    yield "Batch against it", f"{ours / rate:.0f} times as fast ({ours:.0f} turns a second)"


def load(portal: Portal) -> Rows:
    with portal.serving():
        yield from chat.under_load(portal)
        yield from chat.during_a_run(portal)


def production(folder: Path, shared: dict[str, str]) -> Rows:
    """The same chats and pages, on PostgreSQL and Redis with separate workers."""
    with Services().running() as services:
        portal = Portal(folder, shared | services.variables)
        portal.folder.mkdir()
        with portal.serving():
            for queue in ("chat", "batch"):
                portal.work(queue)
            yield from chat.latency(portal)
            yield from chat.under_load(portal)
            yield from chat.during_a_run(portal)
    for turns in pages.SIZES:
        with Services().running() as services:
            portal = Portal(folder / str(turns), shared | services.variables)
            for what, seconds in pages.times(portal, turns):
                yield f"{what}, at {turns:,} turns", f"{1000 * seconds:,.0f} ms"


def loop(portal: Portal, dev: str) -> Rows:
    yield (
        "A wording, corrected in 30 turns",
        portal.shell("import benchmarks.loop as b; b.report()"),
    )
    before, after = (portal.accuracy(system, dev) for system in ("default", "tuned"))
    yield f"Joint goal accuracy on {dev}", f"{before:.4f} before, {after:.4f} after"


def main() -> None:
    def new_portal(name: str) -> Portal:
        made = Portal(folder / name, shared)
        made.folder.mkdir()
        for each in ("multiwoz24", _DEV) if data else ():
            cost(made, "import_corpus", data / f"corpora/{each}.zip", "--name", each)
        made.run("chat", stdin="hello\n").check_returncode()  # Converts the model, once.
        return made

    parts: dict[str, Callable[[], Rows]] = {
        "speed": lambda: system(new_portal("speed"), test, options.limit, report),
        "load": lambda: load(new_portal("load")),
        "runtimes": lambda: runtimes.measure(new_portal("runtimes"), dev),
        "scoring": lambda: scoring(new_portal("scoring"), data) if data else iter(()),
        "pages": lambda: pages.measure(folder, shared),
        "production": lambda: production(folder / "production", shared),
        "loop": lambda: loop(new_portal("loop"), dev),
        "calls": lambda: calls.measure(new_portal("calls")),
    }
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="repeat for several parts")
    parser.add_argument("--data", type=Path, help="a folder with corpora/ and scoring/")
    parser.add_argument("--limit", type=int, default=1000, help="dialogues in the batch run")
    parser.add_argument("--out", type=Path, help="keep the batch run's JSON report here")
    options = parser.parse_args()
    data = options.data and options.data.resolve()
    test, dev = ("multiwoz24", _DEV) if data else ("town", "town")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        report = (options.out or folder / "report.json").resolve()
        shared = {"PORTAL_MODELS_DIR": os.environ.get("PORTAL_MODELS_DIR", str(folder / "models"))}
        print("| What | Measured |\n|---|---|")
        for name in options.only or parts:
            for what, measured in parts[name]():
                print(f"| {what} | {measured} |", flush=True)


if __name__ == "__main__":
    main()
