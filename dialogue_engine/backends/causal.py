"""Greedy decoding of one line with a causal model, limited to the lines that are valid.

Prompts that share a start, such as a schema, lie side by side after one copy of it in the model's
memory. Each token sees the start and its own prompt, so a batch needs no padding.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from queue import LifoQueue
from typing import Any, NamedTuple, Protocol

import numpy as np
import regex
from numpy.typing import NDArray
from tokenizers import Tokenizer

from dialogue_engine.backends.limits import END_OF_LINE
from dialogue_engine.backends.prefixes import Prefixes, Tokens

# In tokens. A longer start loses its end, and the rest of a longer prompt loses its beginning.
_LONGEST_START, _LONGEST_REST, _LONGEST_LINE = 2400, 800, 120
_MEMORY = 4096
_TOGETHER = 8
_READ_AT_ONCE = 256


def literal(text: str) -> str:
    """Return a pattern for a text. A token can stop within a character, which decodes to U+FFFD."""
    return "".join(regex.escape(c) if c.isascii() else rf"(?:{c}|\ufffd\Z)" for c in text)


class Prompt(NamedTuple):
    # Read once for all the prompts that have it.
    start: str
    rest: str
    # Matches every line that may be written, with its end.
    valid: regex.Pattern[str]
    # Whether a later prompt is likely to begin with this one.
    goes_on: bool = False


class Line(NamedTuple):
    """A model's line without its end. One that was cut short has a probability of 0."""

    text: str
    probability: float


class Step(NamedTuple):
    """Tokens for a network to add to its memory, after what is already there."""

    tokens: list[int]
    positions: list[int]
    # For each token, which places of the memory it attends to. The last places are these tokens'.
    sees: NDArray[np.bool_]
    # The tokens whose successors are wanted.
    wanted: list[int]


class Network(Protocol):
    """A memory is an array of keys and values: layers, those two, heads, places, features."""

    def memory(self, places: int) -> Any: ...

    def stored(self, part: Any) -> Any:
        """Return a copy of part of a memory, in half precision."""

    def __call__(self, step: Step, memory: Any) -> NDArray[np.float32]:
        """Return the logits that follow each wanted token."""


@dataclass
class _Draft:
    prompt: Prompt
    rest: Tokens
    tokens: list[int] = field(default_factory=list)
    text: str = ""
    log_probability: float = 0

    @property
    def is_open(self) -> bool:
        is_over = self.text.endswith(END_OF_LINE) or len(self.tokens) >= _LONGEST_LINE
        return not is_over and self.log_probability > -math.inf

    def line(self) -> Line:
        is_whole = self.text.endswith(END_OF_LINE)
        return Line(self.text.rstrip(), math.exp(self.log_probability) if is_whole else 0)


@dataclass
class _Lane:
    """One thread's memory, and the start that it holds."""

    memory: Any
    start: Tokens = ()


