"""A study in each of the report formats. Annotators appear by number, and never by name."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import msgspec
from django.conf import settings

from evaluation.conversations.models import Turn
from evaluation.reports import latex, page, sheets, tables
from evaluation.reports.formats import FORMATS, Format
from evaluation.studies.models import Assignment, Study
from evaluation.studies.quality import quality_tables
from evaluation.studies.ratings import Ratings
from evaluation.studies.results import result_tables

_COLUMNS = "item annotator counts is_check systems dialogue turn utterance seconds".split()


def design_of(study: Study) -> dict[str, Any]:
    return {
        "study": study.name,
        "kind": study.kind,
        "source": study.source,
        "sample": study.items.filter(is_check=False).count(),
        "overlap": study.overlap,
        "seed": study.seed,
        "instructions": study.instructions,
        "portal_version": settings.VERSION,
    }


def all_tables(study: Study) -> list[tables.Table]:
    ratings = Ratings(study)
    return tables.shown([*result_tables(ratings), *quality_tables(ratings)])


def answers_of(study: Study) -> Iterator[dict[str, Any]]:
    """Yield every answer, with whether it counts in the results."""
    given = Assignment.objects.filter(participant__study=study).exclude(answers=None)
    rows = given.select_related("participant", "item__turn__conversation__gold")
    rows = rows.defer("item__turn__record", "item__turn__conversation__gold__record", "draft")
    rows = rows.prefetch_related("revisions", "conversation__turns")
    for each in rows.order_by("item__number", "pk").iterator(500):
        item, turn, chat = each.item, each.item.turn, each.conversation
        gold = turn.conversation.gold if turn else None
        spoken = sorted(chat.turns.all() if chat else (), key=lambda said: said.index)
        yield {
            "item": item.number,
            "annotator": each.participant.number,
            "counts": each.status == Assignment.Status.DONE
            and not (each.participant.is_excluded or item.is_check),
            "is_check": item.is_check,
            "systems": [side.system for side in item.sides],
            "dialogue": gold.key if gold else item.dialogue,
            "turn": turn.index + 1 if turn else None,
            "utterance": item.outputs[0].utterance if item.outputs else None,
            "seconds": round(each.seconds, 1),
            "answers": each.answers,
            "second_shown_first": each.is_swapped,
            "outputs": item.outputs or [t.record for t in spoken if t.status == Turn.Status.DONE],
            "scores": [side.scores for side in item.sides],
            "goal": item.task,
            "resolution": item.resolution,
            "history": [r.answers for r in each.revisions.all()],
        }


def _answer_rows(study: Study) -> Iterator[sheets.Cells]:
    asked = study.reported
    yield *_COLUMNS, *(q.text for q in asked), "corrected_state", "corrected_acts", "responses"
    for row in answers_of(study):
        answers, plain = row["answers"], row | {"systems": " against ".join(row["systems"])}
        values = [(q, answers.values.get(q.key)) for q in asked]
        yield (
            *(plain[column] for column in _COLUMNS),
            *(value if q.kind == "scale" else q.in_words(value) for q, value in values),
            sheets.as_json(answers.state),
            sheets.as_json(answers.acts),
            "\n".join(output.response or "" for output in row["outputs"]),
        )


def _figure_rows(study: Study) -> Iterator[sheets.Cells]:
    yield from tables.long_rows(all_tables(study))
    yield from (("design", name, None, value) for name, value in design_of(study).items())


def _write_json(study: Study, file: BinaryIO) -> None:
    content = {"format": 1, "design": design_of(study), "questions": study.asked}
    content["tables"] = {table.key: table.as_builtins() for table in all_tables(study)}
    file.write(msgspec.json.format(msgspec.json.encode(content)) + b"\n")


def _write_jsonl(study: Study, file: BinaryIO) -> None:
    file.write(msgspec.json.encode({"design": design_of(study), "questions": study.asked}) + b"\n")
    file.writelines(msgspec.json.encode(row) + b"\n" for row in answers_of(study))


def _write_html(study: Study, file: BinaryIO) -> None:
    context = {"study": study, "tables": all_tables(study), "design": design_of(study)}
    page.write_standalone("studies/file.html", context, file)


def _write_latex(study: Study, file: BinaryIO) -> None:
    notes = [f"{name}: {value}" for name, value in design_of(study).items()]
    latex.write_tables(all_tables(study), notes, file)


def _write_xlsx(study: Study, file: BinaryIO) -> None:
    sheets.write_book({"Figures": _figure_rows(study), "Answers": _answer_rows(study)}, file)


def _like(ending: str, write: Any, title: str = "") -> Format[Study]:
    return Format(title or FORMATS[ending].title, FORMATS[ending].content_type, write)


STUDY_FORMATS = {
    "html": _like("html", _write_html),
    "json": _like("json", _write_json),
    "csv": _like("csv", lambda study, file: sheets.write_rows(_figure_rows(study), file)),
    "xlsx": _like("xlsx", _write_xlsx, "Figures and answers (Excel)"),
    "tex": _like("tex", _write_latex, "Tables (LaTeX)"),
    "jsonl": _like("jsonl", _write_jsonl, "Every answer (JSON Lines)"),
    "answers.csv": _like(
        "csv",
        lambda study, file: sheets.write_rows(_answer_rows(study), file),
        "Every answer (CSV)",
    ),
}
