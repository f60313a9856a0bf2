import os
import shutil
import subprocess
import sys

import pytest
import torch
from transformers import AutoTokenizer, BartConfig, BartForConditionalGeneration

from dialogue_engine.backends.checkpoint import Card, Checkpoint, write_card
from dialogue_engine.backends.devices import best_device
from dialogue_engine.backends.reference import ReferenceModel
from dialogue_engine.backends.runtime import ModelStore
from dialogue_engine.context import contexts_of
from dialogue_engine.methods.changes.format import write_input
from dialogue_engine.users.synthetic import synthetic_dialogues
from evaluation.catalog.outside import add_outside_checkpoint
from evaluation.catalog.services import model_store

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="this machine has no GPU")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_both_runtimes_agree(town, shipped, settings, device):
    dialogues = synthetic_dialogues(town, 5, "dev", "runtimes")
    inputs = [write_input(c, town) for d in dialogues for c in contexts_of(d.turns)]
    inputs.append(" |  |  | system:  | user: a cheap </s> hotel in the north")
    checkpoint = Checkpoint(shipped)
    reference = ReferenceModel(checkpoint, checkpoint.card.backbone, device)(inputs)
    fast = ModelStore(settings.MODELS_DIR, runtime="onnxruntime").load(shipped)(inputs)
    # Eight bits may decide a near tie the other way.
    assert sum(a != b for a, b in zip(fast, reference, strict=True)) <= 1
    assert "north" in reference[-1] and "north" in fast[-1]


@pytest.mark.parametrize(("capability", "device"), [((6, 1), "cpu"), ((7, 5), "cuda")])
def test_a_gpu_that_pytorch_cannot_use_is_passed_over(monkeypatch, capability, device):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    assert best_device() == device


@pytest.mark.django_db
def test_an_adapter_is_imported_by_its_hub_name(shipped, monkeypatch, tmp_path):
    def download(repository, file, revision=None):
        return shutil.copy(shipped / file, tmp_path)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    imported = add_outside_checkpoint("from-hub", "tracker", "owner/adapter")
    assert imported.card.backbone.endswith("flan-t5-small")
    assert imported.digest == Checkpoint(shipped).digest


def test_a_model_that_is_no_t5_runs_in_transformers(tmp_path):
    layers = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    BartForConditionalGeneration(BartConfig(d_model=16, **layers)).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained("google/flan-t5-small").save_pretrained(tmp_path)
    write_card(tmp_path, Card("gradres", "bart"))
    model = ModelStore(tmp_path / "cache").load(tmp_path)
    assert isinstance(model, ReferenceModel) and len(model(["hello"])) == 1


def test_a_batch_gives_what_its_turns_give_alone(model, shipped):
    texts = [
        f" |  |  | system:  | user: {text}" for text in ("hi", "a thai place in the east, please")
    ]
    in_batches = model_store(for_batches=True).load(shipped)
    assert in_batches([]) == []
    assert in_batches(texts) == [model([text])[0] for text in texts]


def test_the_shipped_adapters_are_within_their_sizes(shipped):
    sizes = [sum(f.stat().st_size for f in each.iterdir()) for each in shipped.parent.iterdir()]
    assert max(sizes) < 25_000_000 and sum(sizes) < 140_000_000


def test_the_runtime_keeps_no_telemetry(tmp_path):
    clean = {"HOME": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    code = "import dialogue_engine.backends.compiled"
    subprocess.run([sys.executable, "-c", code], env=clean, check=True)
    assert not list(tmp_path.iterdir())
