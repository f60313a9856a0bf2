"""Batches for a causal model, whose examples are trees: what they share is computed once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import Any, NamedTuple

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from dialogue_engine.backends.limits import END_OF_LINE
from dialogue_engine.errors import InputError
from dialogue_engine.training.examples import Epochs, Example

ATTENTION = "trees"
# Branches attend in groups of about this many tokens, so that little is computed only to be masked.
_GROUP = 64


class _Group(NamedTuple):
    """A run of tokens, the shared root that it follows, and which of both each token sees."""

    root: slice
    own: slice
    mask: torch.Tensor


@dataclass
class Forest:
    """Some trees as one row of tokens, each before those that follow from it."""

    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    # For each token, where the tokens that can see it end.
    reach: list[int] = field(default_factory=list)
    groups: list[tuple[slice, slice]] = field(default_factory=list)
    # Where a token is predicted, and two tokens that are right there. They are usually the same.
    choices: list[tuple[int, int, int]] = field(default_factory=list)
    lines: int = 0


@dataclass(frozen=True)
class TreeBatcher:
    tokenizer: Any
    size: int

    def stream(self, epochs: Epochs, seed: int) -> Iterator[Forest]:
        """Yield batches for ever."""
        for number in count():
            random = Random(f"{seed}/{number}")
            trees = epochs(random)
            if not trees:
                raise InputError("these corpora have no training turns with the labels needed")
            random.shuffle(trees)
            yield from self._forests(trees)

    def batches(self, examples: list[Example]) -> list[Forest]:
        return list(self._forests(examples))

    def decisions(self, batch: Forest) -> int:
        return len(batch.choices)

    def loss(self, network: Any, batch: Forest, device: torch.device) -> torch.Tensor:
        """Return the summed loss. The output layer works only where something is predicted."""
        places, right, also_right = torch.tensor(batch.choices, device=device).T
        reach = torch.tensor(batch.reach, device=device)
        logits = network(
            input_ids=torch.tensor([batch.tokens], device=device),
            position_ids=torch.tensor([batch.positions], device=device),
            logits_to_keep=places,
            use_cache=False,
            groups=[_Group(root, own, _mask(root, own, reach)) for root, own in batch.groups],
        ).logits[0]
        chances = logits.float().log_softmax(-1).gather(1, torch.stack([right, also_right], 1))
        loss: torch.Tensor = -torch.where(right == also_right, chances[:, 0], chances.logsumexp(1))
        return loss.sum()

    def _forests(self, trees: list[Example]) -> Iterator[Forest]:
        forest = Forest()
        for tree in trees:
            self._plant(forest, tree)
            if forest.lines >= self.size:
                yield forest
                forest = Forest()
        if forest.choices:
            yield forest

    def _plant(self, forest: Forest, tree: Example) -> None:
        first = len(forest.tokens)
        self._add(forest, tree._replace(sequels=()), 0)
        start = len(forest.tokens)
        root = slice(first, start)
        forest.groups.append((slice(0, 0), root))
        for number, branch in enumerate(tree.sequels, 1):
            self._add(forest, branch, root.stop - first)
            if len(forest.tokens) - start >= _GROUP or number == len(tree.sequels):
                forest.groups.append((root, slice(start, len(forest.tokens))))
                start = len(forest.tokens)
        forest.reach[root] = [start] * (root.stop - first)

    def _add(self, forest: Forest, example: Example, position: int) -> None:
        start, tokens = len(forest.tokens), self._encode(example.source)
        if example.target:
            target = self._encode(example.target.removesuffix(END_OF_LINE))
            ending = self._encode(END_OF_LINE)[0]
            choices = [(token, token) for token in target]
            if example.finished:
                choices.append((ending, self._encode(example.or_else or END_OF_LINE)[0]))
            forest.choices += [(at, *c) for at, c in enumerate(choices, start + len(tokens) - 1)]
            forest.lines += 1
            # Nothing is predicted from the last token of a branch.
            tokens += [*target, ending] if example.sequels else target
        forest.tokens += tokens
        forest.positions += range(position, position + len(tokens))
        forest.reach += [0] * len(tokens)
        for sequel in example.sequels:
            self._add(forest, sequel, position + len(tokens))
        forest.reach[start : start + len(tokens)] = [len(forest.tokens)] * len(tokens)

    def _encode(self, text: str) -> list[int]:
        options = {"add_special_tokens": False, "split_special_tokens": True}
        return list(self.tokenizer(text, **options).input_ids)


def _mask(root: slice, own: slice, reach: torch.Tensor) -> torch.Tensor:
    places = torch.arange(len(reach), device=reach.device)
    seeing, seen = places[own, None], torch.cat([places[root], places[own]])
    return (seen <= seeing) & (seeing < reach[seen])


def _attend(
    _layer: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    _mask: None,
    *,
    groups: list[_Group],
    scaling: float,
    **_: object,
) -> tuple[torch.Tensor, None]:
    # Split once, as each slice would have a gradient of the whole row's size.
    sizes = [group.own.stop - group.own.start for group in groups]
    heard, shared = [], (key, value)
    for group, q, *own in zip(
        groups, *(x.split(sizes, 2) for x in (query, key, value)), strict=True
    ):
        if group.root.stop:
            k, v = (torch.cat(pair, 2) for pair in zip(shared, own, strict=True))
        else:
            k, v = shared = own[0], own[1]
        heard.append(
            scaled_dot_product_attention(q, k, v, group.mask, scale=scaling, enable_gqa=True)
        )
    return torch.cat([part.transpose(1, 2) for part in heard], 1), None


AttentionInterface.register(ATTENTION, _attend)
