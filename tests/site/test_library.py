"""The calls that need no Django, and the manual's page on them."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from django.conf import settings

import dialogue_engine
import evaluation
from dialogue_engine.errors import InputError
from tests import samples
from tests.site.conftest import predicted

ROOT = Path(__file__).parents[2]
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)


@pytest.fixture
def folder(tmp_path):
    samples.write(tmp_path / "multiwoz24.zip", samples.multiwoz())
    predictions = {"test1": predicted(), "test2": predicted("south")}
    return samples.write(tmp_path, {"predictions.json": predictions})


def printed(code, folder, *paths):
    environment = {
        "PYTHONPATH": os.pathsep.join(map(str, [ROOT, *paths])),
        "PORTAL_DATA_DIR": str(folder / "data"),
        "PORTAL_MODELS_DIR": str(settings.MODELS_DIR),
    }
    command = [sys.executable, "-c", code]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert not (folder / "data").exists()
    return done.stdout.splitlines()


def test_the_manuals_examples_run_and_scoring_imports_neither_django_nor_torch(folder):
    *scoring, systems = EXAMPLES
    check = "import sys; assert not {'django', 'torch'} & set(sys.modules)"
    lines = printed("\n".join([*scoring, check, systems, "assert ours.metrics"]), folder)
    assert lines[0] == "0.0 0.0 0.0" and "'area': 'north'" in lines[-2]


def test_an_installed_package_adds_a_method_and_a_metric(folder):
    example = ROOT / "examples/extension"
    groups = tomllib.loads((example / "pyproject.toml").read_text())["project"]["entry-points"]
    lines = [
        line
        for group, points in groups.items()
        for line in (f"[{group}]", *(f"{name} = {target}" for name, target in points.items()))
    ]
    files = {"METADATA": "Name: example\nVersion: 1\n", "entry_points.txt": "\n".join(lines)}
    samples.write(folder / "site/example-1.dist-info", files)
    code = f"""{EXAMPLES[0]}
from random import Random
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.training.examples import TrainingSet
print(evaluation.score("predictions.json", corpus).metrics["last_turn_accuracy"].value)
epochs = METHODS["whole-state"].examples([TrainingSet(corpus.dialogues, None, "multiwoz")])
print(epochs(Random(0))[0].target)"""
    *_, accuracy, target = printed(code, folder, folder / "site", example)
    assert accuracy == "0.5" and "hotel = area = north" in target


def test_a_function_is_scored_as_its_file_is(folder, run):
    corpus, heard = dialogue_engine.load_corpus(folder / "multiwoz24.zip"), []

    def track(utterances):
        heard.append(utterances)
        area = "north" if "TEST1" in utterances[0] else "south"
        return predicted(area)[len(utterances) // 2]["state"]

    report = evaluation.evaluate(track, corpus)
    assert heard[1][1] == "Try Elm Lodge , on 555 0100 ." and len(heard[1]) == 3
    assert report.metrics["joint_goal_accuracy"] == run.report.metrics["joint_goal_accuracy"]
    assert evaluation.score(folder / "predictions.json", corpus).metrics == run.report.metrics
    assert "Joint goal accuracy" in report._repr_html_()


def test_a_function_that_gives_no_state_is_told_where(folder):
    corpus = dialogue_engine.load_corpus(folder / "multiwoz24.zip")
    with pytest.raises(InputError, match="turn 1 of TEST1: the function gave None"):
        evaluation.evaluate(lambda utterances: None, corpus)
    with pytest.raises(InputError, match="write the key 'area' as service-slot"):
        evaluation.evaluate(lambda utterances: {"area": "north"}, corpus)
