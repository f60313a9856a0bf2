"""A Llama as one ONNX graph that multiplies in integers, and adds its tokens to a memory."""

from typing import Any

import onnx
import torch
from onnx import TensorProto

from dialogue_engine.backends import rounding
from dialogue_engine.backends.graphs import ORT, Graph

_TYPES = {
    "positions": TensorProto.INT64,
    "wanted": TensorProto.INT64,
    "last_place": TensorProto.INT32,
    "places": TensorProto.INT32,
}
_MOST_POSITIONS = 4096


def can_compile(config: Any) -> bool:
    if config.model_type != "llama" or config.attention_bias or config.mlp_bias:
        return False
    return bool(config.hidden_act == "silu" and config.head_dim % 16 == 0)


class _Llama(Graph):
    def linear(self, x: str, *layers: Any) -> str:
        """Apply layers to one value, and return their results side by side."""
        weight = torch.cat([layer.weight for layer in layers])
        width = weight.shape[1]
        rotation = rounding.rotation(width)
        blocks = self.op("Reshape", x, self.constant([-1, len(rotation)]))
        blocks = self.op("MatMul", blocks, self.weight(rotation))
        x = self.op("Reshape", blocks, self.constant([1, -1, width]))
        size = self.op("ReduceMax", self.op("Abs", x), self.constant([-1]))
        size = self.op("Max", size, self.constant(1e-20))
        step = self.constant(1 / rounding.LARGEST_INPUT)
        zero = self.weight(torch.tensor(rounding.ZERO, dtype=torch.uint8))
        whole = self.op("QuantizeLinear", self.op("Div", x, size), step, zero)
        weights, scales = map(self.weight, (each.t() for each in rounding.rounded(weight)))
        product = self.op("MatMulIntegerToFloat", whole, weights, step, scales, zero, domain=ORT)
        return self.op("Mul", product, size)

    def constant(self, value: float | list[int]) -> str:
        return self.weight(torch.tensor(value))

    def attend(self, x: str, block: Any, memory: list[str], angles: list[str]) -> str:
        layer, normed = block.self_attn, self.norm(x, block.input_layernorm)
        qkv = self.linear(normed, layer.q_proj, layer.k_proj, layer.v_proj)
        heard = self.op(
            "GroupQueryAttention",
            *(qkv, "", "", *memory, "last_place", "places", *angles, "positions", "bias"),
            outputs=tuple(f"next_{name}" for name in memory),
            domain=ORT,
            num_heads=layer.config.num_attention_heads,
            kv_num_heads=layer.config.num_key_value_heads,
            do_rotary=1,
        )
        return self.op("Add", x, self.linear(heard, layer.o_proj))

    def feed_forward(self, x: str, block: Any) -> str:
        layer, normed = block.mlp, self.norm(x, block.post_attention_layernorm)
        both, up = self.linear(normed, layer.gate_proj, layer.up_proj), f"{normed}_up"
        gate = self.op("Split", both, outputs=(up,), axis=-1, num_outputs=2)
        hidden = self.op("Mul", self.op("QuickGelu", gate, alpha=1.0, domain=ORT), up)
        return self.op("Add", x, self.linear(hidden, layer.down_proj))


def llama(model: Any) -> onnx.ModelProto:
    model.requires_grad_(False)
    graph, x, memory, body = _Llama(), "tokens", list[str](), model.model
    tables = body.rotary_emb(torch.zeros(1), torch.arange(_MOST_POSITIONS)[None])
    angles = [graph.weight(table[0, :, : model.config.head_dim // 2]) for table in tables]
    for block in body.layers:
        memory += [f"memory{len(memory)}", f"memory{len(memory) + 1}"]
        x = graph.attend(x, block, memory[-2:], angles)
        if block is body.layers[-1]:
            x = graph.op("Gather", x, "wanted", axis=1)
        x = graph.feed_forward(x, block)
    graph.name(graph.linear(graph.norm(x, body.norm), model.lm_head), "logits")
    outputs = ["logits", *(f"next_{name}" for name in memory)]
    return graph.model(["tokens", "bias", *_TYPES, *memory], outputs, _TYPES)
