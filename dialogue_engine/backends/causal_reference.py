"""A causal model in transformers: for GPUs and other architectures, and as the reference."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from dialogue_engine.backends.causal import LineWriter, Step
from dialogue_engine.backends.checkpoint import Checkpoint
from dialogue_engine.backends.devices import best_device
from dialogue_engine.backends.weights import load_merged

_ATTENTION = "memory"


def reference_writer(checkpoint: Checkpoint, backbone: str) -> LineWriter:
    model, tokenizer = load_merged(checkpoint, backbone)
    return LineWriter(_Network(model), tokenizer.backend_tokenizer)


class _Network:
    def __init__(self, model: Any) -> None:
        self._model = model.to(best_device())
        self._model.requires_grad_(False)
        self._model.set_attn_implementation(_ATTENTION)

    def memory(self, places: int) -> torch.Tensor:
        config = self._model.config
        heads = getattr(config, "num_key_value_heads", config.num_attention_heads)
        width = getattr(config, "head_dim", config.hidden_size // config.num_attention_heads)
        shape = config.num_hidden_layers, 2, heads, places, width
        return torch.empty(shape, device=self._model.device)

    def stored(self, part: torch.Tensor) -> torch.Tensor:
        return part.half()

    def __call__(self, step: Step, memory: torch.Tensor) -> NDArray[np.float32]:
        tokens, positions, sees, wanted = (torch.tensor(x, device=memory.device) for x in step)
        logits = self._model(
            input_ids=tokens[None],
            position_ids=positions[None],
            logits_to_keep=wanted,
            use_cache=False,
            memory=memory,
            sees=sees,
        ).logits
        return np.asarray(logits[0].cpu())


def _attend(
    layer: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    _mask: None,
    *,
    memory: torch.Tensor,
    sees: torch.Tensor,
    scaling: float,
    **_: object,
) -> tuple[torch.Tensor, None]:
    new, places = sees.shape
    held = memory[layer.layer_idx, :, None, :, :places]
    held[..., -new:, :] = torch.stack([key, value])
    heard = scaled_dot_product_attention(
        query, held[0], held[1], sees, scale=scaling, enable_gqa=True
    )
    return heard.transpose(1, 2), None


AttentionInterface.register(_ATTENTION, _attend)
