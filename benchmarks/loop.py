"""Whether corrections teach. This runs inside the portal's own shell."""

from collections.abc import Sequence
from itertools import product

from msgspec.structs import replace

from evaluation.annotation.questions import ACTS, STATE, Answers
from evaluation.catalog.models import Pack, System
from evaluation.conversations.answering import answer_waiting
from evaluation.conversations.models import Conversation, Turn
from evaluation.conversations.services import send, start_chat
from evaluation.people.models import Person
from evaluation.studies import answering, corrections, design, participants, queue
from evaluation.studies.plans import Plan
from evaluation.training.services import plan_training
from evaluation.training.tuning import tuning_options
from evaluation.training.work import work_on

# Local slang for the north of town, which no model can know.
_SLANG = "up the ridge"
_THINGS = {
    "a restaurant": ("restaurant", {}),
    "a cheap restaurant": ("restaurant", {"pricerange": "cheap"}),
    "a guesthouse": ("hotel", {"type": "guesthouse"}),
    "a place to stay": ("hotel", {}),
    "a museum": ("attraction", {"type": "museum"}),
}
_CORRECTED = (
    "I need {} {}.|Is there {} {}?|find me {} {} please|We would like {} {}.|{} {}"
    "|Hello, I am looking for {} {}."
).split("|")
_NEW = (
    "Could you suggest {} somewhere {}?|My parents want {}, ideally {}.|got {} {} for us?"
    "|Do you happen to know of {} that is {}? Thanks."
).split("|")


def report() -> None:
    Conversation.objects.all().delete()  # The greeting that warmed the portal up
    system = System.named("default")
    wanted = _ask(system, _CORRECTED)
    plan = Plan("Slang", "review", "chats", sample=len(wanted), overlap=1, check_every=0)
    study = design.create_study(replace(plan, questions=()))
    person = participants.join(study, Person(token="script"), "", participants.Prolific())
    while person and (assignment := queue.next_for(person)):
        right = wanted[assignment.item.turn_id or 0]
        answering.save(assignment, Answers({STATE.key: 0, ACTS.key: 1}, right))
    [version] = corrections.publish(study)
    options = tuning_options(system, "tracker", version.corpus)
    work_on(plan_training("tuned", replace(options, dev="")))
    before, after = (_right(_ask(System.named(name), _NEW)) for name in ("default", "tuned"))
    print(f"{before} before, {after} after, of {len(_NEW) * len(_THINGS)} new sentences")


def _ask(system: System, frames: Sequence[str]) -> dict[int, dict[str, dict[str, str]]]:
    """Return the right state of each turn, by its id."""
    pack, wanted = Pack.named("town"), {}
    for frame, (thing, (service, slots)) in product(frames, _THINGS.items()):
        turn = send(start_chat(system, pack), frame.format(thing, _SLANG))
        wanted[turn.pk] = {service: slots | {"area": "north"}}
    answer_waiting(Turn.objects.all())
    return wanted


def _right(wanted: dict[int, dict[str, dict[str, str]]]) -> int:
    return sum(turn.record.state == wanted[turn.pk] for turn in Turn.objects.filter(pk__in=wanted))
