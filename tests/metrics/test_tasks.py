"""Task success, with the rule policy understanding every word unless the test spoils that."""

from collections import Counter

import pytest
from msgspec.structs import replace

from dialogue_engine.library import load_pack
from dialogue_engine.packs.booking import RehearsalDesk
from dialogue_engine.pipeline import Pipeline
from dialogue_engine.policy.rules import RulePolicy
from dialogue_engine.responder.templates import TemplateResponder
from dialogue_engine.users.session import Users, converse
from evaluation.metrics.facts import false_responses
from evaluation.metrics.scoring import Pair
from evaluation.metrics.tasks import outcome


def understood(pack, dialogues):
    pipeline = Pipeline(pack, list, RulePolicy(pack, RehearsalDesk(pack)), TemplateResponder(pack))
    keys = list(map(str, range(dialogues)))
    return [Pair(*held) for held in converse(pipeline, keys, "dev", who=Users(are_understood=True))]


@pytest.fixture(scope="module")
def pairs(town):
    return understood(town, 300)


def test_the_rule_policy_meets_the_goals_of_users_whom_it_understands(pairs, town):
    shop = load_pack("bike-shop")
    assert Counter(outcome(pair, town) for pair in pairs)["success"] >= 297
    assert Counter(outcome(pair, shop) for pair in understood(shop, 100))["success"] >= 99
    assert not any(any(false_responses(pair.predicted, town)) for pair in pairs)


def test_between_them_the_users_mean_every_kind_of_thing(pairs):
    meant = " ".join(turn.meaning or "" for pair in pairs for turn in pair.gold.turns)
    constraints = (" any", " unset", " <=", " >=", " | ", " != ", " lowest", " + ", " += ", "@")
    commands = "pick compare count options available bookings another back restart help undo terms"
    assert not [each for each in (*constraints, *commands.split(), "beyond") if each not in meant]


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
