"""The report record. Its JSON is the JSON report, and every other format is drawn from it."""

from html import escape
from typing import Any
from urllib.parse import urlencode

from msgspec import Struct, structs

from evaluation.metrics.bootstrap import Figure, figure
from evaluation.metrics.names import TITLES, title_of
from evaluation.metrics.scoring import Scores


class Coverage(Struct, frozen=True):
    dialogues: int
    of: int

    def note(self, dialogues: int | None = None) -> str:
        """Return "50% of the split", or "" for the whole. A part never rounds to 0% or 100%."""
        count = self.dialogues if dialogues is None else dialogues
        if count == self.of:
            return ""
        percent = min(99, round(100 * count / self.of))
        return f"{percent}% of the split" if percent else "under 1% of the split"

    def label(self, dialogues: int | None = None) -> str:
        """Return the note for a table's column, where the whole needs a name too."""
        return self.note(dialogues) or "whole split"


class Row(Struct, frozen=True):
    name: str
    support: int
    figures: dict[str, Figure]


class Confusion(Struct, frozen=True):
    slot: str
    gold: str
    predicted: str
    turns: int

    @property
    def query(self) -> str:
        """What finds these errors in the explorer."""
        service, _, slot = self.slot.rpartition("-")
        kind = "invented" if not self.gold else "wrong" if self.predicted else "missed"
        values = {"gold": self.gold, "predicted": self.predicted}
        return urlencode({"service": service, "slot": slot, "kind": kind, **values})


class Human(Struct, frozen=True):
    turns: int = 0
    annotators: int = 0
    metrics: dict[str, Figure] = {}


class Report(Struct, frozen=True, kw_only=True):
    format: int = 1
    # What is needed to repeat the run.
    run: dict[str, str | int | None]
    coverage: Coverage
    metrics: dict[str, Figure]
    # Why each missing metric is missing.
    unavailable: dict[str, str]
    warnings: list[str]
    # Filled in when the report is read, as annotators go on after a run has finished.
    human: Human = Human()
    tables: dict[str, list[Row]]
    confusions: list[Confusion]
    # Predicted slots that the corpus does not have, and in how many turns.
    invented_slots: dict[str, int]
    # The papers that its corpus and metrics call for.
    citations: list[str] = []

    def rows(self, table: str = "metrics") -> list[dict[str, Any]]:
        """Return the metrics, or one of `tables`, as the plain rows that pandas.DataFrame takes."""
        if table == "metrics":
            return [{"metric": name, **structs.asdict(f)} for name, f in self.metrics.items()]
        if table == "confusions":
            return [structs.asdict(confusion) for confusion in self.confusions]
        return [
            {"name": row.name, "support": row.support, "metric": name, **structs.asdict(found)}
            for row in self.tables[table]
            for name, found in row.figures.items()
        ]

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th>{escape(title_of(name))}</th><td>{f.value:.4f}</td>"
            f"<td>{f.low:.4f} to {f.high:.4f}</td></tr>"
            for name, f in self.metrics.items()
        )
        head = "<tr><th>Metric</th><th>Value</th><th>95% interval</th></tr>"
        warnings = "".join(f"<p>{escape(warning)}</p>" for warning in self.warnings)
        return f"<table><caption>{escape(self.caption)}</caption>{head}{rows}</table>{warnings}"

    @property
    def caption(self) -> str:
        run, note = self.run, self.coverage.note()
        if run["corpus_layout"] == "transcripts":
            return f"{run['system']}: {self.coverage.dialogues:,} imported conversations."
        return (
            f"{run['system']} on {run['corpus']}, {run['split']} split, "
            f"{run['protocol']} protocol, {self.coverage.dialogues:,} of {self.coverage.of:,} "
            f"dialogues{f' ({note})' if note else ''}, scorer version {run['scorer_version']}."
        )


def figures_of(scores: Scores) -> tuple[dict[str, Figure], dict[str, str]]:
    """Return the metrics in their usual order, and apart from them those that are undefined."""
    order = [*(name for name in TITLES if name in scores.metrics), *scores.metrics]
    figures = {name: figure(*scores.metrics[name]) for name in dict.fromkeys(order)}
    undefined = {n: "these dialogues have no case of it" for n, f in figures.items() if not f}
    return {name: each for name, each in figures.items() if each}, undefined


def tables_of(scores: Scores) -> dict[str, list[Row]]:
    dialogues = max((measure.dialogues for measure in scores.metrics.values()), default=0)
    return {
        title: [
            Row(name, support, {m: f for m, e in measures.items() if (f := figure(e, dialogues))})
            for name, (support, measures) in table.items()
        ]
        for title, table in scores.tables.items()
    }
