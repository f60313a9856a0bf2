"""The portal's runtime against the same weights in plain transformers."""

import json
import statistics

from benchmarks.chat import scripts
from benchmarks.harness import Portal, Rows

_PUBLISHED = ("thesis-generative", "thesis-classifier", "gradbot")


def measure(portal: Portal, corpus: str) -> Rows:
    plain = Portal(portal.folder, portal.environment | {"PORTAL_RUNTIME": "transformers"})
    lines = "\n\n".join("\n".join(turn.utterance for turn in each.turns) for each in scripts(3))
    for system in _PUBLISHED:
        ours, theirs = (_median_ms(each, system, lines) for each in (portal, plain))
        yield (
            f"A turn of `{system}`, against transformers",
            f"median {ours:.0f} ms against {theirs:.0f}: {theirs / ours:.1f} times as fast",
        )
    ours, theirs = (each.accuracy("default", corpus) for each in (portal, plain))
    yield f"Joint goal accuracy on {corpus}", f"{ours:.4f}; in transformers {theirs:.4f}"


def _median_ms(portal: Portal, system: str, lines: str) -> float:
    done = portal.run("chat", "--system", system, "--json", stdin=lines)
    done.check_returncode()
    return float(statistics.median(json.loads(line)["ms"] for line in done.stdout.splitlines()))
