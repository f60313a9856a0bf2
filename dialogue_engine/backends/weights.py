"""Loading weights into transformers, for training, conversion and the reference runtime."""

import warnings
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from peft import PeftModel
from transformers import (
    AutoConfig,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from dialogue_engine.backends.checkpoint import Checkpoint
from dialogue_engine.backends.limits import MAX_INPUT_TOKENS
from dialogue_engine.errors import InputError

# transformers warns at every load of flan-t5 that its output layer is its own, as it should be.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_DROPOUTS = ("dropout_rate", "hidden_dropout_prob", "attention_probs_dropout_prob")


def load_backbone(
    name: str,
    dtype: torch.dtype = torch.float32,
    training: bool = False,
    labels: Sequence[str] = (),
) -> Any:
    """Load a model from a folder or from Hugging Face. With labels, it is a classifier."""
    try:
        config = AutoConfig.from_pretrained(name)
        if training:
            # Dropout takes a third of a processor's time, and short runs do not overfit.
            config.update({field: 0.0 for field in _DROPOUTS if hasattr(config, field)})
            if getattr(config, "dense_act_fn", None) == "gelu_new":
                config.dense_act_fn = "gelu_pytorch_tanh"  # The same function, in one kernel.
        if labels:
            config.id2label = dict(enumerate(labels))
            config.label2id = {label: number for number, label in enumerate(labels)}
            config.problem_type = "multi_label_classification"
        kind = AutoModelForSequenceClassification if labels else AutoModelForSeq2SeqLM
        return kind.from_pretrained(
            name, config=config, dtype=dtype, use_safetensors=True, attn_implementation="eager"
        )
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"cannot load the model {name}: {reason} "
            "Its first use needs huggingface.co, or a folder that holds it."
        ) from error


def load_tokenizer(name: str) -> Any:
    return AutoTokenizer.from_pretrained(name, truncation_side="left")


def encode(tokenizer: Any, texts: Sequence[str], **options: object) -> Any:
    """Tokenise inputs. A special token that a user types, such as "</s>", is text."""
    return tokenizer(
        list(texts),
        truncation=True,
        max_length=MAX_INPUT_TOKENS,
        split_special_tokens=True,
        **options,
    )


def load_merged(checkpoint: Checkpoint, backbone: str) -> tuple[Any, Any]:
    """Return a checkpoint as one float32 model, and its tokenizer."""
    source = checkpoint.source(backbone)
    model = load_backbone(source, labels=checkpoint.card.labels)
    if checkpoint.is_adapter:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Input and output embeddings are no longer tied")
            model = PeftModel.from_pretrained(model, str(checkpoint.folder)).merge_and_unload()
    return model.eval(), load_tokenizer(source)
