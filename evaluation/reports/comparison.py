"""Several systems in one table, with paired tests. Nothing here needs Django."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from itertools import combinations
from typing import Any, NamedTuple

from msgspec import Struct, structs

from dialogue_engine.errors import InputError
from evaluation import metrics
from evaluation.metrics.bootstrap import Figure, figure
from evaluation.metrics.names import HEADLINE, is_better_lower, on_paper_scale, title_of
from evaluation.metrics.paired import holm, p_value
from evaluation.metrics.scoring import Measure, Scoring

LEVEL = 0.05


class Entry(NamedTuple):
    """A system's turns. All entries of a comparison have the same dialogues, in one order."""

    name: str
    scoring: Scoring
    # As in a report.
    run: dict[str, str | int | None]


class PairedTest(Struct, frozen=True):
    metric: str
    first: str
    second: str
    # The first less the second.
    difference: Figure
    p_value: float
    corrected_p_value: float = 1.0

    @property
    def is_significant(self) -> bool:
        return self.corrected_p_value < LEVEL

    @property
    def printed_p(self) -> list[str]:
        """The p-value, and the corrected one."""
        return [
            "<0.001" if p < 0.001 else f"{p:.3f}" for p in (self.p_value, self.corrected_p_value)
        ]


class Comparison(Struct, frozen=True):
    dialogues: int
    systems: list[str]
    # By metric, and then by system. A system may lack a metric that two others have.
    metrics: dict[str, dict[str, Figure]]
    tests: list[PairedTest]
    # Why each metric that is left out cannot be compared.
    dropped: dict[str, str]
    warnings: list[str]

    @property
    def caption(self) -> str:
        return (
            f"{len(self.systems)} systems on the {self.dialogues:,} dialogues they share, with "
            "95% intervals from resampling dialogues. Shares are percentages, and the best is bold."
        )

    @property
    def notes(self) -> list[str]:
        left_out = (f"{title_of(name)} is left out: {why}." for name, why in self.dropped.items())
        return [*self.warnings, *left_out]

    def is_best(self, metric: str, system: str) -> bool:
        figures = self.metrics[metric]
        best = (min if is_better_lower(metric) else max)(f.value for f in figures.values())
        return system in figures and figures[system].value == best

    def cells(self, system: str) -> Iterator[tuple[str, str, bool]]:
        """Yield for each metric a system's value and interval as a paper has them, and if best."""
        for name, figures in self.metrics.items():
            value, interval = in_print(name, figures[system]) if system in figures else ("-", "")
            yield value, interval, self.is_best(name, system)

    def rows(self) -> list[dict[str, Any]]:
        """Return a plain row for each system and metric, as pandas.DataFrame takes them."""
        return [
            {"system": system, "metric": name, **structs.asdict(found)}
            | {"best": self.is_best(name, system)}
            for name, figures in self.metrics.items()
            for system, found in figures.items()
        ]

    def _repr_html_(self) -> str:
        head = "".join(f"<th>{escape(title_of(name))}</th>" for name in self.metrics)
        lines = [f"<table><caption>{escape(self.caption)}</caption><tr><th></th>{head}</tr>"]
        for system in self.systems:
            cells = (
                f"<td>{f'<b>{value}</b>' if is_best else value} <small>{interval}</small></td>"
                for value, interval, is_best in self.cells(system)
            )
            lines.append(f"<tr><th>{escape(system)}</th>{''.join(cells)}</tr>")
        return "".join([*lines, "</table>", *(f"<p>{escape(note)}</p>" for note in self.notes)])


def in_print(metric: str, found: Figure) -> tuple[str, str]:
    places = 4 if metric == "mean_cost" else 1
    value, low, high = (
        f"{on_paper_scale(metric, number):.{places}f}"
        for number in (found.value, found.low, found.high)
    )
    return value, f"[{low}, {high}]"


def basis_of(metric: str, run: dict[str, str | int | None]) -> dict[str, object]:
    """Return what a figure rests on, besides its dialogues. Only like figures are ranked."""
    basis: dict[str, object] = {}
    if metric in ("bleu", "combined"):
        basis["references"] = run.get("references_digest")
    if metric in ("inform", "success", "combined"):
        basis["tables"] = str(run.get("pack")).rpartition(" (")[2]
    return basis


def compare(entries: Sequence[Entry], wanted: Sequence[str] = ()) -> Comparison:
    """Compare on the wanted metrics, or else on the headline ones. ["all"] wants every one."""
    uses = Counter(entry.name for entry in entries)
    entries = [
        entry._replace(name=f"{entry.name} ({number})") if uses[entry.name] > 1 else entry
        for number, entry in enumerate(entries, 1)
    ]
    scores = {entry.name: metrics.score(entry.scoring).metrics for entry in entries}
    known = list(dict.fromkeys(name for own in scores.values() for name in own))
    chosen = known if "all" in wanted else list(dict.fromkeys(wanted))
    if unknown := [name for name in chosen if name not in known]:
        raise InputError(f"none of these has {unknown[0]!r}; they have {', '.join(known)}")
    table, dropped, tests = {}, {}, list[PairedTest]()
    for name in chosen or [name for name in HEADLINE if name in known] or known:
        having = [e for e in entries if name in scores[e.name] and figure(*scores[e.name][name])]
        measures = {entry.name: scores[entry.name][name] for entry in having}
        if reason := _obstacle(name, having, measures):
            dropped[name] = reason
        else:
            table[name] = {system: f for system, m in measures.items() if (f := figure(*m))}
            tests += _tests(name, measures)
    corrected = holm([test.p_value for test in tests])
    tests = [structs.replace(t, corrected_p_value=p) for t, p in zip(tests, corrected, strict=True)]
    warnings = []
    if len({entry.run["protocol"] for entry in entries}) > 1:
        protocols = ", ".join(f"{entry.name} is {entry.run['protocol']}" for entry in entries)
        warnings.append(f"The protocols differ, which favours some systems: {protocols}.")
    return Comparison(len(entries[0].scoring.pairs), list(scores), table, tests, dropped, warnings)


def _obstacle(metric: str, having: Sequence[Entry], measures: dict[str, Measure]) -> str:
    if len(having) < 2:
        return f"only {having[0].name} has it" if having else "these dialogues have no case of it"
    first, *others = (basis_of(metric, entry.run) for entry in having)
    for part in first:
        if any(other[part] != first[part] for other in others):
            return f"the runs were scored with different {part}"
    is_on_references = "references" in first and len({m.dialogues for m in measures.values()}) > 1
    return "it rests on different dialogues in each run" if is_on_references else ""


def _tests(metric: str, measures: dict[str, Measure]) -> Iterator[PairedTest]:
    for (first, one), (second, other) in combinations(measures.items(), 2):
        gap, dialogues = one.estimate - other.estimate, min(one.dialogues, other.dialogues)
        if difference := figure(gap, dialogues):
            yield PairedTest(metric, first, second, difference, p_value(gap, dialogues))
