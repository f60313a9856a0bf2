"""Examples as padded batches of similar length, in an order that a seed fixes."""

from collections.abc import Iterator
from itertools import count
from random import Random
from typing import Any

import torch

from dialogue_engine.errors import InputError
from dialogue_engine.models.limits import MAX_INPUT_TOKENS
from dialogue_engine.training.examples import Epochs

_IGNORED = -100
# Batches are cut from a pool that is sorted into bands by the target's length, and each band by
# the source's. That removes most padding, which is otherwise a third of the work.
_BATCHES_SORTED_TOGETHER = 120
_BANDS = 6


_Pair = tuple[list[int], list[int]]


def batches(epochs: Epochs, tokenizer: Any, size: int, seed: int) -> Iterator[list[_Pair]]:
    """Yield batches of token ids for ever."""
    tokenizer.truncation_side = "left"
    for number in count():
        random = Random(f"{seed}/{number}")
        examples = epochs(random)
        if not examples:
            raise InputError("these corpora have no training turns with the labels needed")
        random.shuffle(examples)
        for start in range(0, len(examples), size * _BATCHES_SORTED_TOGETHER):
            part = examples[start : start + size * _BATCHES_SORTED_TOGETHER]
            sources = tokenizer(
                [example.source for example in part],
                truncation=True,
                max_length=MAX_INPUT_TOKENS,
                split_special_tokens=True,
            ).input_ids
            targets = tokenizer([example.target for example in part]).input_ids
            pairs = [
                (source, target if example.finished else target[:-1])
                for example, source, target in zip(part, sources, targets, strict=True)
            ]
            pairs.sort(key=lambda pair: len(pair[1]))
            groups = [
                batch
                for band in _chunks(pairs, size * _BATCHES_SORTED_TOGETHER // _BANDS)
                for batch in _chunks(sorted(band, key=lambda pair: len(pair[0])), size)
            ]
            random.shuffle(groups)
            yield from groups


def _chunks(pairs: list[_Pair], size: int) -> list[list[_Pair]]:
    return [pairs[at : at + size] for at in range(0, len(pairs), size)]


def padded(batch: list[_Pair], padding: int, device: torch.device) -> dict[str, torch.Tensor]:
    def pad(rows: list[list[int]], value: int) -> torch.Tensor:
        width = max(map(len, rows))
        return torch.tensor([row + [value] * (width - len(row)) for row in rows], device=device)

    sources = [source for source, _ in batch]
    return {
        "input_ids": pad(sources, padding),
        "attention_mask": pad([[1] * len(source) for source in sources], 0),
        "labels": pad([target for _, target in batch], _IGNORED),
    }
