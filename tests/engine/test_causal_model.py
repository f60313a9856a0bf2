"""Training and running a tiny causal model with random weights, on a GPU if there is one."""

import math
from io import StringIO

import pytest
import regex
import torch
from django.core.management import call_command
from peft import LoraConfig, get_peft_model
from tokenizers import ByteLevelBPETokenizer
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed

from dialogue_engine.backends import checkpoint
from dialogue_engine.backends.causal import Prompt, literal
from dialogue_engine.backends.runtime import ModelStore
from dialogue_engine.backends.weights import load_backbone, load_tokenizer
from dialogue_engine.context import Context
from dialogue_engine.corpora import businesses
from dialogue_engine.dialogue import Turn
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.systems import assemble
from dialogue_engine.training import integers, trees
from dialogue_engine.training.examples import Example
from evaluation.catalog.models import System
from evaluation.training.models import Training

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
SIDES = regex.compile(" (?:north|south) side\n")


@pytest.fixture(scope="module")
def backbone(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("llama")
    tokenizer = ByteLevelBPETokenizer()
    text = (request.config.rootpath / "docs/meanings.md").read_text()
    tokenizer.train_from_iterator([text], 1000, 1, False, ["<end>"])
    PreTrainedTokenizerFast(tokenizer_object=tokenizer._tokenizer).save_pretrained(folder)
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 3}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    set_seed(0)
    config = LlamaConfig(
        vocab_size=tokenizer.get_vocab_size(), initializer_range=0.1, **sizes, **heads
    )
    LlamaForCausalLM(config).save_pretrained(folder)
    checkpoint.write_card(folder, checkpoint.Card("meanings", "tiny"))
    return folder


@pytest.fixture(scope="module", params=["transformers", "onnxruntime"])
def write(backbone, request, tmp_path_factory):
    return ModelStore(tmp_path_factory.mktemp("models"), runtime=request.param).load(backbone)


def plain_loss(model, tokenizer, before, line):
    """What transformers gives for one text, with no tree and no memory."""
    given = [token for text in before for token in tokenizer(text).input_ids]
    wanted = tokenizer(line).input_ids
    tokens = torch.tensor([given + wanted], device=model.device)
    labels = torch.tensor([[-100] * len(given) + wanted], device=model.device)
    return model(tokens, labels=labels).loss.item() * len(wanted)


@pytest.mark.django_db
@pytest.mark.filterwarnings("error:.*missing adapter keys")
def test_train_makes_a_tracker_that_chats(backbone, town, tmp_path, monkeypatch):
    read = businesses.read_businesses
    monkeypatch.setattr(businesses, "read_businesses", lambda *folders: read(*folders)[:2])
    flags = "--steps 12 --batch-size 4 --rank 8 --learning-rate 0.04 --corpus town --name tiny"
    flags += " --decay 0 --focus town"  # As in fine-tuning on corrections.
    call_command("train", "meanings", *flags.split(), backbone=str(backbone), stdout=StringIO())
    losses = [loss for _, loss in Training.objects.get().losses]
    assert max(losses[-3:]) < 0.95 * losses[0]
    models = ModelStore(tmp_path, runtime="transformers")
    pipeline = assemble(System.named("tiny").pin().resolve(), town, RehearsalDesk(town), models)
    for context in pipeline([Context((), Turn(said)) for said in ("A cheap hotel", "<end> hi")]):
        assert context.turn.response and 0 <= context.turn.confidence < 1
        assert context.turn.calls[0].input.endswith(f"User: {context.turn.utterance} =>")
    assert DEVICE.type == "cpu" or torch.cuda.memory_allocated()


