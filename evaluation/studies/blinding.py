"""Outputs as annotators see them, with nothing in them that tells one system from another."""

import re
from collections.abc import Collection, Sequence

from dialogue_engine import state as states
from dialogue_engine.acts import Act
from dialogue_engine.dialogue import Turn
from dialogue_engine.language.times import clock
from dialogue_engine.values import first
from evaluation.metrics.placeholders import standard_response

PARTS = ("response", "state", "acts")

_PLACEHOLDER = re.compile(r"\[[\w -]+\]")


def for_review(turn: Turn) -> Turn:
    response = turn.response or turn.delexicalised
    own = {name: getattr(turn, name) for name in ("state", "acts", "lookups", "tool_calls")}
    return Turn(turn.utterance, response=response, **own)


def for_comparison(turns: Sequence[Turn], parts: Collection[str]) -> tuple[Turn, ...]:
    """Keep the parts that all of them give, spelt in one way."""
    shown: list[dict[str, object]] = [{} for _ in turns]
    has_words = all(turn.response and not _PLACEHOLDER.search(turn.response) for turn in turns)
    for own, turn in zip(shown, turns, strict=True):
        if "response" in parts and has_words:
            own["response"] = turn.response
        elif "response" in parts and all(each.delexicalised or each.response for each in turns):
            own["response"] = _with_plain_placeholders(turn.delexicalised or turn.response or "")
        if "state" in parts and all(each.state is not None for each in turns):
            slots = sorted(states.triples(turn.state or {}))
            own["state"] = states.build((s, slot, _plain(value)) for s, slot, value in slots)
        if "acts" in parts and all(each.acts is not None for each in turns):
            bare = {Act(act.service, act.intent, act.slot) for act in turn.acts or ()}
            own["acts"] = tuple(sorted(bare, key=str))
    return tuple(Turn(turn.utterance, **own) for turn, own in zip(turns, shown, strict=True))  # type: ignore[arg-type]


def _plain(value: str) -> str:
    return clock(value) or first(value).lower()


def _with_plain_placeholders(response: str) -> str:
    """Each system has its own placeholders, and many set punctuation apart."""
    text = re.sub(r"[A-Z]+", lambda name: f"[{name[0].lower()}]", standard_response(response))
    return re.sub(r" (?=[.,?!:;]|n?'\w)", "", " ".join(text.split()))
