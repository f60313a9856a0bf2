"""The queues that annotators work through: the chats, each run, and each selection."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Count, Exists, OuterRef, Q

from evaluation.annotation.models import Judgement, Selection
from evaluation.conversations.models import Conversation, Turn, TurnQuerySet
from evaluation.runs.models import Run

# A rating given in passing, in the annotator's own chat, is not yet a review.
_REVIEWED = (
    Q(state_right__isnull=False)
    | Q(acts_right__isnull=False)
    | Q(turn__conversation__run__isnull=False)
)


@dataclass(frozen=True)
class Queue:
    key: str
    title: str
    turns: TurnQuerySet
    run_id: int | None = None
    is_whole_run: bool = False

    def next_for(self, annotator: User, after: int = 0) -> Turn | None:
        """Return the next turn that the annotator has not judged, going round at the end."""
        mine = Judgement.objects.filter(_REVIEWED, turn=OuterRef("pk"), annotator=annotator)
        left = self.turns.filter(~Exists(mine)).order_by("pk")
        return left.filter(pk__gt=after).first() or left.filter(pk__lt=after).first()

    def before(self, turn: Turn) -> Turn | None:
        return self.turns.filter(pk__lt=turn.pk).order_by("pk").last()

    def judged_by(self, annotator: User) -> int:
        is_ours = Exists(self.turns.filter(pk=OuterRef("turn")))
        return Judgement.objects.filter(_REVIEWED, is_ours, annotator=annotator).count()


@dataclass(frozen=True)
class Summary:
    queue: Queue
    turns: int
    judged: int


def find_queue(key: str) -> Queue | None:
    kind, _, number = key.partition("-")
    pk = int(number) if number.isdecimal() and len(number) < 10 else 0
    if kind == "run" and (run := Run.objects.for_listing().filter(pk=pk).first()):
        return _of_run(run)
    if kind == "selection" and (selection := Selection.objects.filter(pk=pk).first()):
        return _of_selection(selection)
    return _of_chats() if key == "chats" else None


def all_queues() -> Iterator[Queue]:
    yield from map(_of_run, Run.objects.done().for_listing())
    yield from map(_of_selection, Selection.objects.all())
    yield _of_chats()


def summaries(annotator: User) -> Iterator[Summary]:
    """Yield every queue with the annotator's progress, in a fixed number of queries."""
    mine = Judgement.objects.filter(_REVIEWED, annotator=annotator)
    by_run, by_selection = (
        dict(mine.values_list(field).annotate(Count("pk")))
        for field in ("turn__conversation__run", "turn__selection")
    )
    for selection in Selection.objects.annotate(size=Count("turns")).order_by("-pk"):
        yield Summary(_of_selection(selection), selection.size, by_selection.get(selection.pk, 0))
    yield Summary(_of_chats(), _of_chats().turns.count(), by_run.get(None, 0))
    for run in Run.objects.done().for_listing():
        yield Summary(_of_run(run), run.turns, by_run.get(run.pk, 0))


def _of_chats() -> Queue:
    # Not a join, which would make the database sort every turn to find the next one.
    chat = Conversation.objects.filter(pk=OuterRef("conversation"), run=None, in_study=False)
    return Queue("chats", "Chats", Turn.objects.done().filter(Exists(chat)))


def _of_run(run: Run) -> Queue:
    title = f"Run {run} on {run.corpus}, {run.split}"
    return Queue(f"run-{run.pk}", title, Turn.objects.of_run(run), run.pk, True)


def _of_selection(selection: Selection) -> Queue:
    turns = Turn.objects.filter(selection=selection)
    return Queue(f"selection-{selection.pk}", selection.name, turns, selection.run_id)
