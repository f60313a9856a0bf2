"""Ready questions and instructions, which a researcher starts from and can edit."""

from evaluation.annotation.models import COMMENT, RATING
from evaluation.annotation.questions import Question

_AGREE = ("not at all", "hardly", "partly", "mostly", "fully")
_FAULTS = ("misunderstands", "wrong fact", "ignores a question", "repeats itself", "unnatural")
_MARKS = ("misunderstands", "wrong fact", "ignores a question", "wrong search or booking")
_YES_TO_NO = ("yes", "some of it", "no")
_FAULTY = Question("", "tags", "What is wrong with it?", _FAULTS)
_UNDERSTOOD = Question("", "scale", "Did the system understand the user?", _AGREE)
_SUCCEEDED = Question("", "choice", "Did the user get all that they needed?", _YES_TO_NO)
_SATISFYING = Question("", "scale", "How satisfying was the conversation?", _AGREE)

QUESTIONNAIRES = {
    "Task success": (
        _SUCCEEDED,
        Question("", "choice", "Was anything done that was not asked for?", ("no", "yes")),
    ),
    "Satisfaction": (
        _UNDERSTOOD,
        Question("", "scale", "Was it clear what could be said next?", _AGREE),
        _SATISFYING,
    ),
    "Per-turn quality": (
        RATING,
        Question("", "scale", "Does the response fit what the user said?", _AGREE),
        Question("", "scale", "Is the response natural?", _AGREE),
        _FAULTY,
    ),
}
USUAL = {
    "review": (RATING, _FAULTY, COMMENT),
    "pairwise": (Question("", "preference", "Which serves the user better?"), COMMENT),
    "conversation": (
        _SUCCEEDED,
        _SATISFYING,
        Question("", "marks", "What went wrong here?", _MARKS),
        COMMENT,
    ),
    "live": (
        Question("", "choice", "Did you get all that you needed?", _YES_TO_NO),
        Question("", "scale", "Did the system understand you?", _AGREE),
        Question("", "scale", "Were you satisfied with the conversation?", _AGREE),
        COMMENT,
    ),
    "arena": (Question("", "preference", "Which served you better?"), COMMENT),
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
    "conversation": (
        "Read the whole conversation. Mark any turn or call that went wrong, and then answer the "
        "questions about the whole."
    ),
    "live": (
        "Pursue the goal by chatting with the system, in your own words. When you have all that "
        "you need, or can get no further, answer the questions. Nothing is really booked."
    ),
    "arena": (
        "What you type goes to two systems. Go on for as many turns as you like, and then vote. "
        "They are named once you have voted. Nothing is really booked."
    ),
}
