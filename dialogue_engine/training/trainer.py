"""The one trainer. A run that is stopped resumes from its last save."""

import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import torch
from accelerate import Accelerator
from peft import LoraConfig, PeftModel, get_peft_model

from dialogue_engine.backends import devices
from dialogue_engine.backends.checkpoint import Checkpoint
from dialogue_engine.backends.weights import is_causal, load_backbone, load_merged, load_tokenizer
from dialogue_engine.errors import InputError
from dialogue_engine.training import integers, trees
from dialogue_engine.training.batches import Batch, Batcher
from dialogue_engine.training.examples import Epochs, Example
from dialogue_engine.training.muon import Muon
from dialogue_engine.training.progress import Progress, resume, save
from dialogue_engine.training.recipe import Recipe

_SAVE_EVERY_SECONDS = 60
_TYPICAL_TARGET = 12
_WARM_UP = 0.02
# A causal model's lowest layers get no adapter, so that no gradient has to pass through them.
_UNADAPTED = 1 / 3
# A classifier starts by expecting each label in one turn of a hundred, as most are rare.
_RARE = -4.6


class Step(NamedTuple):
    number: int
    loss: float
    dev_loss: float | None


def train(
    recipe: Recipe,
    epochs: Epochs,
    folder: Path,
    report: Callable[[Step], None],
    dev: Sequence[Example] = (),
) -> Progress | None:
    """Train into `folder`. Of several processes only the main one reports, saves and returns."""
    on_gpu = devices.has_gpu()
    causal = not recipe.labels and is_causal(recipe.backbone)
    # Integers are faster than bfloat16, and a causal model's activations bear them.
    in_integers = causal and recipe.rank and not on_gpu and integers.is_supported()
    bf16 = devices.has_bfloat16() and not in_integers
    accelerator = Accelerator(cpu=not on_gpu)
    torch.manual_seed(recipe.seed)
    model = _model(recipe, bf16, causal).to(accelerator.device).train()
    if in_integers:
        integers.use_integers(model.get_decoder())
    batcher: Any = Batcher(load_tokenizer(recipe.backbone), recipe.batch_size, recipe.labels)
    if causal:
        model.set_attn_implementation(trees.ATTENTION)
        batcher = trees.TreeBatcher(batcher.tokenizer, recipe.batch_size)
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimizer = (
        Muon(weights.values())
        if causal and recipe.rank
        else torch.optim.AdamW(weights.values(), betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    )
    folder.mkdir(parents=True, exist_ok=True)
    progress = resume(folder, recipe, model, optimizer)
    parallel = accelerator.prepare_model(model)
    dev_batches = batcher.batches(list(dev)) if dev else []

    def summed_loss(network: Any, batch: Batch | trees.Forest) -> torch.Tensor:
        with torch.autocast(accelerator.device.type, torch.bfloat16, enabled=bf16):
            loss: torch.Tensor = batcher.loss(network, batch, accelerator.device)
        return loss

    # Each process takes its own share of the one seeded stream.
    share, processes = accelerator.process_index, accelerator.num_processes
    stream = batcher.stream(epochs, recipe.seed)
    mine = islice(stream, progress.step * processes + share, None, processes)
    saved = time.monotonic()
    while not progress.is_over(recipe):
        batch, started = next(mine), time.monotonic()
        progress.step += 1
        optimizer.param_groups[0]["lr"] = _rate(recipe, progress.step)
        loss = summed_loss(parallel, batch)
        # A fixed divisor, so that a token counts the same in a short target as in a long one.
        accelerator.backward(loss / (recipe.batch_size * _TYPICAL_TARGET))
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        dev_loss = None
        if dev_batches and (
            progress.step % recipe.check_every == 0 or progress.step == recipe.steps
        ):
            with torch.no_grad():
                total = sum(summed_loss(model, each).item() for each in dev_batches)
            # Averaged, so that every process stops at the same step.
            dev_loss = accelerator.reduce(
                loss.new_tensor(total, dtype=torch.float32), "mean"
            ).item()
            dev_loss /= sum(map(batcher.decisions, dev_batches))
            progress.note_check(dev_loss, weights if recipe.patience else {})
        progress.seconds += time.monotonic() - started
        if accelerator.is_main_process:
            if time.monotonic() - saved > _SAVE_EVERY_SECONDS or progress.is_over(recipe):
                save(folder, recipe, progress, weights, optimizer)
                saved = time.monotonic()
            report(Step(progress.step, loss.item() / batcher.decisions(batch), dev_loss))
    accelerator.wait_for_everyone()
    if share:
        return None
    model.load_state_dict(progress.best_weights or {}, strict=False)
    _save_weights(model, batcher.tokenizer, folder)
    return progress


def _rate(recipe: Recipe, step: int) -> float:
    rising = step / (_WARM_UP * recipe.steps + 1)
    falling = (recipe.steps + 1 - step) / max(recipe.decay * recipe.steps, 1)
    return recipe.learning_rate * min(rising, 1, falling)


def _model(recipe: Recipe, bf16: bool, causal: bool) -> Any:
    parent = Checkpoint(Path(recipe.parent)) if recipe.parent else None
    if parent and not recipe.rank:
        return load_merged(parent, recipe.backbone)[0].requires_grad_()
    # Frozen weights are stored in the type that they are multiplied in, which saves a cast a step.
    dtype = torch.bfloat16 if bf16 and recipe.rank and not recipe.labels else torch.float32
    model = load_backbone(recipe.backbone, dtype, training=True, labels=recipe.labels)
    if recipe.labels and not parent:
        *_, last = (layer for layer in model.modules() if isinstance(layer, torch.nn.Linear))
        torch.nn.init.constant_(last.bias, _RARE)
    if parent and parent.is_adapter:
        model = PeftModel.from_pretrained(model, str(parent.folder), is_trainable=True)
    elif parent and parent.has_weights:
        raise InputError("a checkpoint of whole weights can only be continued with --rank 0")
    elif recipe.rank:
        task = "SEQ_CLS" if recipe.labels else "SEQ_2_SEQ_LM"
        lora = LoraConfig(
            r=recipe.rank, lora_alpha=recipe.rank, target_modules="all-linear", task_type=task
        )
        if causal:
            depth = model.config.num_hidden_layers
            adapted = "|".join(map(str, range(round(depth * _UNADAPTED), depth)))
            lora.task_type, lora.target_modules = "CAUSAL_LM", rf".*\.({adapted})\..*_proj"
        model = get_peft_model(model, lora)
    for module in model.modules():
        module.cast_input_dtype_enabled = False  # Autocast does that already.
    return model


def _save_weights(model: Any, tokenizer: Any, folder: Path) -> None:
    if isinstance(model, PeftModel):
        model.half().save_pretrained(str(folder), save_embedding_layers=False)
        (folder / "README.md").unlink(missing_ok=True)  # PEFT's blank template
    else:
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
