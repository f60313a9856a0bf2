"""Training through the command, on tiny backbones."""

import json

import pytest

from benchmarks.harness import Portal
from tests import samples


@pytest.fixture(scope="module")
def trainer(tmp_path_factory, tiny_backbone):
    portal = Portal(tmp_path_factory.mktemp("training"))
    portal.environment["PORTAL_MODELS_DIR"] = str(portal.folder / "models")

    def run(*args, stdin=""):
        done = portal.run(*args, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def train(method, name, *options):
        usual = ("--corpus", "town") * ("--corpus" not in options)
        run(
            "train",
            method,
            "--name",
            name,
            "--backbone",
            tiny_backbone,
            "--steps",
            3,
            *usual,
            *options,
        )
        return json.loads((portal.folder / "data/checkpoints" / name / "card.json").read_text())

    portal.check, portal.train = run, train
    return portal


def test_two_processes_train_a_system_to_chat_with(trainer):
    card = trainer.train("tracker", "two", "--processes", 2, "--batch-size", 4, "--synthetic", 4)
    assert (card["examples"], card["data"].keys()) == (3 * 4 * 2, {"town", "synthetic"})
    trained_on = (trainer.folder / "data/checkpoints/two/trained_on.txt").read_text()
    assert len(trained_on.split()) == 120  # The train split alone.
    assert json.loads(trainer.check("chat", "--json", "--system", "two", stdin="hi\n"))["response"]


def test_a_tagger_labels_a_corpus_and_a_policy_learns_from_it(trainer):
    content = samples.multiwoz()
    for key, dialogue in content["MW/data.json"].items():
        for turn in dialogue["log"] if key.startswith("SNG") else ():
            turn.pop("dialog_act", None)
    trainer.check(
        "import_corpus", samples.write(trainer.folder / "mw.zip", content), "--name", "mw"
    )
    trainer.train("act-tagger", "tagger", "--corpus", "mw", "--split", "dev")
    assert "12 dialogues" in trainer.check(
        "label_corpus", "mw", "--tagger", "tagger", "--name", "tagged"
    )
    card = trainer.train("thesis-generative", "policy", "--corpus", "tagged")
    assert "model-labelled" in card["data"]["tagged"]


def test_a_checkpoint_from_elsewhere(trainer, tiny_backbone):
    trainer.check(
        "import_checkpoint", tiny_backbone, "--method", "thesis-tracker", "--name", "theirs"
    )
    assert trainer.check("chat", "--system", "theirs", stdin="hi\n")


def test_a_test_split_is_never_trained_on(trainer):
    done = trainer.run("train", "tracker", "--corpus", "town", "--split", "test")
    assert done.returncode and "for reporting only" in done.stderr