class LineWriter:
    def __init__(self, network: Network, tokenizer: Tokenizer, lanes: int = 1) -> None:
        self._network, self._tokenizer = network, tokenizer
        tokenizer.encode_special_tokens = True  # A typed "<|im_end|>" is text.
        added = tokenizer.get_added_tokens_decoder()
        self._special = {number for number, token in added.items() if token.special}
        self._pool, self._lanes = ThreadPoolExecutor(lanes, "model"), LifoQueue[_Lane]()
        self._lane_count = lanes
        for _ in range(lanes):
            self._lanes.put(_Lane(network.memory(_MEMORY)))
        self._prefixes = Prefixes()

    def __call__(self, prompts: Sequence[Prompt]) -> list[Line]:
        drafts = {p: _Draft(p, self._encode(p.rest)[-_LONGEST_REST:]) for p in prompts}
        by_start = defaultdict(list)
        for draft in drafts.values():
            by_start[draft.prompt.start].append(draft)
        size = min(_TOGETHER, math.ceil(len(drafts) / self._lane_count))
        batches = (
            (start, batch)
            for text, alike in by_start.items()
            for start in [self._encode(text)[:_LONGEST_START]]
            for batch in _batches(alike, size, _MEMORY - len(start))
        )
        list(self._pool.map(lambda batch: self._write(*batch), batches))
        return [drafts[prompt].line() for prompt in prompts]

    def _encode(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _write(self, start: Tokens, drafts: list[_Draft]) -> None:
        lane = self._lanes.get()
        try:
            self._recall(lane, start)
            owners = self._read_prompts(lane.memory, start, drafts)
            while going := [number for number, draft in enumerate(drafts) if draft.is_open]:
                owners = np.concatenate([owners, going])
                own = [drafts[number] for number in going]
                step = Step(
                    [draft.tokens[-1] for draft in own],
                    [len(start) + len(draft.rest) + len(draft.tokens) - 1 for draft in own],
                    (owners < 0) | (owners == np.array(going)[:, None]),
                    list(range(len(going))),
                )
                for draft, logits in zip(own, self._network(step, lane.memory), strict=True):
                    self._extend(draft, logits)
        finally:
            self._lanes.put(lane)

    def _recall(self, lane: _Lane, start: Tokens) -> None:
        if lane.start == start:
            return
        lane.start, held = (), lane.memory[..., : len(start), :]
        if (known := self._prefixes.start(start)) is not None:
            held[...] = known
        else:
            self._read(lane.memory, 0, start)
            self._prefixes.keep_start(start, self._network.stored(held))
        lane.start = start

    def _read_prompts(self, memory: Any, start: Tokens, drafts: list[_Draft]) -> NDArray[np.int_]:
        """Return whose each place of the memory then is, with -1 for the start's.

        Each prompt is read right after the start, where attention has least to pass over, and
        then moved to its own place. The first is the longest, so it covers none of those.
        """
        lengths, first = [len(draft.rest) for draft in drafts], len(start)
        for number, draft in reversed(list(enumerate(drafts))):
            own, done = memory[..., first : first + lengths[number], :], 0
            if (known := self._prefixes.take_rest(start, draft.rest)) is not None:
                done = known.shape[-2]
                own[..., :done, :] = known
            self._extend(draft, self._read(memory, first + done, draft.rest[done:]))
            if draft.prompt.goes_on:
                self._prefixes.keep_rest(start, draft.rest, self._network.stored(own))
            if number:
                place = first + sum(lengths[:number])
                memory[..., place : place + lengths[number], :] = own
        return np.repeat(np.arange(-1, len(drafts)), [first, *lengths])

    def _read(self, memory: Any, place: int, tokens: Tokens) -> NDArray[np.float32]:
        for at in range(0, len(tokens), _READ_AT_ONCE):
            part, first = list(tokens[at : at + _READ_AT_ONCE]), place + at
            sees = np.tri(len(part), first + len(part), first, dtype=bool)
            positions = list(range(first, first + len(part)))
            [logits] = self._network(Step(part, positions, sees, [len(part) - 1]), memory)
        return logits  # type: ignore[no-any-return]

    def _extend(self, draft: _Draft, logits: NDArray[np.float32]) -> None:
        """Add the likeliest token that keeps the line valid."""
        for token in _likeliest_first(logits):
            text = self._tokenizer.decode([*draft.tokens, token])
            is_valid = draft.prompt.valid.fullmatch(text, partial=True)
            if is_valid and token not in self._special:
                draft.tokens.append(token)
                draft.text = text
                draft.log_probability += -math.log(
                    np.exp(logits - logits[token], dtype=float).sum()
                )
                return
        draft.log_probability = -math.inf


def _likeliest_first(logits: NDArray[np.float32]) -> Iterator[int]:
    yield int(logits.argmax())  # It is nearly always valid, which saves sorting.
    yield from np.argsort(-logits)[1:].tolist()


def _batches(drafts: list[_Draft], size: int, room: int) -> Iterator[list[_Draft]]:
    """Yield as many drafts at a time as fit in the memory, the longest first."""
    waiting = sorted(drafts, key=lambda draft: -len(draft.rest))
    while waiting:
        count = min(size, room // (len(waiting[0].rest) + _LONGEST_LINE))
        yield waiting[:count]
        del waiting[:count]
