"""Tables of several runs, and charts as files."""

import csv
import json
import subprocess

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from evaluation.metrics.paired import holm, p_value
from evaluation.runs.models import Run
from portal.models import ApiToken
from tests.site.conftest import content_of, predicted
from tests.stack.servers import program

AWKWARD = r"50% $\of_{a} & b|*c* <i>"


@pytest.fixture
def runs(run, scored, multiwoz):
    best = scored(multiwoz, {"test1": predicted(), "test2": predicted()})
    worst = scored(multiwoz, {"test1": predicted("east"), "test2": predicted("east")})
    Run.objects.filter(pk=best.pk).update(name=AWKWARD)
    return [str(each.pk) for each in (run, best, worst)]


def test_holms_correction():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_a_clear_gap_can_survive_any_correction_but_not_on_a_handful_of_dialogues():
    gap = np.random.default_rng(0).normal(0.1, 0.01, 1001)
    assert p_value(gap, 1000) < 1e-9 < 0.001 < p_value(gap, 5)


def test_the_command_writes_one_table_in_every_format(runs, tmp_path):
    paths = {e: tmp_path / f"t.{e}" for e in ("tex", "md", "csv", "json", "svg", "pdf", "png")}
    outputs = [f"--out={path}" for path in paths.values()]
    call_command("compare", *runs, "--metric=joint_goal_accuracy", "--metric=bleu", *outputs)
    table = json.loads(paths["json"].read_text())
    assert [f["value"] for f in table["metrics"]["joint_goal_accuracy"].values()] == [0.5, 1, 0]
    assert len(table["tests"]) == 6
    assert all(test["corrected_p_value"] >= test["p_value"] for test in table["tests"])
    assert r"b\|\*c\* \<i> | **100.0** [100.0, 100.0] |" in paths["md"].read_text()
    rows = list(csv.DictReader(paths["csv"].read_text("utf-8-sig").splitlines()))
    assert [row["best"] for row in rows[:3]] == ["False", "True", "False"]
    starts = [paths[ending].read_bytes()[:4] for ending in ("svg", "pdf", "png")]
    assert starts == [b"<?xm", b"%PDF", b"\x89PNG"]


def test_the_latex_compiles(runs, researcher, tmp_path):
    call_command("compare", *runs, f"--out={tmp_path / 'compared.tex'}")
    report = researcher.get(reverse("download", args=[runs[1], "tex"]))
    (tmp_path / "report.tex").write_bytes(content_of(report))
    assert r"\textbf{100.0}" in (tmp_path / "compared.tex").read_text()
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}"
        r"\begin{document}\input{compared}\input{report}\end{document}"
    )
    command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "paper"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_page_and_the_api_give_the_same_table(runs, researcher):
    page = researcher.get(reverse("compare_runs"), {"run": runs})
    assert "<strong>100.0</strong>" in page.text and "<i>" not in page.text
    asked = {"run": runs, "format": "md"}
    token = {"Authorization": f"Bearer {ApiToken.objects.issue(researcher.user)}"}
    from_page = researcher.get(reverse("compare_runs"), asked)
    from_api = researcher.get("/api/comparison", asked, headers=token)
    assert content_of(from_page) == content_of(from_api)
    alone = researcher.get(reverse("compare_runs"), {"run": runs[0]}, follow=True)
    assert "needs from 2 to 30 different runs" in alone.text


def test_an_unknown_metric_is_refused_with_those_that_there_are(runs):
    with pytest.raises(CommandError, match=r"none of these has 'jga'.*joint_goal_accuracy"):
        call_command("compare", *runs, "--metric=jga")


def test_each_chart_downloads_and_each_confusion_leads_to_its_errors(run, researcher):
    page = researcher.get(reverse("run", args=[run.pk])).text
    for chart in ("turns", "domains", "slots", "goals"):
        assert (url := reverse("download", args=[run.pk, f"{chart}.pdf"])) in page
        assert content_of(researcher.get(url)).startswith(b"%PDF")
    assert researcher.get(reverse("download", args=[run.pk, "policy.pdf"])).status_code == 404
    [confusion] = run.report.confusions
    found = researcher.get(f"{reverse('errors', args=[run.pk])}?{confusion.query}").context
    assert list(found["slots"]) == [{"service": "hotel", "slot": "area", "count": confusion.turns}]
    assert "Nekvinda" in page
