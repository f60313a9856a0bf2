"""The tutorials, whose commands and code are read from their Markdown and run in order."""

import io
import json
import re
import shlex
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from django.core.management import call_command

from evaluation.catalog.models import Pack
from evaluation.reports.reading import current_report
from evaluation.runs.models import Run
from evaluation.studies.models import Study
from tests.servers import model_server
from tests.site.studies import Annotator, downloaded, mean, tables

ROOT = Path(__file__).parents[2]
TUTORIALS = ROOT / "docs/tutorials"


def blocks(text):
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Run a tutorial in an empty folder, and return what each command or script printed."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)

    def command(line):
        piped, _, line = line.rpartition(" | ")
        typed = " ".join(shlex.split(piped.removeprefix("echo ")))
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        call_command(*shlex.split(line.removeprefix("dialogue-portal ")))

    def run(name, model_url=""):
        text = (TUTORIALS / f"{name}.md").read_text()
        printed, script = [], {}
        for language, code in blocks(text.replace("http://127.0.0.1:8080/v1", model_url)):
            for step in code.splitlines() if language == "sh" else [code]:
                with redirect_stdout(io.StringIO()) as out:
                    if language == "sh":
                        command(step)
                    else:
                        exec(step, script)
                printed.append(out.getvalue())
        return printed

    return run


def figures(name):
    report = current_report(Run.objects.named(name))
    return {key: each.value for key, each in report.metrics.items()}


def test_a_bot_from_a_spreadsheet(follow):
    _, reply, _, check = follow("spreadsheet")
    assert "100 g" in reply and "250 g" in reply
    assert "2 of 2 conversations passed" in check and not Pack.named("teas").is_public


def test_evaluating_an_agent(follow):
    """The tests' stand-in server takes the place of a model, so this shows no model's quality."""
    verdict = json.dumps({"satisfaction": {"reason": "It was polite.", "answer": "4"}})
    with model_server() as server:
        server.answer = lambda request: verdict if "response_format" in request else "Sorry, no."
        follow("agent", server.url)
    found = figures("tea-agent")
    assert (found["pass_1"], found["pass_2"], found["judged_mean_satisfaction"]) == (0.75, 0.5, 4)
    assert Run.objects.named("mine").dialogues == 4 and figures("mine")["task_success"] == 0
    assert "tea-agent" in Path("agent.html").read_text()


def test_a_study_with_people(follow, researcher):
    *_, opened = follow("study")
    study = Study.objects.get(is_queue=False)
    assert "with 6 items" in opened and f"/join/{study.token}/" in opened
    for rating in (2, 5):
        Annotator(study).answer_all(q_satisfaction=rating)
    assert mean(tables(researcher, study), "satisfied") == 3.5
    assert b"Krippendorff" in downloaded(researcher, study, "methods.txt")


def test_scoring_a_tracker(follow):
    _, accuracy, *_ = follow("tracker")
    whole, ablation = figures("keywords"), figures("no-history")
    assert accuracy.startswith(f"{whole['joint_goal_accuracy']:.3f}")
    assert whole["slot_f1"] > ablation["slot_f1"] > 0
    table = Path("table.tex").read_text()
    assert r"\toprule" in table and "no-history" in table


@pytest.mark.parametrize(
    "page",
    [*sorted(TUTORIALS.glob("*.md")), ROOT / "docs/glossary.md", ROOT / "CONTRIBUTING.md"],
    ids=lambda page: page.stem,
)
def test_links_and_pictures_lead_somewhere(page):
    for path, heading in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / path).exists(), path
        if heading:
            assert f"# {heading.replace('-', ' ')}\n" in (page.parent / path).read_text().lower()


def test_the_worked_extension_quotes_the_example_as_it_is():
    files = [*ROOT.glob("examples/extension/*/*.py"), ROOT / "examples/extension/pyproject.toml"]
    lines = {line.strip() for file in files for line in file.read_text().splitlines()}
    quoted = "".join(code for _, code in blocks((ROOT / "CONTRIBUTING.md").read_text()))
    assert quoted and set(quoted.splitlines()) <= lines
