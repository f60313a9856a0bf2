"""The CTranslate2 runtime, in float32: int8 is known to cost flan-t5-small accuracy."""

import math
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
from filelock import FileLock
from tokenizers import Tokenizer

from dialogue_engine.errors import InputError
from dialogue_engine.models.checkpoint import Checkpoint
from dialogue_engine.models.limits import MAX_INPUT_TOKENS, MAX_OUTPUT_TOKENS

_BATCH = 40
_MOST_THREADS = 8


class CTranslateModel:
    def __init__(
        self, checkpoint: Checkpoint, backbone: str, cache: Path, for_batches: bool = False
    ) -> None:
        folder = _converted(checkpoint, backbone, cache)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_INPUT_TOKENS, direction="left")
        self._tokenizer.encode_special_tokens = True  # A typed "</s>" is text.
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        threads = int(os.environ.get("OMP_NUM_THREADS") or min(cores, _MOST_THREADS))
        # One turn is soonest done by all threads together, and many by a thread for each batch.
        self._replicas = threads if for_batches else 1
        self._translator = ctranslate2.Translator(
            str(folder),
            compute_type="float32",
            inter_threads=self._replicas,
            intra_threads=threads // self._replicas,
        )

    def __call__(self, texts: Sequence[str]) -> list[str]:
        # Equal batches, as many for each replica. CTranslate2 sorts the texts by length.
        batches = self._replicas * max(1, math.ceil(len(texts) / (self._replicas * _BATCH)))
        results = self._translator.translate_batch(
            [self._tokenizer.encode(text).tokens for text in texts],
            max_batch_size=math.ceil(len(texts) / batches),
            beam_size=1,
            max_decoding_length=MAX_OUTPUT_TOKENS,
        )
        ids = (map(self._tokenizer.token_to_id, result.hypotheses[0]) for result in results)
        return [self._tokenizer.decode([i for i in each if i is not None]) for each in ids]


def _converted(checkpoint: Checkpoint, backbone: str, cache: Path) -> Path:
    folder = cache / checkpoint.digest
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / f"{checkpoint.digest}.lock"):
        if not folder.exists():
            # In a process of its own, so that PyTorch's memory goes when the conversion ends.
            script = "dialogue_engine.models.convert"
            done = subprocess.run(
                [sys.executable, "-m", script, checkpoint.folder, backbone, folder],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdout=subprocess.PIPE,
                text=True,
            )
            if done.returncode:
                raise InputError(done.stdout.strip() or f"cannot convert {checkpoint.folder}")
    return folder
