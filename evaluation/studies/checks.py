"""Hidden check items: ordinary items, made so that one answer is plainly right."""

from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from dialogue_engine import state as states
from dialogue_engine.dialogue import Turn
from evaluation.annotation.questions import STATE, Answers
from evaluation.studies.models import Item, Study

MOST_CHECKS = 30


def checks_from(spare: Sequence[Item], study: Study, random: Random) -> Iterator[Item]:
    """Turn spare items into checks, where they lend themselves to it."""
    outputs = [item.outputs[0] for item in spare]
    for item in spare:
        if study.kind == Study.Kind.PAIRWISE:
            known = _mismatch(item, outputs, study, random)
        else:
            known = _plainly_right(item, random) or _spoil(item, outputs, random)
        if known:
            item.known, item.is_check = known, True
            yield item


def passes(answers: Answers, known: Answers) -> bool:
    return all(answers.values.get(key) == value for key, value in known.values.items())


def _said(output: Turn) -> list[states.Triple]:
    """The state's values that stand in the utterance, where no reader can miss them."""
    text = output.utterance.lower()
    return [t for t in states.triples(output.state or {}) if t[2][2:] and t[2].lower() in text]


def _plainly_right(item: Item, random: Random) -> Answers | None:
    """Gold labels have faults too, so the utterance must bear them out."""
    output = item.outputs[0]
    is_borne_out = 0 < len(_said(output)) == len(list(states.triples(output.state or {})))
    is_right = is_borne_out and item.sides[0].scores.get("state_match")
    return Answers({STATE.key: 1}) if is_right and random.random() < 0.7 else None


def _spoil(item: Item, others: Sequence[Turn], random: Random) -> Answers | None:
    """Swap a value that the user has just said for another of the same slot."""
    output = item.outputs[0]
    for service, slot, _ in _said(output):
        values = {states.get(other.state or {}, service, slot) for other in others}
        if wrong := sorted(v for v in values if v.lower() not in output.utterance.lower()):
            state = states.update(output.state or {}, [(service, slot, random.choice(wrong))])
            item.outputs = (replace(output, state=state),)
            return Answers({STATE.key: 0})
    return None


def _mismatch(item: Item, others: Sequence[Turn], study: Study, random: Random) -> Answers | None:
    """Set an output against one that was made for a quite different conversation."""
    own = item.outputs[0]
    words = _long_words(own)
    far = [o for o in others if _long_words(o) and words.isdisjoint(_long_words(o))]
    if not far or not words or item.sides[0].scores.get("state_match") == 0:
        return None
    item.outputs = own, replace(random.choice(far), utterance=own.utterance)
    return Answers({next(q.key for q in study.questions if q.kind == "preference"): 1})


def _long_words(output: Turn) -> set[str]:
    """What an output is about: its services if they are shown, or else its longer words."""
    text = " ".join([output.response or "", *map(str, output.acts or ())]).lower()
    return set(output.state or ()) or {word for word in text.split() if len(word) > 4}
