"""The CPU's runtime: a T5 in ONNX Runtime with 8-bit weights, decoded greedily."""

import json
import math
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import Tokenizer

from dialogue_engine.backends.checkpoint import Checkpoint
from dialogue_engine.backends.limits import MAX_INPUT_TOKENS, MAX_OUTPUT_TOKENS
from dialogue_engine.errors import InputError

Floats = NDArray[np.float32]

# Raised whenever `convert` writes something new, so that models are compiled again.
_FORMAT = 1
_BATCH = 16
_MOST_THREADS = 8
# Taking finished texts out of a batch copies the rest, so it waits until few enough are left.
_SHRINK_AT = 0.7


def lanes_and_threads(for_batches: bool) -> tuple[int, int]:
    """One turn is soonest done by all threads together, and many by a thread for each batch."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    threads = int(os.environ.get("OMP_NUM_THREADS") or min(cores, _MOST_THREADS))
    return (threads, 1) if for_batches else (1, threads)


def session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


class CompiledModel:
    def __init__(self, folder: Path, for_batches: bool = False) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_INPUT_TOKENS, direction="left")
        self._tokenizer.encode_special_tokens = True  # A typed "</s>" is text.
        self._config = json.loads((folder / "config.json").read_bytes())
        self._embeddings, self._outputs, self._encoder_positions, self._decoder_positions = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
            for name in ("embeddings", "outputs", "encoder_positions", "decoder_positions")
        )
        self._lanes, threads = lanes_and_threads(for_batches)
        self._pool = ThreadPoolExecutor(self._lanes, "model")
        self._encoder, self._decoder = (
            session(folder / f"{name}.onnx", threads) for name in ("encoder", "decoder")
        )
        self._inputs = [each.name for each in self._decoder.get_inputs()]

    def __call__(self, texts: Sequence[str]) -> list[str]:
        # Like lengths share a batch, and the longest go first, so that the lanes end together.
        ids = {text: self._tokenizer.encode(text).ids for text in texts}
        ordered = sorted(ids, key=lambda text: -len(ids[text]))
        size = max(1, min(_BATCH, math.ceil(len(ordered) / self._lanes)))
        batches = [[ids[t] for t in ordered[at : at + size]] for at in range(0, len(ordered), size)]
        each = map if self._lanes == 1 else self._pool.map
        written = (tokens for batch in each(self._generate, batches) for tokens in batch)
        outputs = dict(zip(ordered, map(self._tokenizer.decode, written), strict=True))
        return [outputs[text] for text in texts]

    def _encode(self, batch: list[list[int]]) -> list[Floats]:
        """Return the padding's bias, then each layer's keys and values. No padding is computed."""
        heads, width, longest = self._config["num_heads"], self._config["d_kv"], len(batch[0])
        shape = 2 * self._config["num_decoder_layers"], len(batch), heads, longest, width
        sources = np.zeros(shape, np.float32)
        padding = np.zeros((len(batch), 1, 1, longest), np.float32)
        for row, ids in enumerate(batch):
            length = len(ids)
            positions = np.ascontiguousarray(self._encoder_positions[..., :length, :length])
            given = {"tokens": self._embeddings[ids][None], "positions": positions}
            for source, own in zip(sources, self._encoder.run(None, given), strict=True):
                source[row, :, :length] = own.reshape(length, heads, width).swapaxes(0, 1)
            padding[row, ..., length:] = -1e9
        return [padding, *sources]

    def _generate(self, batch: list[list[int]]) -> list[list[int]]:
        sources = self._encode(batch)
        past = [np.ascontiguousarray(source[:, :, :0]) for source in sources[1:]]
        written: list[list[int]] = [[] for _ in batch]
        rows, is_open = np.arange(len(batch)), np.ones(len(batch), bool)
        tokens = np.full(len(batch), self._config["decoder_start_token_id"])
        for step in range(MAX_OUTPUT_TOKENS):
            positions = np.ascontiguousarray(self._decoder_positions[:, :, step, None, : step + 1])
            given = self._embeddings[tokens][:, None], positions, *sources, *past
            named = dict(zip(self._inputs, given, strict=True))
            states, likeliest, *past = self._decoder.run(None, named)
            # The output layer suffers most from 8 bits, so its best few are scored again exactly.
            scores = (self._outputs[likeliest[:, 0]] * states).sum(-1)
            tokens = likeliest[np.arange(len(rows)), 0, scores.argmax(-1)]
            is_open &= tokens != self._config["eos_token_id"]
            for row, token in zip(rows[is_open].tolist(), tokens[is_open].tolist(), strict=True):
                written[row].append(token)
            if not is_open.any():
                break
            if is_open.mean() < _SHRINK_AT:
                sources, past = ([each[is_open] for each in arrays] for arrays in (sources, past))
                rows, tokens, is_open = rows[is_open], tokens[is_open], is_open[is_open]
        return written


def compiled(checkpoint: Checkpoint, backbone: str, cache: Path) -> Path | None:
    """Return the folder of a checkpoint's compiled model, or None if it is no T5 or Llama."""
    folder = cache / f"{checkpoint.digest}-{_FORMAT}"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            # In a process of its own, so that PyTorch's memory goes when the conversion ends.
            script = "dialogue_engine.backends.convert"
            done = subprocess.run(
                [sys.executable, "-m", script, checkpoint.folder, backbone, folder],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdout=subprocess.PIPE,
                text=True,
            )
            if done.returncode:
                raise InputError(done.stdout.strip() or f"cannot convert {checkpoint.folder}")
    return folder if any(folder.iterdir()) else None
