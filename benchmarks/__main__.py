"""Measure the portal beside the thesis's pipeline, and print a table. Run it on an idle machine."""

import json
import statistics
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

from benchmarks import chat
from benchmarks.commands import cost, multiplied
from benchmarks.harness import ROOT, Portal
from dialogue_engine.corpora import read_corpus
from dialogue_engine.packs.loading import read_pack
from dialogue_engine.simulation.synthetic import synthetic_dialogues

Rows = Iterator[tuple[str, str]]


def scoring(portal: Portal, data: Path) -> Rows:
    for name in ("sgd", "multiwoz24"):
        taken = cost(portal, "import_corpus", data / f"corpora/{name}.zip", "--name", name)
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

    dialogues = synthetic_dialogues(
        read_pack(ROOT / "fixtures/packs/town"), 25, "test", "benchmark"
    )
    portal.serve()
    try:
        times, trackers = zip(*chat.turns(portal, dialogues), strict=True)
    finally:
        portal.stop()
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    own = statistics.median(whole - part for whole, part in zip(times, trackers, strict=True))
    yield (
        f"Chat turn through the WebSocket, {len(times)} turns",
        f"median {median:.0f} ms, p95 {slow:.0f} ms",
    )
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


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with corpora/ and scoring/")
    parser.add_argument("--limit", type=int, default=1000, help="dialogues in the batch run")
    parser.add_argument("--out", type=Path, help="keep the batch run's JSON report here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        portal = Portal(Path(folder))
        portal.run("chat", stdin="hello\n").check_returncode()  # Converts the model, once.
        parts = [scoring(portal, options.data.resolve())] if options.data else []
        report = (options.out or Path(folder, "report.json")).resolve()
        parts.append(
            system(portal, "multiwoz24" if options.data else "town", options.limit, report)
        )
        print("| What | Measured |\n|---|---|")
        for what, measured in (row for part in parts for row in part):
            print(f"| {what} | {measured} |", flush=True)


if __name__ == "__main__":
    main()
