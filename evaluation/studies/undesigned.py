"""The study with no design: all that people have said in chats and queues.

Giving a star stores only the judgement. Its item and its participant are added when the study is
next read, and from then on it is counted, reviewed and trained on like any study's answer.
"""

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from evaluation.annotation.models import COMMENT, RATING, Judgement
from evaluation.conversations.models import Turn
from evaluation.people.models import Person
from evaluation.studies import sampling
from evaluation.studies.models import Assignment, Item, Participant, Study
from evaluation.studies.queue import lock, recount

_AT_ONCE = 900


def queue_study() -> Study:
    about = {
        "name": "Chats and queues",
        "kind": Study.Kind.REVIEW,
        "source": "stars, edits and the queues' judgements, which are no random sample",
        "questions": (RATING, COMMENT),
        "overlap": 1,
        "check_every": 0,
        "is_open": False,
    }
    return Study.objects.get_or_create(about, is_queue=True)[0]


def catch_up(study: Study) -> None:
    """Take in the judgements that are new. A designed study has none."""
    new = Judgement.objects.in_passing().filter(assignment=None).order_by("pk")
    while study.is_queue and new.exists():
        with transaction.atomic():
            lock(study)
            _take_in(study, list(new.values_list("pk", "turn", "author")[:_AT_ONCE]))


def forget(visitor: Person) -> None:
    """Drop the entries of a visitor whose judgements have a new author, to be taken in again."""
    Assignment.objects.filter(
        participant__owner=visitor, participant__study__is_queue=True
    ).delete()


def _take_in(study: Study, judgements: list[tuple[int, int, int | None]]) -> None:
    turns = Turn.objects.filter(pk__in={turn for _, turn, _ in judgements})
    last = study.items.aggregate(last=Max("number"))["last"] or 0
    places = sampling.places_of(turns.exclude(items__study=study))
    items = list(sampling.items_at(places, ()))
    for number, item in enumerate(items, last + 1):
        item.study, item.number, item.places = study, number, 0
        item.dialogue = item.conversation_id or 0  # A chat and a corpus's dialogue can share an id.
    Item.objects.bulk_create(items)
    item_of = dict(study.items.filter(turn__in=turns).values_list("turn", "pk"))

    people = {each.owner_id: each for each in study.participants.all()}
    authors = Person.objects.select_related("user").in_bulk({by for *_, by in judgements} - {None})
    for *_, by in judgements:
        if by not in people:
            user = authors[by].user if by else None
            about = {"number": len(people) + 1, "name": user.username if user else ""}
            people[by] = Participant.objects.create(study=study, owner_id=by, **about)
    done = {"status": Assignment.Status.DONE, "expires": timezone.now()}
    Assignment.objects.bulk_create(
        Assignment(item_id=item_of[turn], participant=people[by], judgement_id=pk, **done)
        for pk, turn, by in judgements
    )
    recount(study.items.filter(turn__in=turns), study)
