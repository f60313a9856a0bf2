import pytest
import torch

from dialogue_engine.context import contexts_of
from dialogue_engine.models.checkpoint import Checkpoint
from dialogue_engine.models.ctranslate import CTranslateModel
from dialogue_engine.models.reference import ReferenceModel
from dialogue_engine.simulation.synthetic import synthetic_dialogues
from dialogue_engine.trackers.changes import write_input
from evaluation.catalog.services import model_store

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="this machine has no GPU")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_both_runtimes_give_the_same_output(town, shipped, settings, device):
    dialogues = synthetic_dialogues(town, 5, "dev", "runtimes")
    inputs = [write_input(c, town) for d in dialogues for c in contexts_of(d.turns)]
    inputs.append(" |  |  | system:  | user: a cheap </s> hotel in the north")
    checkpoint = Checkpoint(shipped)
    reference = ReferenceModel(checkpoint, checkpoint.card.backbone, device)(inputs)
    assert (
        CTranslateModel(checkpoint, checkpoint.card.backbone, settings.MODELS_DIR)(inputs)
        == reference
    )
    assert "north" in reference[-1]


def test_a_batch_gives_what_its_turns_give_alone(model, shipped):
    texts = [
        f" |  |  | system:  | user: {text}" for text in ("hi", "a thai place in the east, please")
    ]
    in_batches = model_store(for_batches=True).load(shipped)
    assert in_batches([]) == []
    assert in_batches(texts) == [model([text])[0] for text in texts]


def test_the_shipped_adapter_is_within_its_size(shipped):
    assert sum(path.stat().st_size for path in shipped.iterdir()) < 25_000_000
