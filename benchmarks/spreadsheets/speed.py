"""Time the import of a large table, and turns on it, in CPU time.

python -m benchmarks.spreadsheets.speed
"""

import csv
import statistics
import tempfile
import time
from pathlib import Path
from random import Random

from dialogue_engine import meaning
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Turn
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.packs.loading import read_pack
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.tracking import interpret

_SYLLABLES = "ba ko ri mel dan su ve lo tar ni qua pe".split()
_LINES = (
    "colour = red; price < {price}",
    "size = M",
    "type any",
    "price lowest",
    "another",
    "list",
    "colour options",
    "name = {name}; price?",
    "quantity = 1; book",
    "yes",
)


def write_table(path: Path, size: int) -> None:
    random = Random(0)
    with path.open("w", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["Name", "Type", "Colour", "Size", "Price", "Stock"])
        for _ in range(size):
            name = " ".join("".join(random.choices(_SYLLABLES, k=3)).title() for _ in range(2))
            kinds = ("Hat Coat Scarf", "red blue green black", "S M L")
            price = f"£{random.randrange(100, 20_000) / 100:.2f}"
            own = [random.choice(each.split()) for each in kinds]
            writer.writerow([name, *own, price, random.randrange(1, 20)])


def turn_times(pack: Pack, seed: int) -> list[float]:
    """Return the milliseconds that each turn takes from its meaning to its response."""
    pipeline = Pipeline(pack, list, RulePolicy(pack, RehearsalDesk(pack)), TemplateResponder(pack))
    [rows] = pack.tables.values()
    turns, times = tuple[Turn, ...](), []
    for line in _LINES:
        said = line.format(price=100 + seed, name=rows[seed]["name"])
        started = time.process_time()
        heard = interpret(Context(turns, Turn(said)), meaning.parse(said, pack.schema), pack)
        turns += (pipeline.reply([heard])[0].turn,)
        times.append((time.process_time() - started) * 1000)
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for size in (200, 200_000):
            write_table(path := Path(folder, "clothes.csv"), size)
            started = time.process_time()
            pack = read_pack(path)
            print(f"{size:,} rows: read in {time.process_time() - started:.2f} s")
            print(f"  first conversation: {sum(turn_times(pack, 0)):.0f} ms")
            times = [each for seed in range(1, 11) for each in turn_times(pack, seed)]
            print(f"  a turn: {statistics.mean(times):.1f} ms, at most {max(times):.1f} ms")


if __name__ == "__main__":
    main()
