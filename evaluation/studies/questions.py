"""What a study asks, and what an annotator answers."""

from typing import Literal

from msgspec import Struct

from dialogue_engine.acts import Act
from dialogue_engine.state import State
from evaluation.annotation.models import RATINGS

QuestionKind = Literal["scale", "choice", "tags", "text", "preference", "verdict"]
# A scale's point from 1, a choice's number from 0, tags' numbers, or a text. A verdict is 1 for
# right. A preference is the first output's share of the win: 1, 0.5 or 0.
Value = float | str | tuple[int, ...]


class Question(Struct, frozen=True):
    key: str
    kind: QuestionKind
    text: str
    options: tuple[str, ...] = ()

    @property
    def is_required(self) -> bool:
        return self.kind not in ("tags", "text")

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("scale", "preference", "verdict")

    def in_words(self, value: Value | None) -> str:
        if isinstance(value, tuple):
            return "; ".join(self.options[number] for number in value)
        if value is None or isinstance(value, str):
            return value or ""
        if self.kind == "scale":
            return f"{value:g} {self.options[int(value) - 1]}"
        if self.kind == "preference":
            return {1: "first", 0: "second"}.get(value, "tie")  # type: ignore[call-overload,no-any-return]
        return self.options[int(value)]


class Answers(Struct, frozen=True, omit_defaults=True, gc=False):
    # By the questions' keys.
    values: dict[str, Value] = {}
    # Corrections, where any were made.
    state: State | None = None
    acts: tuple[Act, ...] | None = None


# Every turn review asks these.
STATE = Question("state", "verdict", "The state is right", ("wrong", "right"))
ACTS = Question("acts", "verdict", "The acts are right", ("wrong", "right"))
# A live task's own figure, which no one is asked for.
SUCCESS = Question("success", "verdict", "The goal was met, by the table", ("no", "yes"))

_AGREE = ("not at all", "hardly", "partly", "mostly", "fully")
_FAULTS = ("misunderstands", "wrong fact", "ignores a question", "repeats itself", "unnatural")
_COMMENT = Question("", "text", "Comment")
USUAL = {
    "review": (
        Question("", "scale", "How good is the response?", tuple(RATINGS.values())),
        Question("", "tags", "What is wrong with it?", _FAULTS),
        _COMMENT,
    ),
    "pairwise": (Question("", "preference", "Which serves the user better?"), _COMMENT),
    "live": (
        Question("", "choice", "Did you get all that you needed?", ("yes", "some of it", "no")),
        Question("", "scale", "Did the system understand you?", _AGREE),
        Question("", "scale", "Were you satisfied with the conversation?", _AGREE),
        _COMMENT,
    ),
}
USUAL_INSTRUCTIONS = {
    "review": (
        "Read the last exchange. The state should hold all that the user has asked for so far, "
        "and nothing else. The acts and the response need only be a sensible next step: "
        "there is often more than one. Correct what is wrong."
    ),
    "pairwise": (
        "Two systems have answered the same conversation. Choose the one that serves the user "
        "better, or call it a tie. Words in [brackets] stand for facts from a table."
    ),
    "live": (
        "Pursue the goal by chatting with the system, in your own words. When you have all that "
        "you need, or can get no further, answer the questions. Nothing is really booked."
    ),
}
