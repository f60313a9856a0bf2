"""The queues that annotators work through: the chats, each run, and each selection."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, Subquery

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
    run_id: int | None = None
    is_whole_run: bool = False
    # Whether the turns that the tracker was least sure of come first.
    is_by_confidence: bool = False

    def next_for(self, annotator: Person, after: int = 0) -> Turn | None:
        """Return the next turn that the annotator has not judged, going round at the end."""
        mine = Judgement.objects.reviews().filter(turn=OuterRef("pk"), author=annotator)
        left = self.turns.filter(~Exists(mine)).order_by(*self._order)
        if (last := Turn.objects.only("confidence").filter(pk=after).first()) is None:
            return left.first()
        return left.filter(self._beyond(last, "gt")).first() or left.exclude(pk=after).first()

    def before(self, turn: Turn) -> Turn | None:
        return self.turns.filter(self._beyond(turn, "lt")).order_by(*self._order).last()

    def judged_by(self, annotator: Person) -> int:
        is_ours = Exists(self.turns.filter(pk=OuterRef("turn")))
        return Judgement.objects.reviews().filter(is_ours, author=annotator).count()

    def least_sure_first(self) -> "Queue":
        """Return the queue of those of its turns that have a confidence, the lowest first."""
        key, title = f"{_UNSURE}{self.key}", f"{self.title}: the least sure first"
        return Queue(key, title, self.turns.exclude(confidence=None), self.run_id, False, True)

    @property
    def _order(self) -> tuple[str, ...]:
        return ("confidence", "pk") if self.is_by_confidence else ("pk",)

    def _beyond(self, turn: Turn, side: str) -> Q:
        by_id = Q((f"pk__{side}", turn.pk))
        if not self.is_by_confidence or turn.confidence is None:
            return by_id
        return Q((f"confidence__{side}", turn.confidence)) | Q(by_id, confidence=turn.confidence)


@dataclass(frozen=True)
class Summary:
    queue: Queue
    turns: int
    judged: int
    has_confidence: bool


def find_queue(key: str) -> Queue | None:
    if key.startswith(_UNSURE):
        queue = _find_queue(key.removeprefix(_UNSURE))
        return queue.least_sure_first() if queue else None
    return _find_queue(key)


def _find_queue(key: str) -> Queue | None:
    kind, _, number = key.partition("-")
    pk = int(number) if number.isdecimal() and len(number) < 10 else 0
    if kind == "run" and (run := Run.objects.for_listing().filter(pk=pk).first()):
        return _of_run(run)
    if kind == "selection" and (selection := Selection.objects.filter(pk=pk).first()):
        return _of_selection(selection)
    return _of_chats() if key == "chats" else None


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
    sure = Turn.objects.exclude(confidence=None)
    runs = Run.objects.done().for_listing()
    runs = runs.annotate(is_sure=Exists(sure.filter(conversation=Subquery(first))))
    sure_runs = {run.pk for run in runs if run.is_sure}
    selections = Selection.objects.filter(is_queue=True).annotate(size=Count("turns"))
    for each in selections.order_by("-pk"):
        judged = by_selection.get(each.pk, 0)
        yield Summary(_of_selection(each), each.size, judged, each.run_id in sure_runs)
    chats = _of_chats()
    are_sure = sure.filter(answered__isnull=False).exists()
    yield Summary(chats, chats.turns.count(), by_run.get(None, 0), are_sure)
    for run in runs:
        yield Summary(_of_run(run), run.turns, by_run.get(run.pk, 0), run.pk in sure_runs)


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
