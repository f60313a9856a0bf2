"""What a run's report says of its imported ratings and its judges."""

from msgspec.structs import replace

from evaluation.judging.answers import Answered, Side, answered_questions
from evaluation.metrics import judges
from evaluation.metrics.bootstrap import Figure
from evaluation.reports.report import Report, Row
from evaluation.runs.models import Run


def with_judgements(run: Run, report: Report) -> Report:
    """Add each question's figures. The table has every judge, and the metrics the latest."""
    metrics: dict[str, Figure] = {}
    rows, warnings = [], []
    for answered in answered_questions(run):
        own = judges.of_people(answered.people.answers)
        for name, side in answered.judges.items():
            checked = judges.of_judge(side.answers, answered.people.answers)
            rows.append(Row(f"{name}: {answered.name}", len(side.answers), own | checked.figures))
            warnings += _warnings(answered, name, side, checked.caveat)
        latest = rows[-1].figures if answered.judges else own
        metrics |= {f"{figure}_{answered.name}": value for figure, value in latest.items()}
    return replace(
        report,
        metrics=report.metrics | metrics,
        tables=report.tables | ({"judges": rows} if rows else {}),
        warnings=[*report.warnings, *warnings],
    )


def _warnings(answered: Answered, name: str, side: Side, caveat: str) -> list[str]:
    about = f"On {answered.name}, the judge {name}"
    warnings = [f"{about} {caveat}."] if caveat else []
    if side.unscored:
        warnings.append(f"{about} gave {side.unscored:,} verdicts that are unscored, and left out.")
    return warnings
