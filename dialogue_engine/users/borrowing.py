"""Real users' wording for simulated turns: a corpus's utterance that means the same, refilled."""

import re
from collections import defaultdict
from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from dialogue_engine import state as states
from dialogue_engine.context import Context, contexts_of
from dialogue_engine.dialogue import Dialogue
from dialogue_engine.language.cues import label_replies
from dialogue_engine.language.words import NUMBER_WORDS, words
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases
from dialogue_engine.tracking import requests_in
from dialogue_engine.values import DONTCARE, first, is_single

_BORROWED = 0.8
# These values are put into words, so they are part of the meaning and not a blank to fill.
_WORDED = {DONTCARE, "yes", "no", "true", "false"}
# A word that points to something which the state does not show.
_POINTING = {"same", "both", "either", "first", "second", "those", "them", "else", "again"}


class _Meaning(NamedTuple):
    # The service that the turn brings up, if it is not the one in hand.
    opens: str
    # Each changed slot, whether it had a value before, and its new value if that is worded.
    changes: frozenset[tuple[str, str, bool, str]]
    requests: frozenset[tuple[str, str]]
    replies: frozenset[str]


class Wordings:
    """Only utterances that plainly say their labels, and nothing more, are kept."""

    def __init__(self, dialogues: Iterable[Dialogue], pack: Pack) -> None:
        self._pack = pack
        self._telling = _POINTING | _table_words(pack)
        self._frames: dict[_Meaning, list[str]] = defaultdict(list)
        for dialogue in dialogues:
            for context in contexts_of(dialogue.turns):
                labelled = context if dialogue.replies_marked else _labelled(context, pack)
                if labelled and context.turn.state is not None and (frame := self._frame(labelled)):
                    self._frames[_meaning(labelled, pack)].append(frame)

    def reword(self, context: Context, random: Random) -> str | None:
        """Return other words for a turn whose labels are known, if any are to be used."""
        frames = self._frames.get(_meaning(context, self._pack))
        is_plain = all(is_single(v) or v in ("", DONTCARE) for _, _, v in context.changes)
        if not frames or not is_plain or random.random() > _BORROWED:
            return None
        values = {
            slot: Phrases(self._pack, service).value(slot, value)
            for service, slot, value in _spoken(context, self._pack)
        }
        return re.sub("\0(.*?)\0", lambda blank: values[blank[1]], random.choice(frames))

    def _frame(self, context: Context) -> str | None:
        text, changes = context.turn.utterance, _spoken(context, self._pack)
        if context.turn.type == "chitchat" or len(context.services()) > 1 or "\0" in text:
            return None
        for _, slot, value in changes:
            if first(value).lower() not in _WORDED:
                pattern = "|".join(map(re.escape, _spellings(first(value))))
                blank = f"\0{slot}\0"
                text, count = re.subn(rf"(?<![\w:])({pattern})(?![\w:])", blank, text, flags=re.I)
                if count != 1 or not value:
                    return None
        rest = re.sub("\0.*?\0", " ", text)
        says_more = self._telling.intersection(words(rest)) or re.search(
            r"\d", " ".join(words(rest))
        )
        if says_more or self._pack.names.mentions(rest) or not any(_meaning(context, self._pack)):
            return None
        return text if self._names_its_switches(rest, context) else None

    def _names_its_switches(self, text: str, context: Context) -> bool:
        """A wish such as parking must be both said and labelled, or neither."""
        meant = {slot for _, slot, _ in context.changes} | {s for _, s in context.turn.requested}
        service = context.topics()[0]
        schema = self._pack.schema.get(service)
        return schema is not None and all(
            (slot.name in meant)
            == any(
                name in text.lower()
                for name in (slot.name, Phrases(self._pack, service).label(slot.name))
            )
            for slot in schema.slots
            if _WORDED.intersection(slot.possible_values) - {DONTCARE}
        )


def _labelled(context: Context, pack: Pack) -> Context | None:
    requests, replies = requests_in(context, pack), label_replies(context.turn.utterance)
    if requests is None or replies is None:
        return None
    return context.having(user_acts=(*requests, *replies))


def _spoken(context: Context, pack: Pack) -> list[states.Triple]:
    """Taking up an offer puts its name in the state, without the user saying it."""
    heard = {name.name for t in context.history for name in pack.names.mentions(t.response or "")}
    return [
        (service, slot, value)
        for service, slot, value in context.changes
        if not (slot == pack.key(service) and (not value or pack.names.resolve(value) in heard))
    ]


def _meaning(context: Context, pack: Pack) -> _Meaning:
    services, before = context.services(), context.previous_state
    return _Meaning(
        " ".join(s for s in services if s != context.previous_topic()),
        frozenset(
            (s, slot, bool(states.get(before, s, slot)), v if v.lower() in _WORDED else "")
            for s, slot, v in _spoken(context, pack)
        ),
        frozenset(context.turn.requested),
        frozenset(act.intent for act in context.turn.user_acts or ()) - {"inform", "request"},
    )


def _spellings(value: str) -> list[str]:
    if value.isdecimal() and int(value) < len(NUMBER_WORDS):
        return [value, NUMBER_WORDS[int(value)]]
    return [f"{value}ly priced", value, value.removeprefix("0")]


def _table_words(pack: Pack) -> set[str]:
    """The words that would state a wish, such as "cheap" and "friday"."""
    values = [
        value
        for name, service in pack.schema.items()
        for slot in service.state_slots
        if slot != pack.key(name) and pack.slot(name, slot).kind not in ("place", "time")
        for value in pack.choices(name, slot).values()
    ]
    values += [other for others in pack.wording.synonyms.values() for other in others]
    single = {found[0] for value in values if len(found := words(value)) == 1}
    plural = {f"{word}{ending}" for word in single for ending in ("", "s", "ly")}
    return plural - _WORDED - pack.schema.keys()
