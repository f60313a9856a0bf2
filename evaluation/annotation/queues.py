"""The queues that annotators work through: the chats, each run, and each selection."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery

from evaluation.annotation.models import Judgement, Selection
from evaluation.conversations.models import Conversation, Turn, TurnQuerySet
from evaluation.people.models import Person
from evaluation.runs.models import Run

_UNSURE = "unsure-"


@dataclass(frozen=True)
class Queue:
    key: str
    title: str
    turns: TurnQuerySet
    # It counts the turns in a quicker way than `turns.count()`.
    size: Callable[[], int]
    run_id: int | None = None
    is_whole_run: bool = False
    # The two columns that order its turns.
    order: tuple[str, str] = ("conversation_id", "index")
    # Conditions that all its turns meet, so that a search need not start at the edge.
    floor: Q = field(default_factory=Q)
    ceiling: Q = field(default_factory=Q)

    def next_for(self, annotator: Person, after: int = 0) -> Turn | None:
        """Return the next turn that the annotator has not judged, going round at the end."""
        mine = Judgement.objects.reviews().filter(turn=OuterRef("pk"), author=annotator)
        left = self.turns.filter(~Exists(mine)).order_by(*self.order)
        last = self.turns.defer("record").filter(pk=after).first()
        later = last and left.filter(self._beyond(last, "gt"), self.ceiling).first()
        return later or left.filter(self.floor, self.ceiling).exclude(pk=after).first()

    def all_turns(self) -> TurnQuerySet:
        return self.turns.filter(self.floor, self.ceiling)

    def before(self, turn: Turn) -> Turn | None:
        return self.turns.filter(self.floor, self._beyond(turn, "lt")).order_by(*self.order).last()

    def judged_by(self, annotator: Person) -> int:
        is_ours = Exists(self.turns.filter(pk=OuterRef("turn")))
        return Judgement.objects.reviews().filter(is_ours, author=annotator).count()

    def least_sure_first(self) -> "Queue":
        """Return the queue of those of its turns that have a confidence, the lowest first."""
        turns = self.turns.filter(confidence__isnull=False)
        return replace(
            self,
            key=_UNSURE + self.key,
            title=f"{self.title}: the least sure first",
            turns=turns,
            size=turns.filter(self.floor, self.ceiling).count,
            is_whole_run=False,
            order=("confidence", "pk"),
        )

    def _beyond(self, turn: Turn, side: str) -> Q:
        major, minor = ((name, getattr(turn, name)) for name in self.order)
        # The first condition is the one that an index can seek by.
        return Q((f"{major[0]}__{side}e", major[1])) & (
            ~Q(major) | Q((f"{minor[0]}__{side}", minor[1]))
        )


@dataclass(frozen=True)
class Summary:
    queue: Queue
    turns: int
    judged: int
    has_confidence: bool


def find_queue(key: str) -> Queue | None:
    queue = _find_queue(key.removeprefix(_UNSURE))
    return queue.least_sure_first() if queue and key.startswith(_UNSURE) else queue


def all_queues() -> Iterator[Queue]:
    yield from map(_of_run, Run.objects.done().for_listing())
    yield from map(_of_selection, Selection.objects.filter(is_queue=True))
    yield _of_chats()


def summaries(annotator: Person) -> Iterator[Summary]:
    """Yield every queue with the annotator's progress, in a fixed number of queries."""
    mine = Judgement.objects.reviews().filter(author=annotator)
    by_run, by_selection = (
        dict(mine.values_list(field).annotate(Count("pk")))
        for field in ("conversation__run", "turn__selection")
    )
    # A run's first dialogue tells whether its tracker gives a confidence.
    first = Conversation.objects.filter(run=OuterRef(OuterRef("pk"))).values("pk")[:1]
    sure = Turn.objects.filter(confidence__isnull=False)
    runs = Run.objects.done().for_listing()
    runs = runs.annotate(is_sure=Exists(sure.filter(conversation=Subquery(first))))
    sure_runs = {run.pk for run in runs if run.is_sure}
    selections = Selection.objects.filter(is_queue=True).annotate(size=Count("turns"))
    for each in selections.order_by("-pk"):
        judged = by_selection.get(each.pk, 0)
        yield Summary(_of_selection(each), each.size, judged, each.run_id in sure_runs)
    latest = Turn.objects.filter(answered__isnull=False).order_by("-answered")[:100]
    are_sure = any(each is not None for each in latest.values_list("confidence", flat=True))
    yield Summary(_of_chats(), _count_chat_turns(), by_run.get(None, 0), are_sure)
    for run in runs:
        yield Summary(_of_run(run), run.turns, by_run.get(run.pk, 0), run.pk in sure_runs)


def _find_queue(key: str) -> Queue | None:
    kind, _, number = key.partition("-")
    pk = int(number) if number.isdecimal() and len(number) < 10 else 0
    if kind == "run" and (run := Run.objects.for_listing().filter(pk=pk).first()):
        return _of_run(run)
    if kind == "selection" and (selection := Selection.objects.filter(pk=pk).first()):
        return _of_selection(selection)
    return _of_chats() if key == "chats" else None


def _of_chats() -> Queue:
    chats = Conversation.objects.filter(run=None, in_study=False)
    return _of_conversations("chats", "Chats", chats, _count_chat_turns)


def _count_chat_turns() -> int:
    """Each of these counts reads an index alone, where a turn's status would need its row."""
    turns, Status = Turn.objects.filter(conversation__run=None), Turn.Status
    tasks = Conversation.objects.filter(in_study=True)
    unanswered = (Turn.objects.filter(status=s).count() for s in (Status.WAITING, Status.FAILED))
    in_tasks = Turn.objects.done().filter(conversation__in=tasks).count()
    return turns.count() - sum(unanswered) - in_tasks


def _of_run(run: Run) -> Queue:
    title, size = f"Run {run} on {run.corpus}, {run.split}", Turn.objects.of_run(run).count
    queue = _of_conversations(f"run-{run.pk}", title, run.conversations.all(), size)
    return replace(queue, run_id=run.pk, is_whole_run=True)


def _of_selection(selection: Selection) -> Queue:
    turns = Turn.objects.filter(selection=selection)
    return Queue(f"selection-{selection.pk}", selection.name, turns, turns.count, selection.run_id)


def _of_conversations(
    key: str, title: str, conversations: QuerySet[Conversation], size: Callable[[], int]
) -> Queue:
    # Not a join, which would make the database sort every turn to find the next one.
    turns = Turn.objects.done().filter(Exists(conversations.filter(pk=OuterRef("conversation"))))
    ids = conversations.order_by("pk").values("pk")
    floor, ceiling = Q(conversation__gte=ids[:1]), Q(conversation__lte=ids.reverse()[:1])
    return Queue(key, title, turns, size, floor=floor, ceiling=ceiling)
