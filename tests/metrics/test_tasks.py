"""Task success, with the rule policy understanding every word unless the test spoils that."""

from collections import Counter

import pytest
from msgspec.structs import replace

from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.users.session import Users, converse
from evaluation.metrics.scoring import Pair
from evaluation.metrics.tasks import outcome


@pytest.fixture(scope="module")
def pairs(town):
    pipeline = Pipeline(town, list, RulePolicy(town, RehearsalDesk(town)), TemplateResponder(town))
    return [
        Pair(*held)
        for held in converse(
            pipeline, list(map(str, range(300))), "dev", who=Users(are_understood=True)
        )
    ]


def test_the_rule_policy_meets_the_goals_of_users_whom_it_understands(pairs, town):
    assert Counter(outcome(pair, town) for pair in pairs)["success"] >= 297


@pytest.mark.parametrize(
    "spoil",
    [
        lambda goal: replace(goal, booking=goal.booking | {"bookpeople": "99"}),
        lambda goal: replace(goal, booking=None),
        lambda goal: replace(goal, wishes={"food": "welsh"}),
        lambda goal: replace(goal, requests=("parking",)),
    ],
)
def test_a_wrong_booking_row_or_answer_is_a_failure(pairs, town, spoil):
    pair = next(
        p for p in pairs if "restaurant" in p.gold.goals and p.gold.goals["restaurant"].booking
    )
    goals = pair.gold.goals | {"restaurant": spoil(pair.gold.goals["restaurant"])}
    assert outcome(pair, town) == "success"
    assert outcome(Pair(replace(pair.gold, goals=goals), pair.predicted), town) == "policy"
