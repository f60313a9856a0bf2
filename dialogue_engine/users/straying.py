"""Whether a failed dialogue is the fault of the model that played its user."""

from collections.abc import Sequence

from dialogue_engine.acts import READ_BACKS
from dialogue_engine.dialogue import Dialogue, Goal, Turn
from dialogue_engine.language.numbers import in_figures
from dialogue_engine.language.replies import is_plain_yes
from dialogue_engine.language.times import with_clock_times
from dialogue_engine.language.words import words
from dialogue_engine.memory import recall
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases
from dialogue_engine.packs.search import unmet
from dialogue_engine.users.goals import wrong_details
from dialogue_engine.values import SWITCHES


def spoilt(meant: Dialogue, turns: Sequence[Turn], pack: Pack) -> bool:
    """Whether the user broke down, left straight after a yes, or strayed from their goal.

    A system that has done nothing at all is at fault, whatever the user has left unsaid.
    """
    if not turns or any(turn.failure for turn in meant.turns):
        return True
    goals, memory, last = meant.goals or {}, recall(turns), turns[-1]
    done = {act.intent for act in last.acts or ()}
    if memory.read_back or (is_plain_yes(last.utterance) and done.isdisjoint(READ_BACKS.values())):
        return any(turn.acts for turn in turns)
    for booking in memory.held():  # Each was read back, and the user agreed to it.
        goal = goals.get(booking.service, Goal())
        is_off = booking.row is not None and unmet(pack, booking.service, goal.wishes, booking.row)
        if (
            goal.booking is None
            or is_off
            or wrong_details(pack, booking, goal.booking, booking.made)
        ):
            return True
    text = " ".join(turn.utterance for turn in turns).lower()
    said = {*words(text), *words(with_clock_times(text)), *words(in_figures(text))}
    has_tried = any(act.row is not None for turn in turns for act in turn.acts or ())
    return has_tried and not all(_is_stated(s, goal, said, pack) for s, goal in goals.items())


def _is_stated(service: str, goal: Goal, said: set[str], pack: Pack) -> bool:
    phrases = Phrases(pack, service)
    for slot, value in (goal.wishes | (goal.booking or {})).items():
        forms = [value, phrases.value(slot, value), *pack.wording.synonyms.get(value, ())]
        if value.lower() in SWITCHES:
            forms = [slot, phrases.label(slot)]
        if not any(set(words(form)) - {"the"} <= said for form in forms):
            return False
    return True
