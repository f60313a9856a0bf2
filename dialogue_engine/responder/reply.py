"""One response as it is being written: its acts, and what has been said so far."""

from collections.abc import Callable, Iterator

from dialogue_engine.acts import Act
from dialogue_engine.context import Context
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases, listing
from dialogue_engine.responder.sentences import SENTENCES

Writer = Callable[[Phrases, list[Act]], Iterator[str]]


class Reply:
    def __init__(self, context: Context, pack: Pack, placeholders: bool) -> None:
        self.context, self.pack, self.placeholders = context, pack, placeholders
        self.acts = context.turn.acts or ()
        self.earlier = [act for turn in context.history for act in turn.acts or ()]
        # Services whose row has been named in this response, and is "it" from then on.
        self.named: set[str] = set()

    def say(self, kind: str, act: Act, **fields: str) -> str:
        """Take a kind's wordings in rotation, so that the same sentence is not said twice."""
        wordings = SENTENCES.get(kind, ("",))
        times = sum((a.intent, a.slot) == (act.intent, act.slot) for a in self.earlier)
        return wordings[times % len(wordings)].format(**fields)

    def slots(self, service: str, intent: str) -> dict[str, str]:
        return {a.slot: a.value for a in self.acts if (a.service, a.intent) == (service, intent)}

    def name(self, phrases: Phrases, row: int | None) -> str:
        if row is None or phrases.service in self.named:
            return "it"
        self.named.add(phrases.service)
        key = self.pack.key(phrases.service)
        name = self.pack.tables[phrases.service][row].get(key)
        return phrases.name(name) if name else "it"

    def facts(self, phrases: Phrases, acts: list[Act]) -> Iterator[str]:
        plain = []
        for act in acts:
            answer = self.pack.slot(act.service, act.slot).answer
            if answer and (sentence := phrases.fill(answer, act.slot, act.value)):
                is_asked = (act.service, act.slot) in self.context.turn.requested
                is_yes_or_no = self.pack.kind(act.service, act.slot) == "switch" and is_asked
                if is_yes_or_no and sentence.startswith("It "):
                    sentence = f"{act.value}, i{sentence[1:]}"
                yield sentence
            else:
                label = "reference" if act.slot == "ref" else phrases.label(act.slot)
                plain.append(f"the {label} is {phrases.value(act.slot, act.value)}")
        if plain:
            yield f"{listing(plain)}."
