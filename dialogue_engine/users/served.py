"""Simulated users that a language model plays, each with a goal and a persona."""

from collections.abc import Sequence

from dialogue_engine.backends.served import Request, ServedModel
from dialogue_engine.dialogue import Goal, Turn
from dialogue_engine.packs.pack import Pack
from dialogue_engine.packs.phrases import Phrases, listing
from dialogue_engine.users.goals import Errand

PERSONAS = {
    "plain": "You write as an ordinary customer would.",
    "terse": "You write as few words as you can, and give one thing at a time.",
    "rambling": "You ramble, and mention things that have nothing to do with what you want.",
    "changeable": "You first ask for something a little different, and then change your mind.",
}
END = "[END]"

_PROMPT = """You are a customer who is writing to a booking assistant. You are not the assistant.
{persona}
What you want, in this order:
{goal}
Write only your next message. Ask for nothing else, and invent no details. When the assistant \
reads a booking back, say yes if it is right, and correct it if not. Then wait until it is \
confirmed. When all is done, write {end} and nothing else."""


def brief(errand: Errand, pack: Pack) -> str:
    """Return an errand in words, for a person or a model to pursue."""
    phrases, key = Phrases(pack, errand.service), pack.key(errand.service)
    details = phrases.modifiers(errand.booking or {}, wished=True)
    if errand.service not in pack.tables:
        sentences = [f"Book {phrases.a_thing({})}{details}."]
    elif key in errand.wishes:
        sentences = [f"Ask about {phrases.value(key, errand.wishes[key])}, {phrases.a_thing({})}."]
    else:
        sentences = [f"Find {phrases.a_thing(errand.wishes | errand.particulars, wished=True)}."]
    if errand.requests:
        sentences.append(f"Ask about: {listing(list(map(phrases.label, errand.requests)))}.")
    if errand.service in pack.tables and pack.schema[errand.service].booking:
        sentences.append("Do not book it." if errand.booking is None else f"Book it{details}.")
    return " ".join(sentences)


class ServedUser:
    def __init__(self, pack: Pack, errands: list[Errand], persona: str, key: str) -> None:
        goal = "\n".join(f"- {brief(errand, pack)}" for errand in errands)
        self._prompt = _PROMPT.format(persona=PERSONAS[persona], goal=goal, end=END)
        self._errands, self._key = errands, key
        self.has_left = False

    def goals(self) -> dict[str, Goal]:
        return {
            e.service: Goal(e.wishes, tuple(e.requests), e.booking, e.earlier_bookings)
            for e in self._errands
        }

    def request(self, history: Sequence[Turn]) -> Request:
        """To the model, it is the system that is the user."""
        said = [("system", self._prompt), ("user", "Hello! How can I help?")]
        for turn in history:
            said += [("assistant", turn.utterance), ("user", turn.response or "...")]
        messages = [{"role": role, "content": content} for role, content in said]
        return Request({"messages": messages}, self._key)


def next_turns(
    model: ServedModel, users: dict[int, ServedUser], histories: Sequence[Sequence[Turn]]
) -> dict[int, Turn]:
    """Return what each user says next. Words that come with the goodbye are still delivered."""
    going = {number: user for number, user in users.items() if not user.has_left}
    replies = model.complete(user.request(histories[number]) for number, user in going.items())
    turns = {}
    for (number, user), reply in zip(going.items(), replies, strict=True):
        text, ends, _ = reply.text.partition(END)
        user.has_left = bool(ends or reply.failure)
        if text.strip() or reply.failure or not histories[number]:
            failure = reply.failure or ("" if text.strip() else "it left without a word")
            turns[number] = Turn(text.strip(), usage=reply.usage, failure=failure)
    return turns
