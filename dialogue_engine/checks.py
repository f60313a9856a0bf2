"""The one chain of checks on what a tracker has heard. A check drops a value; it never adds one."""

from collections.abc import Callable, Sequence

from rapidfuzz import fuzz

from dialogue_engine import constraints as typed
from dialogue_engine import state as states
from dialogue_engine.acts import Act, general
from dialogue_engine.context import Context
from dialogue_engine.dialogue import Finding, Turn
from dialogue_engine.language.replies import hedges
from dialogue_engine.language.words import words
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.reading import read_value
from dialogue_engine.state import State
from dialogue_engine.values import ALTERNATIVE, DONTCARE, normalise

Check = Callable[[Context, Pack, str, str, str], bool]

# How like a stretch of the dialogue a name must be, out of 100.
_HEARD = 70


def _exists(context: Context, pack: Pack, service: str, slot: str, text: str) -> bool:
    return service in pack.schema and slot in pack.settable(service)


def _fits(context: Context, pack: Pack, service: str, slot: str, text: str) -> bool:
    return all(read_value(pack, service, slot, v, context.today) for v in _values(text))


def _is_supported(context: Context, pack: Pack, service: str, slot: str, text: str) -> bool:
    """A name must have come up. Other values can be put in words that do not resemble them."""
    if pack.kind(service, slot) not in ("name", "place"):
        return True
    turns = (*context.history, context.turn)
    dialogue = " ".join(f"{turn.utterance} {turn.response or ''}" for turn in turns)
    squashed, said = "".join(words(dialogue)), set(words(dialogue)) - {"the"}
    return all(
        said.intersection(words(value)) or fuzz.partial_ratio(normalise(value), squashed) >= _HEARD
        for value in _values(text)
    )


CHECKS: dict[str, Check] = {"exists": _exists, "fits": _fits, "supported": _is_supported}


def checked(context: Context, pack: Pack) -> Context:
    """Return a tracked turn without the new values that fail a check, and a note of each."""
    findings = [
        Finding(name, service, slot, text)
        for service, slot, text in context.changes
        if text and (name := _first_failed(context, pack, service, slot, text))
    ]
    before, acts = context.previous_state, context.turn.user_acts or ()
    dropped = {(finding.service, finding.slot) for finding in findings}
    # The service stays brought up, so that the user hears what was left out.
    kept = dict.fromkeys(
        Act(a.service, a.intent) if a.intent == "inform" and (a.service, a.slot) in dropped else a
        for a in acts
    )
    # A tracker that writes no meaning has no way to say that a yes came with a condition.
    if (
        context.turn.meaning is None
        and general("affirm") in acts
        and hedges(context.turn.utterance)
    ):
        findings.append(Finding("plain", "general", "affirm", ""))
    if not findings:
        return context
    restored = ((service, slot, states.get(before, service, slot)) for service, slot in dropped)
    return context.having(
        state=states.update(context.state, restored),
        user_acts=tuple(kept),
        findings=tuple(findings),
    )


def unchecked(turns: Sequence[Turn]) -> list[State]:
    """Return each turn's state with the dropped values put back, until their slots next change."""
    dropped: dict[tuple[str, str], str] = {}
    found, before = [], State()
    for turn in turns:
        state = before if turn.state is None else turn.state
        for service, slot, _ in states.changes(before, state):
            dropped.pop((service, slot), None)
        dropped |= {(f.service, f.slot): f.value for f in turn.findings if f.check in CHECKS}
        found.append(states.update(state, ((*place, value) for place, value in dropped.items())))
        before = state
    return found


def _first_failed(context: Context, pack: Pack, service: str, slot: str, text: str) -> str:
    failed = (
        name for name, check in CHECKS.items() if not check(context, pack, service, slot, text)
    )
    return next(failed, "")


def _values(text: str) -> list[str]:
    values = (v for clause in typed.parse(text) for v in clause.value.split(ALTERNATIVE))
    return [value for value in values if normalise(value) not in ("", DONTCARE)]
