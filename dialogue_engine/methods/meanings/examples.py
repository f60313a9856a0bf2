"""Training examples: trees with a schema at the root, and short runs of turns as branches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random
from typing import NamedTuple

from dialogue_engine import state as states
from dialogue_engine import values
from dialogue_engine.backends.limits import END_OF_LINE
from dialogue_engine.dialogue import Dialogue
from dialogue_engine.meaning import MENTION
from dialogue_engine.methods.meanings import prompt
from dialogue_engine.methods.meanings.hosting import hosted, restaurants
from dialogue_engine.methods.meanings.labels import Known, Labelled, is_supported, labelled
from dialogue_engine.methods.meanings.lines import NEXT_COMMAND, Speller
from dialogue_engine.packs.pack import Pack
from dialogue_engine.training import augment
from dialogue_engine.training.examples import Epochs, Example, TrainingSet
from dialogue_engine.training.sources import merged

# Each kind of dialogue's share of an epoch's turns, where the corpora have them all.
_SHARES = {
    "written": 0.5,
    "multiwoz": 0.12,
    "sgd": 0.11,
    "other": 0.1,
    "sentences": 0.14,
    "simulated": 0.03,
    "asides": 0.03,
}
_EPOCH_TURNS = 10_000
_TURNS_A_TREE = 19
_LONGEST_RUN = 6
# How often a run starts at a turn that sets no value, compared with one that does.
_EMPTY_START = 0.3
_ALL_SERVICES, _MOST_SHOWN = 0.5, 5
_HOSTED, _WORDINGS, _ENOUGH_SLOTS = 0.6, 2, 5
_MISTYPE, _NO_PUNCTUATION, _LOWER_CASE = 0.05, 0.1, 0.1


class _Run(NamedTuple):
    """Some turns in a row. Where a protocol tells the service, they are about that one."""

    source: TrainingSet
    turns: list[Labelled]
    services: tuple[str, ...]
    is_told: bool = False

    @property
    def pack(self) -> Pack:
        return self.source.pack


def prepare(sets: Sequence[TrainingSet]) -> Epochs:
    pools: dict[str, list[tuple[Dialogue, TrainingSet]]] = defaultdict(list)
    for dialogue, source in merged(sets):
        pools[_kind(dialogue, source)].append((dialogue, source))
    asides = pools.pop("asides", [])
    total = sum(_SHARES[kind] for kind in pools)
    hosts = list(restaurants([source.pack for source in sets if source.family == "written"]))

    def epoch(random: Random) -> list[Example]:
        runs = []
        for kind, pool in pools.items():
            if kind == "sentences" and hosts:
                pool = [_hosted(*each, hosts, random) for each in pool]
            runs += _draw(pool, round(_EPOCH_TURNS * _SHARES[kind] / total), random)
        written = [run for run in runs if run.source.family == "written"]
        for aside in _draw(asides, round(_EPOCH_TURNS * _SHARES["asides"]), random):
            runs += _placed(aside.turns[0], written, random)
        return list(_trees(runs, random))

    return epoch


def _hosted(
    dialogue: Dialogue, source: TrainingSet, hosts: list[tuple[Pack, str]], random: Random
) -> tuple[Dialogue, TrainingSet]:
    pack, service = random.choice(hosts)
    if random.random() < _HOSTED:
        moved = hosted(dialogue, source.pack.schema, pack, service)
        # Without a value, it may be about a column that its labels know nothing of.
        if moved.turns[-1].state:
            return moved, TrainingSet([], pack, source.family)
    return dialogue, source


def _kind(dialogue: Dialogue, source: TrainingSet) -> str:
    last = dialogue.turns[-1]
    if source.family != "other" or last.meaning is None or last.confidence is not None:
        return source.family
    if sum(not turn.is_context for turn in dialogue.turns) > 1:
        return "simulated"
    return "sentences" if last.state is not None else "asides"


def _draw(pool: list[tuple[Dialogue, TrainingSet]], turns: int, random: Random) -> list[_Run]:
    """Return runs with about so many turns in all, at most one from each dialogue."""
    runs = []
    wordings = list(dict.fromkeys(source.pack for _, source in pool))
    chosen: dict[tuple[str, ...], list[Pack]] = {}
    for dialogue, source in random.sample(pool, len(pool)):
        if turns <= 0:
            break
        run = _run(labelled(dialogue, source), source, random)
        if run and run.is_told:
            # An epoch has few wordings of each service, so that many runs share each schema.
            drawn = chosen.setdefault(run.services, random.choices(wordings, k=_WORDINGS))
            run = run if run.pack in drawn else None
        if run and random.random() < _worth(run):
            runs.append(run)
            turns -= len(run.turns)
    return runs


def _worth(run: _Run) -> float:
    """The chance to keep a run. A lone sentence without values teaches little, as do few slots."""
    if run.source.family != "other" or not run.services:
        return 1
    if run.turns[0].context.turn.meaning and not _sets_values(run.turns[0]):
        return _EMPTY_START
    return sum(len(run.pack.schema[service].slots) for service in run.services) / _ENOUGH_SLOTS


def _run(turns: list[Labelled], source: TrainingSet, random: Random) -> _Run | None:
    weights = [
        0 if turn.known is Known.NOTHING else 1 if _sets_values(turn) else _EMPTY_START
        for turn in turns
    ]
    if not any(weights):
        return None
    start = random.choices(range(len(turns)), weights)[0]
    end, told = start + random.randint(2, _LONGEST_RUN), ""
    if source.family == "sgd":
        told = random.choice(list(turns[start].context.turn.intents or [""]))
        about = [told in (turn.context.turn.intents or ()) for turn in turns]
        end = min(end, [*about, False].index(False, start))
        turns = [
            turn._replace(meaning=tuple(i for i in turn.meaning if i.service in ("", told)))
            for turn in turns
        ]
    chosen = turns[start:end]
    while len(chosen) > 1 and not any(item.slot for item in chosen[-1].meaning):
        if chosen[-1].known is Known.ALL and random.random() < _EMPTY_START:
            break
        chosen.pop()
    if not chosen:
        return None
    if told:
        return _Run(source, chosen, (told,), is_told=True)
    named = {item.service for turn in chosen for item in turn.meaning}
    named |= {*chosen[0].context.previous_state, chosen[0].context.previous_topic()}
    if len(source.pack.schema) > _MOST_SHOWN:
        named |= set(turns[-1].context.state)
    return _Run(source, chosen, tuple(s for s in source.pack.schema if s in named))


def _sets_values(turn: Labelled) -> bool:
    return any(item.slot and item.value for item in turn.meaning)


def _placed(aside: Labelled, hosts: list[_Run], random: Random) -> Iterator[_Run]:
    """Put a remark that suits any pack in another turn's place. A yes or a no needs a question."""
    if {"yes", "no", "none"} & {item.verb for item in aside.meaning}:
        hosts = [h for h in hosts if [i.verb for i in h.turns[0].meaning] in (["yes"], ["no"])]
    if hosts:
        host = random.choice(hosts)
        context = host.turns[0].context.having(utterance=aside.context.turn.utterance)
        yield host._replace(turns=[aside._replace(context=context)])


