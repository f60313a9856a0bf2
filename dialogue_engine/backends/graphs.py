"""A T5 as two ONNX graphs: its encoder, and one step of its decoder.

Both take embeddings and position biases, which the caller looks up. Attention is ONNX Runtime's
own operator: https://github.com/microsoft/onnxruntime/blob/main/docs/ContribOperators.md
"""

from typing import Any

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

ORT = "com.microsoft"
ACTIVATIONS = {"gelu_new": ("FastGelu", ORT), "relu": ("Relu", "")}

_LIKELIEST, _SHORTLIST = "likeliest", 4


class Graph:
    """Values go by name. Each method adds nodes and returns the name of their result."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._weights: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, outputs: tuple[str, ...] = (), **attributes: Any) -> str:
        outputs = (f"value{len(self._nodes)}", *outputs)
        self._nodes.append(helper.make_node(kind, inputs, outputs, outputs[0], **attributes))
        return outputs[0]

    def weight(self, tensor: Any) -> str:
        name = f"weight{len(self._weights)}"
        self._weights.append(numpy_helper.from_array(tensor.detach().numpy(), name))
        return name

    def name(self, x: str, name: str) -> None:
        self._nodes.append(helper.make_node("Identity", [x], [name]))

    def norm(self, x: str, layer: Any) -> str:
        weight, epsilon = self.weight(layer.weight), layer.variance_epsilon
        return self.op("SimplifiedLayerNormalization", x, weight, epsilon=epsilon)

    def model(
        self, inputs: list[str], outputs: list[str], types: dict[str, Any]
    ) -> onnx.ModelProto:
        """What has no other type is float."""
        given, made = (
            [helper.make_tensor_value_info(n, types.get(n, TensorProto.FLOAT), None) for n in names]
            for names in (inputs, outputs)
        )
        graph = helper.make_graph(self._nodes, "model", given, made, self._weights)
        sets = [helper.make_opsetid("", 21), helper.make_opsetid(ORT, 1)]
        return helper.make_model(graph, opset_imports=sets, ir_version=10)


class _T5(Graph):
    def __init__(self, config: Any, is_wide: bool) -> None:
        super().__init__()
        self._config, self._is_wide = config, is_wide

    def linear(self, x: str, layer: Any) -> str:
        return self.op("MatMul", x, self.weight(layer.weight.T))

    def spread(self, x: str, *layers: Any) -> list[str]:
        """Apply several layers to one normed value."""
        if not self._is_wide:
            return [self.linear(x, layer) for layer in layers]
        # With a scale for each token, not each block, a product of many rows takes half as long.
        size = self.op("ReduceMax", self.op("Abs", x), self.weight(torch.tensor([-1])))
        x, results = self.op("Div", x, size), []
        for layer in layers:
            # Seven bits, as eight can overflow on a processor without VNNI.
            scales = layer.weight.abs().amax(1).clamp(min=1e-12) / 64
            weights = self.weight((layer.weight.T / scales).round().to(torch.int8))
            product = self.op("DynamicQuantizeMatMul", x, weights, self.weight(scales), domain=ORT)
            results.append(self.op("Mul", product, size))
        return results

    def attend(self, x: str, layer: Any, *inputs: str, outputs: tuple[str, ...] = ()) -> str:
        about = {"domain": ORT, "num_heads": self._config.num_heads, "scale": 1.0}
        heard = self.op("MultiHeadAttention", *inputs, outputs=outputs, **about)
        return self.op("Add", x, self.linear(heard, layer.o))

    def attend_to_self(self, x: str, part: Any, *past: str) -> str:
        layer, normed = part.SelfAttention, self.norm(x, part.layer_norm)
        qkv = self.spread(normed, layer.q, layer.k, layer.v)
        present = tuple(f"next_{name}" for name in past)
        return self.attend(x, layer, *qkv, "", "", "positions", *past, outputs=present)

    def feed_forward(self, x: str, part: Any) -> str:
        layer, normed = part.DenseReluDense, self.norm(x, part.layer_norm)
        kind, domain = ACTIVATIONS[self._config.dense_act_fn]
        inner = (layer.wi_0, layer.wi_1) if self._config.is_gated_act else (layer.wi,)
        first, *gates = self.spread(normed, *inner)
        hidden = self.op(kind, first, domain=domain)
        hidden = self.op("Mul", hidden, *gates) if gates else hidden
        return self.op("Add", x, self.linear(hidden, layer.wo))


def encoder(t5: Any) -> onnx.ModelProto:
    """It gives the keys and the values that each of the decoder's layers attends to."""
    graph, x = _T5(t5.config, is_wide=True), "tokens"
    for block in t5.encoder.block:
        x = graph.feed_forward(graph.attend_to_self(x, block.layer[0]), block.layer[1])
    x = graph.norm(x, t5.encoder.final_layer_norm)
    layers = (block.layer[1].EncDecAttention for block in t5.decoder.block)
    sources = graph.spread(x, *(each for layer in layers for each in (layer.k, layer.v)))
    return graph.model(["tokens", "positions"], sources, {})


def decoder(t5: Any) -> onnx.ModelProto:
    """It gives its last state, the likeliest next tokens, and each layer's past with this step."""
    graph, x, sources, pasts = _T5(t5.config, is_wide=False), "tokens", [], []
    for number, block in enumerate(t5.decoder.block):
        own, across, feeding = block.layer
        sources += [f"source_keys{number}", f"source_values{number}"]
        pasts += [f"keys{number}", f"values{number}"]
        x = graph.attend_to_self(x, own, *pasts[-2:])
        query = graph.linear(graph.norm(x, across.layer_norm), across.EncDecAttention.q)
        x = graph.attend(x, across.EncDecAttention, query, *sources[-2:], "", "", "padding")
        x = graph.feed_forward(x, feeding)
    # A tied model scales its scores here, which changes no choice.
    x = graph.norm(x, t5.decoder.final_layer_norm)
    shortlist = graph.weight(torch.tensor([_SHORTLIST]))
    graph.op("TopK", graph.linear(x, t5.lm_head), shortlist, outputs=(_LIKELIEST,))
    inputs = ["tokens", "positions", "padding", *sources, *pasts]
    outputs = [x, _LIKELIEST, *(f"next_{name}" for name in pasts)]
    return graph.model(inputs, outputs, {_LIKELIEST: TensorProto.INT64})
