"""The time and memory of whole commands, start-up included."""

import json
import sys
import time
from dataclasses import replace as replace_fields
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from benchmarks.harness import Portal
from dialogue_engine.corpora import jsonl
from dialogue_engine.corpora.corpus import Corpus

# A small process in between, as a child starts with its parent's memory counted as its peak.
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def cost(portal: Portal, *args: object) -> Cost:
    started = time.perf_counter()
    done = replace_fields(portal, program=(sys.executable, "-c", _METER, *portal.program)).run(
        *args
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(time.perf_counter() - started, int(done.stdout.split()[-1]) / 1024)


def multiplied(corpus: Corpus, files: list[Path], times: int, folder: Path) -> list[Path]:
    """Write the test split `times` over, and files keyed by its ids likewise.

    Each copy's responses differ, so that no cache makes the copies cheap.
    """
    copies = [f"x{number}" for number in range(times)]
    with (folder / "many.jsonl").open("wb") as file:
        file.write(b'{"dialogue_portal": 1, "family": "multiwoz"}\n')
        for dialogue in (d for d in corpus.dialogues if d.split == "test"):
            for copy in copies:
                renamed = replace(dialogue, id=(dialogue.id + copy).upper())
                file.writelines(
                    jsonl.write_line(renamed, n, t) for n, t in enumerate(dialogue.turns, 1)
                )
    for path in files:
        content = {
            key + copy: [
                f"{turn} {copy}"
                if isinstance(turn, str)
                else turn | {"response": f"{turn['response']} {copy}"}
                for turn in turns
            ]
            for key, turns in json.loads(path.read_bytes()).items()
            for copy in copies
        }
        (folder / path.name).write_text(json.dumps(content))
    return [folder / "many.jsonl", *(folder / path.name for path in files)]
