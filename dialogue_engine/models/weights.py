"""Loading weights into transformers, for training, conversion and the reference runtime."""

import warnings
from typing import Any

import torch
import transformers
from peft import PeftModel
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from dialogue_engine.errors import InputError
from dialogue_engine.models.checkpoint import Checkpoint

# transformers warns at every load of flan-t5 that its output layer is its own, as it should be.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_backbone(name: str, dtype: torch.dtype = torch.float32, training: bool = False) -> Any:
    """Load a model from a folder or from Hugging Face."""
    try:
        config = AutoConfig.from_pretrained(name)
        if training:
            config.dropout_rate = 0.0
            if getattr(config, "dense_act_fn", None) == "gelu_new":
                config.dense_act_fn = "gelu_pytorch_tanh"  # The same function, in one kernel.
        return AutoModelForSeq2SeqLM.from_pretrained(
            name, config=config, dtype=dtype, use_safetensors=True, attn_implementation="eager"
        )
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"cannot load the model {name}: {reason} "
            "Its first use needs huggingface.co, or a folder that holds it."
        ) from error


def load_tokenizer(name: str) -> Any:
    return AutoTokenizer.from_pretrained(name)


def load_merged(checkpoint: Checkpoint, backbone: str) -> tuple[Any, Any]:
    """Return a checkpoint as one float32 model, and its tokenizer."""
    source = backbone if checkpoint.is_adapter else str(checkpoint.folder)
    model = load_backbone(source)
    if checkpoint.is_adapter:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Input and output embeddings are no longer tied")
            model = PeftModel.from_pretrained(model, str(checkpoint.folder)).merge_and_unload()
    return model.eval(), load_tokenizer(source)
