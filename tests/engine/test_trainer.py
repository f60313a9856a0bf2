"""The trainer, on a tiny model with random weights."""

import pytest
import torch
from msgspec.structs import replace
from safetensors.torch import load_file

from dialogue_engine.backends.checkpoint import ADAPTER, Card, write_card
from dialogue_engine.backends.runtime import ModelStore
from dialogue_engine.errors import InputError
from dialogue_engine.training import trainer
from dialogue_engine.training.examples import Example
from dialogue_engine.training.recipe import Recipe


class StoppedError(Exception):
    pass


def epochs(random):
    return [Example(f"say {word}", word) for word in random.choices(["north", "south"], k=10)]


@pytest.fixture
def recipe(tiny_backbone):
    return Recipe(str(tiny_backbone), steps=12, batch_size=4, rank=4, learning_rate=0.01)


@pytest.mark.parametrize("rank", [4, 0])
def test_the_loss_falls(recipe, tmp_path, rank):
    steps = []
    trainer.train(replace(recipe, rank=rank), epochs, tmp_path, steps.append)
    assert steps[-1].loss < 0.9 * steps[0].loss


def test_a_resumed_run_ends_with_the_same_weights(recipe, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_SAVE_EVERY_SECONDS", 0)

    def stop(step):
        if step.number == 5:
            raise StoppedError

    trainer.train(recipe, epochs, tmp_path / "whole", lambda _: None)
    with pytest.raises(StoppedError):
        trainer.train(recipe, epochs, tmp_path / "parts", stop)
    with pytest.raises(InputError, match="other settings"):
        trainer.train(replace(recipe, seed=1), epochs, tmp_path / "parts", stop)
    steps = []
    trainer.train(recipe, epochs, tmp_path / "parts", steps.append)
    assert steps[0].number == 6
    torch.testing.assert_close(
        *(load_file(tmp_path / name / ADAPTER) for name in ("whole", "parts"))
    )


def test_it_stops_early_and_keeps_the_best_weights(recipe, tmp_path):
    # Dev wants what training teaches the model never to say.
    dev, steps = [Example("say north", "elephant giraffe", False)], []
    patient = replace(recipe, steps=200, check_every=2, patience=2, rank=0)
    progress = trainer.train(patient, epochs, tmp_path, steps.append, dev)
    checks = [step.dev_loss for step in steps if step.dev_loss]
    assert progress.step < 200 and min(checks) == checks[-3]
    saved = load_file(tmp_path / "model.safetensors")
    assert torch.equal(saved["shared.weight"], progress.best_weights["shared.weight"])


def test_a_classifier_learns_its_labels(tiny_encoder, tmp_path):
    labels = ("north", "south")
    recipe = Recipe(str(tiny_encoder), 200, 8, 0.005, rank=8, labels=labels)
    examples = [Example(f"{word} {word}", word) for word in labels * 32]
    trainer.train(recipe, lambda _: list(examples), tmp_path, lambda _: None)
    write_card(tmp_path, Card("thesis-classifier", str(tiny_encoder), labels=labels))
    assert ModelStore(tmp_path).load(tmp_path)(["south south", "north north"]) == ["south", "north"]
