"""Examples as padded batches of similar length, in an order that a seed fixes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import Any

import torch

from dialogue_engine.backends.checkpoint import LABEL_SEPARATOR
from dialogue_engine.backends.weights import encode
from dialogue_engine.errors import InputError
from dialogue_engine.training.examples import Epochs, Example

_IGNORED = -100
# Batches are cut from a pool that is sorted into bands by the target's length, and each band by
# the source's. That removes most padding, which is otherwise a third of the work.
_BATCHES_SORTED_TOGETHER = 120
_BANDS = 6

# The source's tokens, and the target's tokens or the numbers of its labels.
Batch = list[tuple[list[int], list[int]]]


@dataclass(frozen=True)
class Batcher:
    tokenizer: Any
    size: int
    # A classifier's labels; none for a model that generates.
    labels: Sequence[str] = ()

    def stream(self, epochs: Epochs, seed: int) -> Iterator[Batch]:
        """Yield batches for ever."""
        for number in count():
            random = Random(f"{seed}/{number}")
            examples = epochs(random)
            if not examples:
                raise InputError("these corpora have no training turns with the labels needed")
            random.shuffle(examples)
            pool = self.size * _BATCHES_SORTED_TOGETHER
            for start in range(0, len(examples), pool):
                batches = self.batches(examples[start : start + pool])
                random.shuffle(batches)
                yield from batches

    def batches(self, examples: list[Example]) -> list[Batch]:
        sources = encode(self.tokenizer, [example.source for example in examples]).input_ids
        pairs = list(zip(sources, self._targets(examples), strict=True))
        if not self.labels:
            pairs.sort(key=lambda pair: len(pair[1]))
        return [
            batch
            for band in _chunks(pairs, self.size * _BATCHES_SORTED_TOGETHER // _BANDS)
            for batch in _chunks(sorted(band, key=lambda pair: len(pair[0])), self.size)
        ]

    def tensors(self, batch: Batch, device: torch.device) -> dict[str, torch.Tensor]:
        def pad(rows: list[list[int]], value: float) -> torch.Tensor:
            width = max(map(len, rows))
            return torch.tensor([row + [value] * (width - len(row)) for row in rows], device=device)

        sources, targets = [source for source, _ in batch], [target for _, target in batch]
        chosen = [[float(n in target) for n in range(len(self.labels))] for target in targets]
        return {
            "input_ids": pad(sources, self.tokenizer.pad_token_id),
            "attention_mask": pad([[1] * len(source) for source in sources], 0),
            "labels": torch.tensor(chosen, device=device)
            if self.labels
            else pad(targets, _IGNORED),
        }

    def loss(self, network: Any, batch: Batch, device: torch.device) -> torch.Tensor:
        """Return the summed loss."""
        mean: torch.Tensor = network(**self.tensors(batch, device), use_cache=False).loss
        return mean * self.decisions(batch)

    def decisions(self, batch: Batch) -> int:
        """How many tokens or labels a batch's loss is the mean of."""
        return sum(len(self.labels) or len(target) for _, target in batch)

    def _targets(self, examples: list[Example]) -> list[list[int]]:
        if self.labels:
            number = {label: n for n, label in enumerate(self.labels)}
            return [
                [number[x] for x in e.target.split(LABEL_SEPARATOR) if x in number]
                for e in examples
            ]
        tokens = self.tokenizer([example.target for example in examples]).input_ids
        return [
            t if example.finished else t[:-1] for example, t in zip(examples, tokens, strict=True)
        ]


def _chunks(pairs: Batch, size: int) -> list[Batch]:
    return [pairs[at : at + size] for at in range(0, len(pairs), size)]