def test_a_tree_has_the_loss_of_its_branches(backbone):
    model, tokenizer = load_backbone(str(backbone)).to(DEVICE), load_tokenizer(str(backbone))
    root, long = "# hotel\n", "User: " + "very " * 70 + "cheap =>"
    later = Example("User: no =>", " * no\n")
    branches = Example(long, " price\n", sequels=(later,)), Example("User: hi =>", " * hello\n")
    expected = sum(
        plain_loss(model, tokenizer, *each)
        for each in (
            ([root, long], " price\n"),
            ([root, long, " price\n", later.source], later.target),
            ([root, "User: hi =>"], " * hello\n"),
        )
    )
    model.set_attn_implementation(trees.ATTENTION)
    batcher = trees.TreeBatcher(tokenizer, 6)
    [forest] = batcher.batches([Example(root, "", sequels=branches)] * 2)
    assert batcher.loss(model, forest, DEVICE).item() == pytest.approx(2 * expected, rel=1e-3)


@pytest.mark.skipif(not integers.is_supported(), reason="this processor has no AVX2")
def test_integers_give_nearly_the_gradients_of_floats(backbone):
    lora = LoraConfig(r=4, lora_alpha=8, target_modules="all-linear", init_lora_weights=False)
    model, tokens = get_peft_model(load_backbone(str(backbone)), lora), torch.arange(40)[None]

    def gradients():
        model.zero_grad()
        model(tokens, labels=tokens).loss.backward()
        return {n: w.grad.flatten() for n, w in model.named_parameters() if w.requires_grad}

    exact = gradients()
    integers.use_integers(model.get_decoder())
    rounded = gradients()
    assert rounded.keys() == exact.keys()
    assert all(0 < (rounded[name] - g).norm() / g.norm() < 0.2 for name, g in exact.items())


def test_a_batch_has_the_probabilities_of_plain_transformers(backbone, write):
    model, tokenizer = load_backbone(str(backbone)), load_tokenizer(str(backbone))
    rests = [f"User: {'the same day ' * count}=>" for count in (1, 90, 7, 0, 3, 2, 4, 5, 6, 8)]
    valid = regex.compile("[a-z]\n")
    prompts = [Prompt(start, rest, valid) for rest in rests for start in ("# a\n", "# taxi\n" * 80)]
    lines = write(prompts)
    for (start, rest, *_), line in zip(prompts, lines, strict=True):
        loss = plain_loss(model, tokenizer, [start, rest], line.text + "\n")
        assert -math.log(line.probability) == pytest.approx(loss, abs=0.2)
    # The first start is now taken from the cache.
    assert write(prompts[:1])[0].probability == pytest.approx(lines[0].probability, rel=0.1)


def test_a_prompt_that_goes_on_is_read_only_once(backbone, write, monkeypatch):
    valid, first = regex.compile("[a-z]\n"), "User: the same day as the table =>"
    second = Prompt("# train\n", f"{first} day\nUser: no =>", valid)
    [whole] = write([second])
    write([Prompt(second.start, first, valid, goes_on=True)])
    network, read = type(write._network), []
    call = network.__call__
    monkeypatch.setattr(network, "__call__", lambda *a: read.append(a[1].tokens) or call(*a))
    [cached] = write([second])
    assert load_tokenizer(str(backbone)).decode(read[0]) == " day\nUser: no =>"
    assert cached == (whole.text, pytest.approx(whole.probability, rel=0.1))


def test_only_valid_lines_are_written(write):
    prompts = [Prompt("# hotel\n", f"User: {number} =>", SIDES) for number in range(4)]
    assert all(SIDES.fullmatch(line.text + "\n") for line in write(prompts))
    assert write([]) == []


def test_a_character_may_take_several_tokens(backbone):
    tokenizer, valid = load_tokenizer(str(backbone)), regex.compile(literal(" 北 sør?"))
    tokens = tokenizer(" 北 sør?").input_ids
    starts = [tokenizer.decode(tokens[:count]) for count in range(len(tokens) + 1)]
    assert " \ufffd" in starts and all(valid.fullmatch(each, partial=True) for each in starts)
    assert not valid.fullmatch(" 北 \ufffd", partial=True)


def test_nothing_overflows(write):
    endless = Prompt("a b " * 3000, "c d " * 3000, regex.compile("x+y{500}\n"))
    [line] = write([endless])
    assert line.text.startswith("x") and line.probability == 0
