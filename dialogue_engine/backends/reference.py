"""The transformers runtime: for GPUs and all models but T5, and the other one's reference."""

import threading
from collections.abc import Sequence
from itertools import compress
from typing import Any

import torch

from dialogue_engine.backends.checkpoint import LABEL_SEPARATOR, Checkpoint
from dialogue_engine.backends.devices import best_device
from dialogue_engine.backends.limits import MAX_OUTPUT_TOKENS
from dialogue_engine.backends.weights import encode, load_merged

_BATCH = 32
# Many acts are plausible and few are certain, so at one half a policy would often say nothing.
_LIKELY = 0.25


class ReferenceModel:
    def __init__(self, checkpoint: Checkpoint, backbone: str, device: str = "") -> None:
        model, self._tokenizer = load_merged(checkpoint, backbone)
        self._model = model.to(device or best_device())
        self._labels = checkpoint.card.labels
        # A tokenizer changes its own settings as it works, so two threads cannot share it.
        self._tokenizing = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> list[str]:
        ordered = sorted(dict.fromkeys(texts), key=len)  # Like lengths need little padding.
        outputs: dict[str, str] = {}
        for start in range(0, len(ordered), _BATCH):
            with self._tokenizing:
                part = ordered[start : start + _BATCH]
                inputs = encode(self._tokenizer, part, padding=True, return_tensors="pt")
            answer = self._classify if self._labels else self._generate
            with torch.inference_mode():
                outputs |= zip(part, answer(inputs.to(self._model.device)), strict=True)
        return [outputs[text] for text in texts]

    def _generate(self, inputs: Any) -> list[str]:
        tokens = self._model.generate(**inputs, max_new_tokens=MAX_OUTPUT_TOKENS, do_sample=False)
        options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
        return list(self._tokenizer.batch_decode(tokens, **options))

    def _classify(self, inputs: Any) -> list[str]:
        """A classifier answers in text too: the labels that are likely enough."""
        chosen = (self._model(**inputs).logits.sigmoid() > _LIKELY).tolist()
        return [LABEL_SEPARATOR.join(compress(self._labels, row)) for row in chosen]
