"""The CPU's runtime for a Llama: the graph of `causal_graph`, in ONNX Runtime."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from dialogue_engine.backends.causal import LineWriter, Step
from dialogue_engine.backends.compiled import Floats, lanes_and_threads, session

GRAPH = "causal.onnx"
_UNSEEN = np.float32(-1e9)


def compiled_writer(folder: Path, for_batches: bool) -> LineWriter:
    lanes, threads = lanes_and_threads(for_batches)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    return LineWriter(_Network(folder, threads), tokenizer, lanes)


class _Network:
    def __init__(self, folder: Path, threads: int) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._session = session(folder / GRAPH, threads)

    def memory(self, places: int) -> Floats:
        layers, heads = self._config["num_hidden_layers"], self._config["num_key_value_heads"]
        return np.zeros((layers, 2, heads, places, self._config["head_dim"]), np.float32)

    def stored(self, part: Floats) -> NDArray[np.float16]:
        return part.astype(np.float16)

    def __call__(self, step: Step, memory: Floats) -> Floats:
        places = step.sees.shape[1]
        given: dict[str, NDArray[np.generic]] = {
            "tokens": self._embeddings[step.tokens].astype(np.float32)[None],
            "positions": np.array([step.positions], np.int64),
            "bias": np.where(step.sees, np.float32(0), _UNSEEN)[None, None],
            "last_place": np.array([places - 1], np.int32),
            "places": np.array(places, np.int32),
            "wanted": np.array(step.wanted, np.int64),
        }
        binding = self._session.io_binding()
        for name, array in given.items():
            binding.bind_cpu_input(name, array)
        binding.bind_output("logits")
        # With one buffer as both its input and its output, attention adds to it in place.
        for number, part in enumerate(memory.reshape(-1, 1, *memory.shape[2:])):
            buffer = "cpu", 0, np.float32, part.shape, part.ctypes.data
            binding.bind_input(f"memory{number}", *buffer)
            binding.bind_output(f"next_memory{number}", *buffer)
        self._session.run_with_iobinding(binding)
        return np.array(binding.get_outputs()[0].numpy()[0])
