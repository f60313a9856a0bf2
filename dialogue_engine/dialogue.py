"""The one turn record, shared by corpora, chats, batch runs and uploaded predictions.

A label that is None is unknown, which is not the same as empty: it neither trains nor scores.
"""

import hashlib
import re
from collections.abc import Sequence
from random import Random
from typing import Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Struct

from dialogue_engine.acts import Act
from dialogue_engine.state import State

Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)
SPLIT_NAMES: dict[str, Split] = {"val": "dev", "valid": "dev", "validation": "dev"}
SPLIT_NAMES |= {split: split for split in SPLITS}
TurnType = Literal["task", "chitchat"]

SAMPLE_SEED = 0

T = TypeVar("T")


class Lookup(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a service's table holds for the state: how many rows match, and the best few."""

    service: str
    count: int
    rows: tuple[int, ...] = ()


class ModelCall(Struct, frozen=True, gc=False):
    """The exact strings that went into a model and came out of it."""

    stage: str
    input: str
    output: str


class ToolCall(Struct, frozen=True, omit_defaults=True, gc=False):
    """One use of a tool by an agent. Its arguments are JSON as the agent wrote it."""

    name: str
    arguments: str = ""
    result: str | None = None
    # What the agent wrote along with the call.
    said: str = ""


class Usage(Struct, frozen=True, omit_defaults=True, gc=False):
    """What some calls of a language model took. The cost is known only where its prices are."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    ms: float = 0
    cost: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            round(self.ms + other.ms, 1),
            sum(costs) if costs else None,
        )


class Finding(Struct, frozen=True, gc=False):
    """A value from the tracker that one of the checks dropped."""

    check: str
    service: str
    slot: str
    value: str


class Turn(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A user's utterance and all that follows from it, up to the system's response."""

    utterance: str
    type: TurnType | None = None
    user_acts: tuple[Act, ...] | None = None
    state: State | None = None
    # The active intent of each service that the turn is about: SGD's frames.
    intents: dict[str, str] | None = None
    # What the tracker took the utterance to mean, as a line, and its probability.
    meaning: str | None = None
    confidence: float | None = None
    findings: tuple[Finding, ...] = ()
    lookups: tuple[Lookup, ...] = ()
    # What a neural policy chose, before the table gave the acts their values.
    chosen: tuple[Act, ...] | None = None
    acts: tuple[Act, ...] | None = None
    response: str | None = None
    # The response with placeholders, such as [name], for its facts.
    delexicalised: str | None = None
    # The services that the response is about, where a system names them itself.
    active: tuple[str, ...] | None = None
    # The services that hold a booking by the end of the turn.
    booked: tuple[str, ...] = ()
    calls: tuple[ModelCall, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    usage: Usage | None = None
    # The stages whose model's output could not be used, and why.
    fallbacks: dict[str, str] = {}
    ms: dict[str, float] = {}
    # Why the system gave no answer, where it gave none.
    failure: str = ""
    # Whether a simulated user spoke in a real one's words.
    is_borrowed: bool = False
    # Whether no one has checked its labels, so that it only gives other turns their history.
    is_context: bool = False
    # The fields of an imported line that mean nothing here, such as a timestamp.
    extra: dict[str, Any] = {}

    @property
    def requested(self) -> set[tuple[str, str]]:
        """The (service, slot) pairs that the user asks about."""
        return {(a.service, a.slot) for a in self.user_acts or () if a.intent == "request"}


class Goal(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a user wants from one service."""

    wishes: dict[str, str] = {}
    requests: tuple[str, ...] = ()
    booking: dict[str, str] | None = None
    # Bookings that should stand beside this one, such as the way out beside the way back.
    earlier_bookings: int = 0


class Dialogue(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    id: str
    turns: tuple[Turn, ...]
    split: Split = "test"
    goals: dict[str, Goal] | None = None
    # Whether the user acts mark yes, no and "another one" as well as requests.
    replies_marked: bool = False
    # Trials of one task share its name. An outcome runs from 0 for failure to 1 for success.
    task: str | None = None
    trial: int | None = None
    outcome: float | None = None
    # A transcript's system prompt, its other fields, and all its messages in OpenAI's shape.
    prompt: str = ""
    fields: dict[str, Any] = {}
    messages: tuple[dict[str, Any], ...] = ()


def last_state(turns: Sequence[Turn]) -> State:
    """Return the state that holds after `turns`."""
    return next((turn.state for turn in reversed(turns) if turn.state is not None), {})


def fingerprint(dialogue: Dialogue) -> str:
    """Identify a dialogue by the user's words, in whichever corpus and under whichever id."""
    letters = "".join(letters_of(turn) for turn in dialogue.turns if turn.type != "chitchat")
    return hashlib.blake2b(letters.encode(), digest_size=5).hexdigest()


def digest_of(content: object) -> str:
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:16]


def sampled(dialogues: Sequence[T], limit: int | None) -> Sequence[T]:
    """Draw from dialogues that are sorted by id, so that every copy gives the same sample."""
    if limit and limit < len(dialogues):
        return Random(SAMPLE_SEED).sample(dialogues, limit)
    return dialogues


def letters_of(turn: Turn) -> str:
    """Return a user's words without what differs between copies: case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", turn.utterance.lower())