def _trees(runs: list[_Run], random: Random) -> Iterator[Example]:
    groups: dict[object, list[_Run]] = defaultdict(list)
    for run in runs:
        is_large = len(run.pack.schema) > _MOST_SHOWN or not run.pack.tables
        groups[run.pack, run.services if is_large else ()].append(run)
    for group in groups.values():
        # Runs with one reply before them stay together, and so do those about the same services.
        places = {run.turns[0].context.previous_response: random.random() for run in group}
        is_wide = len(group[0].pack.schema) > 3
        group.sort(
            key=lambda run: (
                run.services if is_wide else (),
                places[run.turns[0].context.previous_response]
                if run.turns[0].context.history
                else random.random(),
            )
        )
        total = sum(len(run.turns) for run in group)
        size, count = total / max(1, round(total / _TURNS_A_TREE)), 0
        trees: dict[int, list[_Run]] = defaultdict(list)
        for run in group:
            trees[int(count / size)].append(run)
            count += len(run.turns)
        yield from filter(None, (_tree(each, random) for each in trees.values()))


def _tree(runs: list[_Run], random: Random) -> Example | None:
    pack, is_told = runs[0].pack, runs[0].is_told
    shown = list(dict.fromkeys(service for run in runs for service in run.services))
    others = [service for service in pack.schema if service not in shown]
    if pack.tables and len(pack.schema) <= _MOST_SHOWN:
        is_whole = len(pack.schema) <= 3 or random.random() < _ALL_SERVICES
        shown += others if is_whole else random.sample(others, min(len(others), len(shown) < 2))
    elif not shown:
        shown = [random.choice(others)]
    speller = Speller(pack, random.sample(shown, len(shown)))
    branches = sorted(filter(None, (_branch(run, speller, random) for run in runs)))
    sequels = tuple(
        Example(opening, "", sequels=tuple(turns for _, turns in alike))
        for opening, alike in groupby(branches, key=lambda branch: branch[0])
    )
    schema = prompt.schema_text(speller, is_told, random)
    return Example(schema, "", sequels=sequels) if sequels else None


def _branch(run: _Run, speller: Speller, random: Random) -> tuple[str, Example] | None:
    """Return the text before a run's first message, and its turns as a chain."""
    first = run.turns[0].context
    topic = run.services[0] if run.is_told else first.previous_topic()
    state = first.previous_state
    if run.is_told:
        state = states.build((s, slot, values.first(v)) for s, slot, v in states.triples(state))
    opening = prompt.known_text(speller, state, topic)
    opening += prompt.reply_text(first.previous_response)
    steps, seen = list[Example](), opening
    for turn in run.turns:
        source = prompt.reply_text(turn.context.previous_response) if steps else ""
        source += prompt.message_text(speller, _varied(turn, random))
        seen += source
        meaning = turn.meaning
        if speller.implied and turn.known is not Known.ALL:
            meaning = tuple(item for item in meaning if item.verb != MENTION)
        line = speller.line(meaning) + END_OF_LINE
        # Asking for a value that is out of sight would teach making values up.
        is_fair = turn.context.turn.meaning or all(
            is_supported(i, seen, run.source) for i in meaning
        )
        if not is_fair:
            break
        if turn.known is Known.NOTHING or (turn.known is Known.VALUES and not meaning):
            steps.append(Example(source + line, ""))
        else:
            or_else = NEXT_COMMAND if turn.known is Known.SLOTS else ""
            steps.append(Example(source, line, turn.known is not Known.VALUES, or_else))
    chain: tuple[Example, ...] = ()
    for step in reversed(steps):
        if chain or step.target:
            chain = (step._replace(sequels=chain),)
    return (opening, chain[0]) if chain else None


def _varied(turn: Labelled, random: Random) -> str:
    """Return a message as a visitor might have typed it, with its values left to be copied."""
    text = varied = turn.context.turn.utterance
    if random.random() < _MISTYPE:
        varied = augment.mistype(varied, random)
    if random.random() < _NO_PUNCTUATION:
        varied = augment.without_punctuation(varied)
    if random.random() < _LOWER_CASE:
        varied = varied.lower()
    copied = (item.value for item in turn.meaning if item.value in text)
    return varied if all(value in varied for value in copied) else text
