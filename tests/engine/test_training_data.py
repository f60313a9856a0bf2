from collections import Counter
from random import Random

import pytest

from dialogue_engine.backends.weights import load_tokenizer
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.language.cues import label_replies
from dialogue_engine.methods.changes.examples import prepare
from dialogue_engine.training.batches import Batcher
from dialogue_engine.training.examples import Example, TrainingSet
from dialogue_engine.training.repair import repair
from dialogue_engine.training.sources import subset


def repaired(town, *turns):
    dialogue = Dialogue("d", tuple(Turn(u, state={"hotel": s}, response=r) for u, s, r in turns))
    return [turn.state.get("hotel") for turn in repair(dialogue, town).turns]


def test_a_value_set_late_moves_to_where_it_was_said(town):
    both = {"area": "north", "pricerange": "cheap"}
    turns = ("A cheap one in the north.", {"area": "north"}, "Stars?"), ("Hm.", both, "")
    assert repaired(town, *turns) == [both, both]


@pytest.mark.parametrize(
    ("reply", "name"), [("What is their address?", "drovers inn"), ("Is there another?", None)]
)
def test_an_offered_name_is_added_only_if_the_user_takes_it_up(town, reply, name):
    state = {"area": "north"}
    assert (
        repaired(town, ("North.", state, "Try Drovers Inn."), (reply, state, ""))[1].get("name")
        == name
    )


def test_a_slot_that_is_waved_off_becomes_dontcare(town):
    state = {"stars": "4"}
    turns = ("4 stars.", state, "Which area?"), ("It doesn't matter.", state, "")
    assert repaired(town, *turns)[1] == {"stars": "4", "area": "dontcare"}


@pytest.mark.parametrize(
    ("utterance", "replies"),
    [
        ("Yes, please book it.", ["affirm", "book"]),
        ("I need a museum.", []),
        ("No need to book it.", None),
        ("Is there anything else?", None),
    ],
)
def test_rules_label_plain_replies_and_abstain_on_the_rest(utterance, replies):
    acts = label_replies(utterance)
    assert replies == (None if acts is None else [act.intent for act in acts])


def test_a_dialogue_in_two_corpora_is_learnt_once(town):
    dialogue = Dialogue("MUL1", (Turn("north", state={"hotel": {"area": "north"}}),))
    source = TrainingSet([dialogue], town, "multiwoz")
    copy = TrainingSet([Dialogue("MUL1", dialogue.turns)], town, "multiwoz")
    assert len(prepare([source, copy])(Random(0))) == 1


def test_what_follows_an_unfinished_target_is_not_in_the_loss():
    tokenizer = load_tokenizer("google/flan-t5-small")
    examples = [Example("a", "hotel |", False), Example("a b", "hotel |", True)]
    batcher = Batcher(tokenizer, 2)
    unfinished, finished = batcher.tensors(batcher.batches(examples)[0], "cpu")["labels"].tolist()
    assert unfinished == [*finished[:-1], -100]
    assert finished[-1] == tokenizer.eos_token_id


def test_a_subset_keeps_each_domains_share_and_follows_its_seed():
    domains = ["hotel"] * 30 + ["taxi"] * 10
    dialogues = [
        Dialogue(str(n), (Turn("", state={d: {"a": "b"}}),)) for n, d in enumerate(domains)
    ]
    third = subset(dialogues, 0.3, seed=1)
    assert Counter(next(iter(d.turns[0].state)) for d in third) == {"hotel": 9, "taxi": 3}
    assert third == subset(dialogues, 0.3, seed=1) != subset(dialogues, 0.3, seed=2)
