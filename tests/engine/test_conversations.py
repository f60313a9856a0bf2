"""Whole conversations with the default system, on the town and on MultiWOZ's tables."""

import re
from collections import Counter
from pathlib import Path

import pytest

from dialogue_engine import state as states
from dialogue_engine.context import Context
from dialogue_engine.corpora import read_corpus
from dialogue_engine.dialogue import Turn
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.packs.loading import with_tables
from dialogue_engine.systems import Part, System, assemble
from dialogue_engine.values import normalise
from evaluation.catalog.services import model_store
from evaluation.metrics.facts import false_responses

_, *_BLOCKS = Path(__file__).with_name("conversations.txt").read_text().strip().split("\n\n")
SCRIPTS = {
    title: [line.split(" => ") for line in lines] for title, *lines in map(str.splitlines, _BLOCKS)
}


def names_in(pack):
    names = {s: pack.tables[s][4]["name"] for s in ("hotel", "restaurant", "attraction")}
    routes = Counter((row["departure"], row["destination"]) for row in pack.tables["train"])
    [((home, away), _)] = routes.most_common(1)
    slip = names["restaurant"][:-3] + names["restaurant"][-2:]
    return names | {"home": home, "away": away, "misspelt_restaurant": slip}


@pytest.fixture(scope="module", params=["town", "multiwoz"])
def held(request, town, shipped):
    """Hold all the conversations in step, as one batch a turn."""
    pack = town
    if request.param == "multiwoz":
        corpus = request.getfixturevalue("public_data") / "corpora/multiwoz24.zip"
        pack = with_tables(town, read_corpus(corpus).tables)
    names = names_in(pack)
    pipeline = assemble(System(Part("tracker", shipped)), pack, RehearsalDesk(pack), model_store())
    turns = dict.fromkeys(SCRIPTS, ())
    for step in range(max(map(len, SCRIPTS.values()))):
        going = [title for title in SCRIPTS if step < len(SCRIPTS[title])]
        said = [Context(turns[t], Turn(SCRIPTS[t][step][0].format(**names)), t) for t in going]
        for title, context in zip(going, pipeline(said), strict=True):
            turns[title] += (context.turn,)
    return pack, names, turns


def holds(claim, turn):
    if claim.startswith("!"):
        return not holds(claim[1:], turn)
    if slot := re.fullmatch(r"(\w+)\.(\w+)=(.*)", claim):
        return normalise(states.get(turn.state, slot[1], slot[2])) == normalise(slot[3])
    return any(str(act) in claim.split("|") for act in turn.acts)


@pytest.mark.parametrize("title", SCRIPTS)
def test_a_conversation(held, title):
    pack, names, turns = held
    for index, (turn, (_, claims)) in enumerate(zip(turns[title], SCRIPTS[title], strict=True)):
        seen = f"{turn.utterance} -> {turn.response} {turn.state} {list(map(str, turn.acts))}"
        assert all(holds(claim.format(**names), turn) for claim in claims.split()), seen
        assert not false_responses(turns[title], pack)[index], seen
        sentences = re.split(r"(?<=[.?!]) ", turn.response)
        assert len(set(sentences)) == len(sentences) and turn.response[0].isupper(), seen
