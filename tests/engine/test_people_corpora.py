"""The readers whose labels are derived by rule: STAR, single utterances and SGD-X."""

import pytest
from msgspec import to_builtins
from msgspec.structs import replace

from dialogue_engine.corpora import read_corpus
from dialogue_engine.corpora.rewordings import read_rewordings, reworded
from dialogue_engine.errors import InputError
from tests import samples

API = {
    "input": [
        {"Name": "Price", "Type": "Integer", "ReadableName": "Price"},
        {"Name": "Side", "Type": "Categorical", "Categories": ["East", "West"]},
    ]
}


def read(tmp_path, files):
    return read_corpus(samples.write(tmp_path / "corpus.zip", files))


def star(tmp_path, task, said, query):
    events = [{"Agent": "User", "Action": "utter", "Text": text} for text in said]
    events.append({"Agent": "Wizard", "Action": "query", "Constraints": query})
    dialogue = {"Events": events, "Scenario": {"WizardCapabilities": [{"Task": task}]}}
    [found] = read(
        tmp_path, {f"apis/apis/{task}.json": API, "dialogues/1.json": dialogue}
    ).dialogues
    return found


def test_a_query_is_dated_to_the_turns_that_gave_its_values(tmp_path):
    query = [{"Side": '"East"'}, {"Price": "api.is_at_most(900)"}]
    dialogue = star(tmp_path, "boats", ["Hi", "900 tops", "On the east side"], query)
    assert [turn.state.get("boats") for turn in dialogue.turns] == [
        None,
        {"Price": "<= 900"},
        {"Price": "<= 900", "Side": "East"},
    ]
    assert dialogue.split == "train" and not any(turn.is_context for turn in dialogue.turns)


def test_what_a_query_cannot_vouch_for_is_unknown(tmp_path):
    query = [{"Side": '"East"'}, {"Price": "700"}]
    dialogue = star(tmp_path, "apartment_search", ["West", "No, east"], query)
    assert dialogue.turns[1].state == {"apartment_search": {"Side": "East"}}
    assert dialogue.split == "dev" and dialogue.turns[0].is_context


@pytest.mark.parametrize(
    ("text", "slot", "span", "meaning"),
    [
        ("It is me and my two sons", "people", "me and my two sons", "people = 1 + 2"),
        ("Make it 7:15 PM please", "time", "7:15", "time = 7:15 PM"),
    ],
)
def test_a_callers_span_becomes_a_meaning(tmp_path, text, slot, span, meaning):
    def call(text, slot, span):
        place = {"startIndex": text.index(span), "endIndex": text.index(span) + len(span)}
        return {"userInput": {"text": text}, "labels": [{"slot": slot, "valueSpan": place}]}

    calls = [call(text, slot, span), call("Just the family", "people", "the family")]
    [dialogue] = read(tmp_path, {"restaurant8k/train.json": calls}).dialogues
    assert dialogue.turns[0].meaning == f"restaurant: {meaning}"


def test_a_reworded_schema_renames_the_labels_by_position(tmp_path):
    corpus = read(tmp_path, samples.sgd())
    ferry = corpus.schema["Ferry_1"]
    slots = tuple(replace(slot, name=f"new_{slot.name}") for slot in ferry.slots)
    intents = tuple(replace(i, required_slots=(), optional_slots=()) for i in ferry.intents)
    other = to_builtins(replace(ferry, name="Ferry_15", slots=slots, intents=intents))
    path = samples.write(tmp_path / "x.zip", {"v5/train/schema.json": [other], "README": ""})
    [schema] = read_rewordings(path, "train")
    first = reworded(corpus.dialogues, corpus.schema, schema)[0].turns[0]
    assert first.state["Ferry_1"].keys() == {"new_time", "new_seats"}
    assert first.requested == {("Ferry_1", "new_price")}
    with pytest.raises(InputError, match="not SGD-X"):
        read_rewordings(path, "dev")
