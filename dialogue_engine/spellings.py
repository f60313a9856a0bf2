"""How a corpus's labels spell the tables' values: MultiWOZ's lack the 's of Christ's College.

Trackers' values are snapped to the tables, which would make a right answer count as wrong.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from dialogue_engine import state as states
from dialogue_engine.dialogue import Dialogue
from dialogue_engine.packs.pack import Pack
from dialogue_engine.state import State
from dialogue_engine.values import ALTERNATIVE, alternatives, normalise

# From a table's value, normalised, to the labels' spelling of it.
Spellings = dict[str, str]


def learn(dialogues: Iterable[Dialogue], pack: Pack) -> Spellings:
    """Return the spellings that more dialogues have than the table's own."""
    labels = Counter(
        item
        for dialogue in dialogues
        for item in {each for t in dialogue.turns for each in states.triples(t.state or {})}
    )
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    written: dict[str, str] = {}
    for (service, slot, label), count in sorted(labels.items()):
        if service in pack.schema and slot in pack.schema[service].slot:
            for value in label.split(ALTERNATIVE):
                uses[normalise(pack.snap(service, slot, value) or "")][normalise(value)] += count
                written.setdefault(normalise(value), value)
    usual = {own: counts.most_common(1)[0] for own, counts in uses.items() if own}
    return {own: written[key] for own, (key, count) in usual.items() if count > uses[own][own]}


def respelt(state: State, spellings: Spellings, given: State) -> State:
    """Values that the tracker was `given` by the corpus are in its spelling already."""
    return {
        service: {
            slot: value
            if normalise(value) in alternatives(states.get(given, service, slot))
            else spellings.get(normalise(value), value)
            for slot, value in slots.items()
        }
        for service, slots in state.items()
    }
