"""Choosing and merging the dialogues that a method learns from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from dialogue_engine.context import Context
from dialogue_engine.dialogue import Dialogue, Turn
from dialogue_engine.packs.pack import Pack
from dialogue_engine.tracking import requests_in
from dialogue_engine.training.examples import TrainingSet

_FILLED = ("user_acts", "intents", "acts")


def merged(sets: Sequence[TrainingSet]) -> Iterator[tuple[Dialogue, TrainingSet]]:
    """Give each dialogue once. A later copy of a MultiWOZ dialogue fills in missing labels."""
    found: dict[tuple[object, str], tuple[Dialogue, TrainingSet]] = {}
    for index, source in enumerate(sets):
        for dialogue in source.dialogues:
            key = (source.family if source.family == "multiwoz" else index, dialogue.id)
            known, known_source = found.setdefault(key, (dialogue, source))
            if known is not dialogue and len(known.turns) == len(dialogue.turns):
                turns = tuple(map(_filled, known.turns, dialogue.turns))
                found[key] = replace(known, turns=turns), known_source
    yield from found.values()


def _filled(turn: Turn, other: Turn) -> Turn:
    missing = [name for name in _FILLED if getattr(turn, name) is None and other.type != "chitchat"]
    return replace(turn, **{name: getattr(other, name) for name in missing})


def with_intents(dialogue: Dialogue, pack: Pack) -> Iterator[Context]:
    """Yield a dialogue's turns, with intents and requests labelled by rule where unknown."""
    history: tuple[Turn, ...] = ()
    for turn in dialogue.turns:
        context = Context(history, turn)
        if turn.intents is None and turn.type != "chitchat":
            if turn.user_acts is None:
                context = context.having(user_acts=requests_in(context, pack) or ())
            context = context.having(intents=dict(_intents(context, pack)))
        history += (context.turn,)
        if not turn.is_context and (turn.type == "chitchat" or turn.state is not None):
            yield context


def _intents(context: Context, pack: Pack) -> Iterator[tuple[str, str]]:
    """A service is being booked once the user has given a slot that only its booking takes."""
    for name in filter(pack.schema.__contains__, context.services()):
        search, booking = pack.schema[name].search, pack.schema[name].booking
        searched = {*search.required_slots, *search.optional_slots} if search else set()
        books = search is None or bool(context.state.get(name, {}).keys() - searched)
        if intent := (books and booking) or search:
            yield name, intent.name


def subset(dialogues: Sequence[Dialogue], share: float, seed: int) -> list[Dialogue]:
    """The thesis's subsets (4.1.4): the same share of the dialogues that each domain opens."""
    by_domain = defaultdict(list)
    for dialogue in sorted(dialogues, key=lambda dialogue: dialogue.id):
        primary = next((name for turn in dialogue.turns for name in turn.state or ()), "")
        by_domain[primary].append(dialogue.id)
    kept = set()
    for domain, ids in by_domain.items():
        Random(f"{seed}/{domain}").shuffle(ids)
        kept |= set(ids[: max(1, round(share * len(ids)))])
    return [dialogue for dialogue in dialogues if dialogue.id in kept]
