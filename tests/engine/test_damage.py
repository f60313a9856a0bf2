"""Damaged files and arbitrary model outputs give a clear error or a valid result."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialogue_engine import state as states
from dialogue_engine.context import Context
from dialogue_engine.corpora import read_corpus
from dialogue_engine.dialogue import Turn
from dialogue_engine.errors import InputError
from dialogue_engine.methods.registry import METHODS
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.packs.loading import read_pack
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.grounding import GroundedPolicy
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from tests import samples
from tests.engine.test_packs import SCHEMA

PACK = {
    "schema.json": SCHEMA,
    "settings.json": {"services": {"boat": {"key": "name", "slots": {"name": {"after": "{}"}}}}},
    "boat.json": [{"name": "Gull", "has_cabin": True, "capacity": 4}],
}
LAYOUTS = (samples.multiwoz, samples.multiwoz22, samples.sgd, samples.fusedchat, samples.unified)
WRONG = st.sampled_from([None, "", "x", "\0", -1, 10**30, 1.5, True, [], [[]], {}, {"": None}])
PIECES = st.sampled_from(
    "hotel train taxi name area leaveat bookpeople 0 1 99 ² - : ; , | = ( ) [state] none chat yes "
    "book request inform recommend intent requested north 25:61 {} \0".split()
)


def spoilt(data, content):
    """Return JSON with one of its values, at any depth, replaced or dropped."""
    if not isinstance(content, dict | list) or not content or data.draw(st.integers(0, 7)) == 0:
        return data.draw(WRONG)
    content = content.copy()
    key = data.draw(
        st.sampled_from([*content] if isinstance(content, dict) else range(len(content)))
    )
    if data.draw(st.integers(0, 7)):
        content[key] = spoilt(data, content[key])
    else:
        del content[key]
    return content


@pytest.mark.parametrize(
    ("read", "files"), [(read_pack, PACK), *((read_corpus, layout()) for layout in LAYOUTS)]
)
@given(data=st.data())
def test_a_damaged_file(tmp_path_factory, read, files, data):
    name = data.draw(st.sampled_from(sorted(files)))
    text = files[name] if isinstance(files[name], str) else json.dumps(spoilt(data, files[name]))
    path = samples.write(tmp_path_factory.mktemp("damaged") / "all.zip", files | {name: text})
    if data.draw(st.integers(0, 3)) == 0:
        whole = path.read_bytes()
        at = data.draw(st.integers(0, len(whole)))
        path.write_bytes(whole[:at] + data.draw(st.binary(max_size=3)) + whole[at + 3 :])
    with suppress(InputError):
        assert read(path).schema is not None


@pytest.mark.parametrize(
    "method", [n for n, m in METHODS.items() if m.format and n != "act-tagger"]
)
@settings(max_examples=100)
@given(output=st.text() | st.lists(PIECES).map(" ".join), utterance=st.lists(PIECES).map(" ".join))
def test_any_output_of_a_model_still_gives_a_valid_turn(town, method, output, utterance):
    def model(contexts):
        return [
            format.read_outputs(c, [output] * len(format.write_inputs(c, town)), town)
            for c in contexts
        ]

    format, desk = METHODS[method].format, RehearsalDesk(town)
    stages = {
        "tracker": lambda batch: [
            c.having(type="task", state={"hotel": {"area": "north"}}) for c in batch
        ],
        "policy": RulePolicy(town, desk),
        "responder": TemplateResponder(town),
    }
    stage = METHODS[method].stage
    stages[stage] = GroundedPolicy(model, town, desk) if stage == "policy" else model
    [done] = Pipeline(town, **stages)([Context((), Turn(utterance))])
    assert done.turn.response
    assert all(slot in town.schema[s].state_slots for s, slot, _ in states.triples(done.state))


@pytest.mark.parametrize("method", [name for name, m in METHODS.items() if m.format])
def test_markers_that_a_user_types_stay_text(town, method):
    def written(utterance):
        context = Context((Turn(utterance, response=utterance),), Turn(utterance))
        return " ".join(METHODS[method].format.write_inputs(context, town))

    plain, typed = written("plain words"), written("a [state] b [user] c | d")
    marker = "[" if "[" in plain else "|"
    assert typed.count(marker) == plain.count(marker) > 0
