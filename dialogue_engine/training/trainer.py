"""The one sequence-to-sequence trainer. A run that is stopped resumes from its last save."""

import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import torch
from accelerate import Accelerator
from peft import LoraConfig, PeftModel, get_peft_model

from dialogue_engine.errors import InputError
from dialogue_engine.models.checkpoint import Checkpoint
from dialogue_engine.models.weights import load_backbone, load_merged, load_tokenizer
from dialogue_engine.training.batches import batches, padded
from dialogue_engine.training.examples import Epochs
from dialogue_engine.training.recipe import Recipe

PROGRESS = "progress.pt"

_SAVE_EVERY_SECONDS = 60
_TYPICAL_TARGET = 12
_WARM_UP = 0.02
# The rate holds until this share of the steps is left, then falls to zero.
_DECAY = 0.6


class Step(NamedTuple):
    number: int
    loss: float
    seconds: float


def train(recipe: Recipe, epochs: Epochs, folder: Path, report: Callable[[Step], None]) -> float:
    """Train into `folder`, and return the seconds that all its sittings took."""
    # bfloat16 is twice as fast where the processor has it, and far slower elsewhere.
    on_gpu = torch.cuda.is_available()
    bf16 = torch.cuda.is_bf16_supported() if on_gpu else torch.cpu._is_avx512_bf16_supported()
    accelerator = Accelerator(cpu=not on_gpu)
    torch.manual_seed(recipe.seed)
    model, tokenizer = _model(recipe, bf16), load_tokenizer(recipe.backbone)
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    model.to(accelerator.device).train()
    optimizer = torch.optim.AdamW(
        weights.values(), betas=(0.9, 0.98), weight_decay=0.01, fused=True
    )
    folder.mkdir(parents=True, exist_ok=True)
    done, seconds = _resume(folder, recipe, model, optimizer)
    parallel = accelerator.prepare_model(model)

    # Each process takes its own share of the one seeded stream.
    share, processes = accelerator.process_index, accelerator.num_processes
    stream = batches(epochs, tokenizer, recipe.batch_size, recipe.seed)
    mine = islice(stream, done * processes + share, recipe.steps * processes, processes)
    saved = time.monotonic()
    for number, batch in enumerate(mine, done + 1):
        started = time.monotonic()
        optimizer.param_groups[0]["lr"] = _rate(recipe, number)
        with torch.autocast(accelerator.device.type, torch.bfloat16, enabled=bf16):
            inputs = padded(batch, tokenizer.pad_token_id, accelerator.device)
            loss = parallel(**inputs, use_cache=False).loss
        # The loss is a mean over tokens. Without this, a token in a short target would count more.
        tokens = sum(len(target) for _, target in batch)
        accelerator.backward(loss * tokens / (recipe.batch_size * _TYPICAL_TARGET))
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        seconds += time.monotonic() - started
        if accelerator.is_main_process:
            if time.monotonic() - saved > _SAVE_EVERY_SECONDS or number == recipe.steps:
                _save_progress(folder, recipe, number, seconds, weights, optimizer)
                saved = time.monotonic()
            report(Step(number, loss.item(), seconds))
    if accelerator.is_main_process:
        _save_weights(model, tokenizer, folder)
    return seconds


def _rate(recipe: Recipe, step: int) -> float:
    rising = step / (_WARM_UP * recipe.steps + 1)
    falling = (recipe.steps + 1 - step) / (_DECAY * recipe.steps)
    return recipe.learning_rate * min(rising, 1, falling)


def _model(recipe: Recipe, bf16: bool) -> Any:
    parent = Checkpoint(Path(recipe.parent)) if recipe.parent else None
    if not recipe.rank:
        if parent:
            return load_merged(parent, recipe.backbone)[0].requires_grad_()
        return load_backbone(recipe.backbone, training=True)
    if parent and not parent.is_adapter:
        raise InputError("a checkpoint of whole weights can only be continued with --rank 0")
    # Frozen weights are stored in the type that they are multiplied in, which saves a cast a step.
    base = load_backbone(recipe.backbone, torch.bfloat16 if bf16 else torch.float32, training=True)
    if parent:
        model = PeftModel.from_pretrained(base, str(parent.folder), is_trainable=True)
    else:
        lora = LoraConfig(
            r=recipe.rank,
            lora_alpha=recipe.rank,
            target_modules="all-linear",
            task_type="SEQ_2_SEQ_LM",
        )
        model = get_peft_model(base, lora)
    for module in model.modules():
        module.cast_input_dtype_enabled = False  # Autocast does that already.
    return model


def _resume(folder: Path, recipe: Recipe, model: Any, optimizer: Any) -> tuple[int, float]:
    if not (folder / PROGRESS).exists():
        return 0, 0.0
    saved = torch.load(folder / PROGRESS, map_location="cpu", weights_only=True)
    if saved["recipe"] != msgspec.to_builtins(recipe):
        raise InputError(
            f"{folder} holds a run with other settings ({saved['recipe']}); "
            "repeat those to resume it, or choose another name"
        )
    model.load_state_dict(saved["weights"], strict=False)
    optimizer.load_state_dict(saved["optimizer"])
    return saved["step"], saved["seconds"]


def _save_progress(
    folder: Path, recipe: Recipe, step: int, seconds: float, weights: Any, optimizer: Any
) -> None:
    progress = {
        "recipe": msgspec.to_builtins(recipe),
        "step": step,
        "seconds": seconds,
        "weights": weights,
        "optimizer": optimizer.state_dict(),
    }
    # A run that is killed while saving keeps its previous save.
    draft = folder / f"{PROGRESS}.part"
    torch.save(progress, draft)
    draft.replace(folder / PROGRESS)


def _save_weights(model: Any, tokenizer: Any, folder: Path) -> None:
    if isinstance(model, PeftModel):
        model.half().save_pretrained(str(folder), save_embedding_layers=False)
        (folder / "README.md").unlink(missing_ok=True)  # PEFT's blank template
    else:
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
