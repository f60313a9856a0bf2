import csv
import io
import json
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogue_engine.acts import Act
from dialogue_engine.corpora import jsonl, read_corpus
from dialogue_engine.dialogue import Dialogue, Turn
from evaluation.reports.formats import FORMATS
from tests import samples


def written(run, ending):
    file = io.BytesIO()
    FORMATS[ending].write(run, file)
    return file.getvalue()


def csv_rows(run, ending):
    return list(csv.DictReader(io.StringIO(written(run, ending).decode("utf-8-sig"), newline="")))


@pytest.fixture
def awkward(scored, imported):
    return scored(imported(samples.own), samples.own()["own.jsonl"], "own.jsonl")


def test_json(run):
    report = json.loads(written(run, "json"))
    assert report["coverage"] == {"dialogues": 2, "of": 2}
    assert report["metrics"]["joint_goal_accuracy"] == {"value": 0.5, "low": 0, "high": 1}
    assert report["metric_dialogues"]["joint_goal_accuracy"] == 2
    assert "task_f1" in report["unavailable"].keys() - report["metrics"].keys()


def test_csv(run):
    first = csv_rows(run, "csv")[0]
    assert (first["metric"], first["value"], first["coverage"]) == (
        "joint_goal_accuracy",
        "0.5",
        "whole split",
    )


@pytest.mark.parametrize("ending", ["html", "json", "csv", "tex", "jsonl"])
def test_each_report_records_how_to_repeat_it(run, ending):
    text = written(run, ending).decode()
    assert "--corpus multiwoz --split test" in text and run.corpus.splits["test"].digest in text


def test_the_html_file_needs_nothing_else(run):
    page = written(run, "html").decode()
    assert "<svg" in page and "<style>" in page
    assert not re.search(r"\b(src|href)=|url\(['\"]?(https?:|/)|@import", page)


def test_latex_escapes_names(run):
    run.report.run["system"] = r"a_b & 100% \input{x}"
    table = written(run, "tex").decode()
    assert r"Joint goal accuracy & 50.0 & [0.0, 100.0]" in table
    assert r"\caption{a\_b \& 100\% \textbackslash{}input\{x\}" in table


def test_an_awkward_utterance_is_one_text_cell(awkward):
    rows = csv_rows(awkward, "turns.csv")
    assert [row["utterance"] for row in rows] == [f"'{samples.AWKWARD}", "{=1+1}"]
    assert rows[0]["response"].startswith("'@")
    book = openpyxl.load_workbook(io.BytesIO(written(awkward, "xlsx")))
    cells = [(cell.value, cell.data_type) for cell in book["Turns"]["C"][1:]]
    assert cells == [(samples.AWKWARD, "s"), ("{=1+1}", "s")]
    assert book["Figures"]["B2"].value == 1


def test_exported_turns_import_again_with_both_acts(awkward, tmp_path):
    corpus = read_corpus(samples.write(tmp_path / "again", {"a.jsonl": written(awkward, "jsonl")}))
    assert corpus.dialogues == [awkward.corpus.dialogues.get().record]
    assert len(corpus.dialogues[0].turns[0].acts) == 2


@pytest.mark.parametrize("ending", ["jsonl", "predictions.json"])
def test_exported_predictions_score_the_same(run, scored, imported, ending):
    wrong = samples.sgd_dialogue("1_00000", "Ferry_1", "Opera_1")
    wrong["turns"][0] = samples.sgd_user("Ferry_1", {"time": ["7 pm"], "seats": ["2"]})
    for original in (run, scored(imported(samples.sgd), [wrong])):
        again = scored(original.corpus, written(original, ending), f"again.{ending}")
        assert again.report.metrics == original.report.metrics


_TEXT = st.text(max_size=12)
_TURNS = st.builds(
    Turn,
    _TEXT,
    state=st.none() | st.dictionaries(_TEXT, st.dictionaries(_TEXT, _TEXT, max_size=2), max_size=2),
    acts=st.none() | st.lists(st.builds(Act, _TEXT, _TEXT, _TEXT, _TEXT), max_size=2).map(tuple),
    response=st.none() | _TEXT,
)


@given(st.lists(_TURNS, min_size=1, max_size=3))
def test_any_turns_survive_json_lines(tmp_path_factory, turns):
    dialogue = Dialogue("d", tuple(turns), "dev")
    lines = b"".join(jsonl.write_line(dialogue, n, turn) for n, turn in enumerate(turns, 1))
    folder = samples.write(tmp_path_factory.mktemp("lines"), {"a.jsonl": lines})
    assert read_corpus(folder).dialogues == [dialogue]
