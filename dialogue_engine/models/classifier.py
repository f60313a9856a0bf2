"""The runtime of a multi-label classifier. It answers in text, like the generative models."""

import threading
from collections.abc import Sequence
from itertools import compress

import torch

from dialogue_engine.models.checkpoint import LABEL_SEPARATOR, Checkpoint
from dialogue_engine.models.weights import best_device, encode, load_merged

_BATCH = 16


class ClassifierModel:
    def __init__(self, checkpoint: Checkpoint, backbone: str) -> None:
        self._labels = checkpoint.card.labels
        model, self._tokenizer = load_merged(checkpoint, backbone)
        self._model = model.to(best_device())
        self._tokenizing = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> list[str]:
        outputs = []
        for start in range(0, len(texts), _BATCH):
            with self._tokenizing:
                inputs = encode(
                    self._tokenizer,
                    texts[start : start + _BATCH],
                    padding=True,
                    return_tensors="pt",
                )
            with torch.inference_mode():
                chosen = (self._model(**inputs.to(self._model.device)).logits > 0).tolist()
            outputs += [LABEL_SEPARATOR.join(compress(self._labels, row)) for row in chosen]
        return outputs
