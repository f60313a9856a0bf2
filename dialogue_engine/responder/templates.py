"""A responder of templates. Every fact in a response comes from the turn's acts."""

import re
from collections.abc import Sequence
from itertools import groupby

from dialogue_engine.acts import GENERAL, GENERAL_INTENTS, READ_BACKS, SERVICE_INTENTS, Act
from dialogue_engine.context import Context
from dialogue_engine.packs import stock
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases, capitalised, listing
from dialogue_engine.responder.booking import BookingSentences
from dialogue_engine.responder.reply import Reply
from dialogue_engine.responder.searching import SearchSentences
from dialogue_engine.responder.sentences import SENTENCES


class TemplateResponder:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack

    def __call__(self, contexts: Sequence[Context]) -> list[Context]:
        return [
            context.having(
                response=_response(Reply(context, self._pack, placeholders=False)),
                delexicalised=_response(Reply(context, self._pack, placeholders=True)),
                active=_spoken_of(context.turn.acts or ()),
            )
            for context in contexts
        ]


def _spoken_of(acts: Sequence[Act]) -> tuple[str, ...]:
    services = (act.service for act in acts if act.service != GENERAL and act.intent != "defer")
    return tuple(dict.fromkeys(services))


def _response(reply: Reply) -> str:
    writers = SearchSentences(reply).writers() | BookingSentences(reply).writers()
    sentences: list[str] = []
    for (service, intent), group in groupby(reply.acts, lambda a: (a.service, a.intent)):
        acts = list(group)
        phrases = Phrases(reply.pack, service, reply.placeholders)
        if service == GENERAL and intent in GENERAL_INTENTS:
            plurals = [Phrases(reply.pack, name).plural for name in stock.services(reply.pack)]
            sentences.append(reply.say(intent, acts[0], services=listing(plurals)))
        elif service not in reply.pack.schema or not _is_own(reply, intent):
            # A corpus's own act, which has no wording here: at least state its facts.
            sentences += reply.facts(phrases, [a for a in acts if a.slot and a.value])
        elif intent in writers:
            sentences += writers[intent](phrases, acts)
        else:
            name = phrases.value(acts[0].slot, acts[0].value)
            fields = {"noun": phrases.noun, "plural": phrases.plural, "name": name}
            fields["order"] = acts[0].value
            sentences.append(reply.say(intent, acts[0], **fields))
    # A value may end in a full stop of its own.
    ended = (re.sub(r"(?<=[.!])\.$", "", sentence) for sentence in sentences if sentence)
    return " ".join(map(capitalised, ended)) or SENTENCES["repeat"][0]


def _is_own(reply: Reply, intent: str) -> bool:
    """The rule policy's `confirm` is part of a read-back. SGD's stands alone."""
    offers = any(act.intent in READ_BACKS for act in reply.acts)
    return offers if intent == "confirm" else intent in SERVICE_INTENTS
