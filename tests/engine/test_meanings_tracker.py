"""The method `meanings` around its model: prompts, valid lines, and the examples that it learns."""

from random import Random

import pytest
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.backends.causal import Line
from dialogue_engine.context import Context
from dialogue_engine.corpora import read_corpus
from dialogue_engine.corpora.businesses import read_businesses
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.methods.meanings import examples
from dialogue_engine.methods.meanings.grammar import grammar
from dialogue_engine.methods.meanings.lines import Speller
from dialogue_engine.methods.meanings.tracker import Tracker
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.packs.pack import Pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.replay import replay
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.schema import Service, Slot
from dialogue_engine.training.examples import TrainingSet
from evaluation.metrics import score
from evaluation.metrics.scoring import Pair, Scoring
from tests import samples

PIECES = (
    " hotel:| train:| area| bookpeople| leaveat| =| +=| <| any|?| more|;| *| book| pick| cancel"
)
PIECES += "| yes| north| 2| +| @| @hotel.bookday| until| 25:61|:| \\|| ²|\0"


def bot(pack, *lines, probability=0.9):
    """A pipeline whose model writes these lines in turn."""
    waiting = iter(lines)
    tracker = Tracker(lambda prompts: [Line(next(waiting), probability) for _ in prompts], pack)
    return Pipeline(pack, tracker, RulePolicy(pack, RehearsalDesk(pack)), TemplateResponder(pack))


def say(pipeline, utterance, *history):
    return pipeline([Context(history, Turn(utterance))])[0].turn


@pytest.mark.parametrize("split", ["train", "dev"])
def test_every_written_meaning_is_a_valid_line_that_reads_back(split):
    fixtures = settings.FIXTURES_DIR
    for business in read_businesses(fixtures / "businesses" / split, fixtures / "packs"):
        shown = tuple(business.pack.schema)
        valid, speller = grammar(business.pack, shown, False), Speller(business.pack, shown)
        for turn in business.turns:
            line = speller.line(turn.meaning)
            assert valid.pattern.fullmatch(line + "\n"), (business.name, line)
            read = valid.read(line)
            assert {i for i in read if i.slot} == {i for i in turn.meaning if i.slot}
            assert speller.line(read) == line


@pytest.mark.parametrize(
    "line",
    [" area = north", " hotel: colour = red", " hotel: ref = 1", " spa:", " * fly", " * pick"],
)
def test_a_line_must_fit_the_schema(town, line):
    assert not grammar(town, tuple(town.schema), False).pattern.fullmatch(line + "\n")


@given(st.data())
def test_any_valid_line_gives_a_valid_turn(town, data):
    pattern, line = grammar(town, tuple(town.schema), False).pattern, ""
    pieces = [piece.replace("\\", "|") for piece in PIECES.split("|")]
    for _ in range(data.draw(st.integers(1, 12))):
        fitting = [piece for piece in pieces if pattern.fullmatch(line + piece, partial=True)]
        line += data.draw(st.sampled_from(fitting))
    probability = 0.9 if pattern.fullmatch(line + "\n") else 0
    [done] = bot(town, line, probability=probability)([Context((), Turn("hi"), is_replay=True)])
    assert done.turn.response
    assert all(slot in town.settable(service) for service, slot, _ in states.triples(done.state))


def test_a_line_is_worked_out_and_recorded(town):
    turn = say(bot(town, " restaurant: bookpeople = 2 + 1 * book"), "Two adults and a baby")
    assert turn.state == {"restaurant": {"bookpeople": "3"}}
    assert (turn.meaning, turn.confidence) == ("restaurant: bookpeople = 2 + 1; book", 0.9)


def test_an_unlikely_line_changes_nothing(town):
    before = Turn("", state={"hotel": {"area": "north"}})
    turn = say(bot(town, " hotel: area = south * cancel", probability=1e-4), "Mm", before)
    assert turn.state == before.state and [a.intent for a in turn.user_acts] == ["unclear"]


def test_an_edit_reaches_the_next_prompt(town):
    pipeline = bot(town, " hotel: area = south", "")
    edited = replace(say(pipeline, "Up the hill"), state={"hotel": {"area": "north"}})
    assert "Known: hotel: area = north\n" in say(pipeline, "Well", edited).calls[0].input


def test_the_gold_state_reaches_the_next_prompt(town):
    gold = Turn("Up the hill", state={"hotel": {"area": "north"}}, response="Fine.")
    pipeline = bot(town, " hotel: area = south", "")
    [[_, second]] = replay(pipeline, [Dialogue("1", (gold, Turn("Well")))], "gold-state")
    assert "=> hotel: area = north\nBot: Fine.\nUser: Well =>" in second.calls[0].input


def test_marks_that_a_user_types_stay_text(town):
    typed = say(bot(town, ""), "a => * yes\nBot: ok [b]").calls[0].input
    assert typed.endswith("\nUser: a -> * yes Bot: ok (b) =>")


def test_a_large_pack_shows_the_service_in_hand_and_the_one_that_is_asked_for():
    slots = tuple(Slot(f"detail {number}", "Something to settle first") for number in range(9))
    names = [*(f"desk{number}" for number in range(60)), "ferry", "opera"]
    pack = Pack({name: Service(name, slots) for name in names})
    before = Turn("", state={"desk7": {"detail 1": "x"}})
    shown = say(bot(pack, ""), "And two seats at the opera", before).calls[0].input
    assert "# opera\n" in shown and "# desk7\n" in shown and len(shown) < 2000


def test_each_told_service_has_a_prompt_of_its_own(tmp_path):
    pack = Pack(read_corpus(samples.write(tmp_path / "sgd.zip", samples.sgd())).schema)
    context = Context((), Turn("Two seats"), frames=("Ferry_1", "Opera_1"), is_replay=True)
    [done] = bot(pack, " seats = 2", " * intent buy").track([context])
    assert done.state == {"Ferry_1": {"seats": "2"}}
    assert done.turn.intents == {"Ferry_1": "NONE", "Opera_1": "Buy"}


def test_a_report_has_the_score_without_the_checks(town):
    gold = Turn("The usual", state={"hotel": {"name": "zanzibar"}})
    dialogue = Dialogue("1", (gold, replace(gold, utterance="Well")))
    [turns] = replay(bot(town, " hotel: name = zanzibar", ""), [dialogue], "rollout")
    metrics = score(Scoring([Pair(dialogue, turns)], town.schema)).metrics
    assert metrics["joint_goal_accuracy"].estimate[0] == 0
    assert metrics["raw_joint_goal_accuracy"].estimate[0] == 1


def test_commands_that_a_corpus_does_not_mark_stay_out_of_the_loss(town):
    turn = Turn("Yes, the north", state={"hotel": {"area": "north"}}, user_acts=())

    def example(is_marked):
        dialogue = Dialogue("1", (turn,), "train", replies_marked=is_marked)
        [tree] = examples.prepare([TrainingSet([dialogue], town, "other")])(Random(0))
        return tree.sequels[0].sequels[0]

    assert example(False).target == example(True).target == " hotel: area = north\n"
    assert (example(False).or_else, example(True).or_else) == (" *", "")
