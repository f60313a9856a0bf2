"""Merges a checkpoint with its backbone and converts it for CTranslate2. Run as a process."""

import sys
import tempfile
from pathlib import Path

from tqdm import tqdm

from dialogue_engine.errors import InputError
from dialogue_engine.models.checkpoint import Checkpoint


def convert(checkpoint: Checkpoint, backbone: str, target: Path) -> None:
    steps = tqdm(total=3, desc="Preparing the model (first use only)", unit="step")
    from ctranslate2.converters import TransformersConverter

    from dialogue_engine.models.weights import load_merged

    steps.update()
    model, tokenizer = load_merged(checkpoint, backbone)
    steps.update()

    class LoadedConverter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, *args: object, **kwargs: object) -> object:
            return model

    # The finished folder appears at once or not at all.
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch) / "model"
        LoadedConverter(checkpoint.source(backbone)).convert(str(draft))
        tokenizer.backend_tokenizer.save(str(draft / "tokenizer.json"))
        draft.rename(target)
    steps.update()
    steps.close()


if __name__ == "__main__":
    try:
        convert(Checkpoint(Path(sys.argv[1])), sys.argv[2], Path(sys.argv[3]))
    except InputError as error:
        print(error)
        sys.exit(1)
