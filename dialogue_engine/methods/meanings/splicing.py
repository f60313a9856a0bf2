"""Puts a business's written turns into dialogues, each after a reply that fits its situation."""

import re
from collections import defaultdict
from collections.abc import Iterator
from random import Random

from dialogue_engine.corpora.businesses import Business, Situation, WrittenTurn
from dialogue_engine.dialogue import Dialogue, Split, Turn
from dialogue_engine.meaning import spell
from dialogue_engine.methods.meanings.hints import known_values
from dialogue_engine.methods.meanings.scenes import Scene
from dialogue_engine.packs.pack import Pack

# So many turns follow one reply, which training then reads only once.
_TOGETHER = 5
_SWAP = 0.3


def splice(business: Business, random: Random, split: Split = "train") -> Iterator[Dialogue]:
    """Yield a dialogue for each written turn. It is the last, and the others are its context."""
    groups: dict[Situation, list[WrittenTurn]] = defaultdict(list)
    for turn in random.sample(business.turns, len(business.turns)):
        is_swapped = split == "train" and random.random() < _SWAP
        groups[turn.situation].append(_swapped(turn, business.pack, random) if is_swapped else turn)
    number = 0
    for situation, turns in groups.items():
        for start in range(0, len(turns), _TOGETHER):
            together = turns[start : start + _TOGETHER]
            items = [item for turn in together for item in turn.meaning]
            history = Scene(business.pack, items, random).play(situation)
            for turn in together:
                last = Turn(turn.utterance, meaning=spell(turn.meaning))
                number += 1
                key = f"{business.name}-{number}-{situation.kind}"
                yield Dialogue(key, (*history, last), split, replies_marked=True)


def _swapped(turn: WrittenTurn, pack: Pack, random: Random) -> WrittenTurn:
    """Swap one value that the turn says in so many words for another of its slot."""
    for at, item in enumerate(turn.meaning):
        pattern = re.compile(rf"(?<![\w:.,]){re.escape(item.value)}(?![\w:]|[.,]\d)", re.IGNORECASE)
        said = pattern.findall(turn.utterance) if item.slot and item.value else []
        if len(said) != 1 or sum(bool(pattern.search(i.value)) for i in turn.meaning) != 1:
            continue
        values = known_values(pack, item.service, item.slot)
        if pack.slot(item.service, item.slot).kind in ("name", "category", "list", "weekday"):
            others = values if item.value in values else ()
        else:
            is_count = item.value in list("23456789") and not values
            others = tuple(map(str, range(2, 13))) if is_count else ()
        if others:
            value = random.choice(others)
            text = value.lower() if said[0].islower() else value
            meaning = (*turn.meaning[:at], item._replace(value=value), *turn.meaning[at + 1 :])
            return turn._replace(
                utterance=text.join(pattern.split(turn.utterance)), meaning=meaning
            )
    return turn
