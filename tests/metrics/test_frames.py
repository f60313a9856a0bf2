import pytest
from msgspec.structs import replace

from dialogue_engine.corpora import read_corpus
from evaluation.metrics.frames import slot_score
from tests import samples
from tests.metrics.support import score, values


@pytest.mark.parametrize(
    ("gold", "predicted", "is_categorical", "expected"),
    [
        ("6 pm", "7 pm", False, 0.75),
        ("6 pm|six in the evening", "Evening, in the six", False, 1),
        ("True", "true", True, 0),
        ("1|2", "2", True, 0),
    ],
)
def test_slot_score(gold, predicted, is_categorical, expected):
    assert slot_score(gold, predicted, is_categorical) == expected


def test_frames_are_scored_by_service_seen_and_unseen(tmp_path):
    corpus = read_corpus(samples.write(tmp_path, samples.sgd()))
    seen, unseen = gold = next(d for d in corpus.dialogues if d.split == "test").turns
    predicted = [
        replace(seen, state={"Ferry_1": {"time": "7 pm", "seats": "2"}}),
        # The ferry's state is gone, but this turn has no frame for it.
        replace(
            unseen, state={"Opera_1": {"time": "6 pm"}}, user_acts=(), intents={"Opera_1": "NONE"}
        ),
    ]
    found = values(
        score(gold, predicted, corpus.schema, family="sgd", seen_services=corpus.seen_services)
    )
    assert found["joint_goal_accuracy"] == 0
    assert found["sgd_joint_goal_accuracy_seen"] == 0.75
    assert found["sgd_joint_goal_accuracy_unseen"] == 0
    assert found["sgd_joint_goal_accuracy"] == 0.375
    assert found["sgd_average_goal_accuracy"] == (0.875 + 0.5) / 2
    assert found["sgd_active_intent_accuracy"] == found["sgd_requested_slots_f1"] == 0.5
