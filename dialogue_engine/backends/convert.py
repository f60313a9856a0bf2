"""Merges a checkpoint with its backbone and compiles it for ONNX Runtime. Run as a process."""

import logging
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from tqdm import tqdm

from dialogue_engine.backends.causal_compiled import GRAPH
from dialogue_engine.backends.checkpoint import Checkpoint
from dialogue_engine.backends.limits import MAX_INPUT_TOKENS, MAX_OUTPUT_TOKENS
from dialogue_engine.errors import InputError

# T5's activations have outliers, so one 8-bit scale for a whole row costs five points of accuracy.
# With a scale for each block of this many numbers, an outlier spoils only its own.
_BLOCK = 128


def convert(checkpoint: Checkpoint, backbone: str, target: Path) -> None:
    """The folder stays empty for a model that is no T5 or Llama."""
    steps = tqdm(total=3, desc="Preparing the model (first use only)", unit="step")
    from dialogue_engine.backends import causal_graph, graphs
    from dialogue_engine.backends.weights import load_merged

    steps.update()
    model, tokenizer = load_merged(checkpoint, backbone)
    steps.update()
    # The finished folder appears at once or not at all.
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        (draft := Path(scratch, "model")).mkdir()
        if model.config.model_type == "t5" and model.config.dense_act_fn in graphs.ACTIVATIONS:
            _write_in_8_bits(graphs.encoder(model), draft / "encoder.onnx")
            _write_in_8_bits(graphs.decoder(model), draft / "decoder.onnx")
            _write_tables(model, draft)
        elif causal_graph.can_compile(model.config):
            onnx.save(causal_graph.llama(model), draft / GRAPH, save_as_external_data=True)
            np.save(draft / "embeddings.npy", model.model.embed_tokens.weight.detach().half())
        if any(draft.iterdir()):
            model.config.to_json_file(draft / "config.json", use_diff=False)
            tokenizer.backend_tokenizer.save(str(draft / "tokenizer.json"))
        draft.rename(target)
    steps.update()
    steps.close()


def _write_in_8_bits(graph: Any, path: Path) -> None:
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    logging.disable(logging.INFO)  # It tells of every node.
    about = {"bits": 8, "block_size": _BLOCK, "is_symmetric": True, "accuracy_level": 4}
    quantizer = MatMulNBitsQuantizer(graph, **about)
    quantizer.process()
    quantizer.model.save_model_to_file(str(path), use_external_data_format=True)


def _write_tables(model: Any, folder: Path) -> None:
    tables = {"embeddings": model.shared.weight, "outputs": model.lm_head.weight}
    for name, longest in (("encoder", MAX_INPUT_TOKENS), ("decoder", MAX_OUTPUT_TOKENS)):
        attention = getattr(model, name).block[0].layer[0].SelfAttention
        tables[f"{name}_positions"] = attention.compute_bias(longest, longest)
    for name, table in tables.items():
        np.save(folder / f"{name}.npy", table.detach().contiguous().numpy())


if __name__ == "__main__":
    try:
        convert(Checkpoint(Path(sys.argv[1])), sys.argv[2], Path(sys.argv[3]))
    except InputError as error:
        print(error)
        sys.exit(1)
