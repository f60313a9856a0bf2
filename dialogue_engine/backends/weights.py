"""Loading weights into transformers, for training, conversion and the reference runtime."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from huggingface_hub.utils.tqdm import enable_progress_bars
from peft import PeftModel
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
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
# That also hid the size and progress of a download.
enable_progress_bars()

# An adapter fits only the weights that it was trained on.
_REVISIONS = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
}
_DROPOUTS = ("dropout_rate", "hidden_dropout_prob", "attention_probs_dropout_prob")


def load_backbone(
    name: str,
    dtype: torch.dtype = torch.float32,
    training: bool = False,
    labels: Sequence[str] = (),
) -> Any:
    """Load a model from a folder or from Hugging Face. With labels, it is a classifier."""
    with _loading(name) as source:
        config = AutoConfig.from_pretrained(**source)
        if training:
            # Dropout takes a third of a processor's time, and short runs do not overfit.
            config.update({field: 0.0 for field in _DROPOUTS if hasattr(config, field)})
            if getattr(config, "dense_act_fn", None) == "gelu_new":
                config.dense_act_fn = "gelu_pytorch_tanh"  # The same function, in one kernel.
        if labels:
            config.id2label = dict(enumerate(labels))
            config.label2id = {label: number for number, label in enumerate(labels)}
            config.problem_type = "multi_label_classification"
        kind: Any = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
        if labels:
            kind = AutoModelForSequenceClassification
        return kind.from_pretrained(
            **source, config=config, dtype=dtype, use_safetensors=True, attn_implementation="eager"
        )


def is_causal(name: str) -> bool:
    with _loading(name) as source:
        return not AutoConfig.from_pretrained(**source).is_encoder_decoder


@contextmanager
def _loading(name: str) -> Iterator[dict[str, Any]]:
    """Give the arguments that find a model, and explain a failure to load it."""
    try:
        yield {"pretrained_model_name_or_path": name, "revision": _REVISIONS.get(name, "main")}
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"cannot load the model {name}: {reason} "
            "Its first use needs huggingface.co, or a folder that holds it."
        ) from error


def load_tokenizer(name: str) -> Any:
    with _loading(name) as source:
        return AutoTokenizer.from_pretrained(**source, truncation_side="left")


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
