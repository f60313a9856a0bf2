"""The thesis's pipeline as published: flan-t5-base twice, in transformers and float32.

Lengths are forced, so the untrained backbone costs what the trained models would.
"""

import statistics
import time

import torch

from dialogue_engine.backends.weights import load_backbone

# Tokens in and out: the tracker's, then the policy's.
_CALLS = ((91, 52), (111, 16))


def measure() -> tuple[float, float]:
    """Return the seconds that one turn takes, and the turns a second in batches of 32."""
    model = load_backbone("google/flan-t5-base").eval()

    def seconds(batch: int) -> float:
        started = time.perf_counter()
        for tokens_in, tokens_out in _CALLS:
            inputs = torch.randint(5, 30_000, (batch, tokens_in))
            model.generate(inputs, min_new_tokens=tokens_out, max_new_tokens=tokens_out)
        return time.perf_counter() - started

    seconds(1)
    return statistics.median(seconds(1) for _ in range(3)), 32 / seconds(32)
