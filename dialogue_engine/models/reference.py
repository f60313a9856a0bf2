"""The transformers runtime: for GPUs, and the reference that the other is checked against."""

import threading
from collections.abc import Sequence

from dialogue_engine.models.checkpoint import Checkpoint
from dialogue_engine.models.limits import MAX_OUTPUT_TOKENS
from dialogue_engine.models.weights import best_device, encode, load_merged

_BATCH = 64


class ReferenceModel:
    def __init__(self, checkpoint: Checkpoint, backbone: str, device: str = "") -> None:
        self.device = device or best_device()
        model, self._tokenizer = load_merged(checkpoint, backbone)
        self._model = model.to(self.device)
        # A tokenizer changes its own settings as it works, so two threads cannot share it.
        self._tokenizing = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> list[str]:
        outputs: list[str] = []
        for start in range(0, len(texts), _BATCH):
            with self._tokenizing:
                inputs = encode(
                    self._tokenizer,
                    texts[start : start + _BATCH],
                    padding=True,
                    return_tensors="pt",
                )
            tokens = self._model.generate(
                **inputs.to(self.device), max_new_tokens=MAX_OUTPUT_TOKENS, do_sample=False
            )
            outputs += self._tokenizer.batch_decode(
                tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
            )
        return outputs
