"""How well a policy's acts match the corpus's."""

from collections import Counter
from collections.abc import Callable, Iterable

from dialogue_engine.acts import LEAST_SUPPORT, Act
from dialogue_engine.corpora.multiwoz_terms import standard_act
from dialogue_engine.dialogue import Turn
from evaluation.metrics.bootstrap import Counts, precision_recall_f1, ratio
from evaluation.metrics.classes import OUTCOMES, Classes, count_classes
from evaluation.metrics.scoring import Breakdown, Scores, Scoring


def score(scoring: Scoring, scores: Scores) -> None:
    reason = scoring.lacks("acts", "system acts")
    reason = "the system was given the gold acts" if scoring.was_given_acts else reason
    if reason or not _supported(scoring):
        reason = reason or f"no act occurs in {LEAST_SUPPORT} turns of the corpus"
        scores.skip(reason, "action_accuracy", "action_f1_weighted", "action_f1_macro")
        return

    names, has_states = scored_names(scoring), not scoring.lacks("state", "states")
    counts: list[Counts] = [Counter() for _ in scoring.pairs]
    for own, pair, comparisons in zip(counts, scoring.pairs, scoring.comparisons, strict=True):
        for (gold, predicted), found in zip(pair.turns(), comparisons, strict=True):
            if gold.acts is None:
                continue
            wanted, given = names(gold.acts), names(choice(predicted))
            count_classes(own, "act", wanted, given)
            state = ["wrong" if found.errors else "right"] if found and has_states else []
            for group in ("all", *state):
                own["turns", group] += 1
                own["right", group] += predicted.acts is not None and wanted == given
                own["hit", group] += len(wanted & given)
                own["extra", group] += len(given - wanted)
                own["missed", group] += len(wanted - given)
    totals, dialogues = scoring.resampler.totals(counts), sum(map(bool, counts))
    acts = Classes(totals, "act")
    accuracy = {"accuracy": ratio(totals["right", "all"], totals["turns", "all"])}
    scores.add(accuracy | acts.micro() | acts.macro() | acts.weighted(), dialogues, "action_")
    scores.tables["actions"] = acts.table()
    scores.tables["policy"] = {
        f"state {group}": Breakdown(
            int(totals["turns", group][0]),
            precision_recall_f1(*(totals[outcome, group] for outcome in OUTCOMES))
            | {"accuracy": ratio(totals["right", group], totals["turns", group])},
        )
        for group in ("right", "wrong")
        if totals["turns", group][0]
    }


def scored_names(scoring: Scoring) -> Callable[[Iterable[Act]], set[str]]:
    """Return a function that gives the names of those acts that count."""
    supported = _supported(scoring)
    if scoring.family == "multiwoz":
        return lambda acts: supported.intersection(map(str, map(standard_act, acts)))
    return lambda acts: supported.intersection(map(str, acts))


def _supported(scoring: Scoring) -> set[str]:
    return {act for act, turns in scoring.act_support.items() if turns >= LEAST_SUPPORT}


def choice(turn: Turn) -> tuple[Act, ...]:
    """A neural policy is scored on what it chose, not on what the table then made of that."""
    return (turn.acts or ()) if turn.chosen is None else turn.chosen
