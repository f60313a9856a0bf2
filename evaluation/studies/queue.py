"""Handing a study's items out under leases, so that each gets exactly its overlap."""

from datetime import timedelta
from random import Random

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evaluation.conversations.services import start_chat
from evaluation.studies.models import Assignment, Item, Participant, Study

# How long an item waits for a sign of its holder. A live one takes longer.
LEASE, LIVE_LEASE = timedelta(minutes=20), timedelta(minutes=60)

Status = Assignment.Status


@transaction.atomic
def next_for(participant: Participant, after: int = 0) -> Assignment | None:
    """Return the assignment that follows another, or else the one in hand, or else a new one."""
    study, mine = participant.study, participant.assignments.order_by("pk")
    lock(study)
    expire_leases(study)
    last, status = mine.values_list("pk", "status").last() or (0, "")
    has_later = 0 < after < last and study.is_open
    if has_later and (following := mine.filter(pk__gt=after, item__is_erased=False).first()):
        return following
    participant.refresh_from_db(fields=["is_excluded", "withdrawn"])
    is_sent_back = participant.finished and participant.prolific_pid
    if participant.is_excluded or participant.withdrawn or is_sent_back:
        return None
    is_unfinished = status in (Status.HELD, Status.EXPIRED)
    in_hand = mine.filter(pk=last, item__is_erased=False).first() if is_unfinished else None
    # A chat that is under way is finished, even if it can no longer count.
    if in_hand and (not study.is_open or take(in_hand, Status.HELD) or _has_chatted(in_hand)):
        return in_hand
    if not study.is_open or (study.quota and done_by(participant) >= study.quota):
        return None
    if item := _next_item(participant):
        return _assign(item, participant)
    return None if done_by(participant) else in_hand  # Whoever has begun can earn their code.


@transaction.atomic
def has_work(study: Study) -> bool:
    """Whether a newcomer would be handed an item."""
    lock(study)
    expire_leases(study)
    return study.is_open and study.items.filter(places__gt=0).exists()


def set_open(study: Study, is_open: bool) -> None:
    changing = Study.objects.filter(pk=study.pk, is_queue=False).exclude(is_open=is_open)
    changing.update(is_open=is_open, closed=None if is_open else timezone.now())


def done_by(participant: Participant) -> int:
    """Check items count too, as no one must be able to tell them from the rest."""
    return participant.assignments.filter(status__in=Assignment.ANSWERED).count()


def lease_of(study: Study) -> timedelta:
    return LIVE_LEASE if study.is_live else LEASE


def lock(study: Study) -> None:
    """Whoever holds this lock can take an item's last place."""
    list(Study.objects.select_for_update(no_key=True).filter(pk=study.pk).values_list("pk"))


def recount(items: QuerySet[Item], study: Study) -> None:
    taken = Assignment.objects.filter(
        item=OuterRef("pk"), status__in=(Status.HELD, Status.DONE), participant__is_excluded=False
    )
    count = Subquery(taken.values("item").annotate(count=Count("pk")).values("count"))
    items.filter(is_check=False, is_erased=False).update(places=study.overlap - Coalesce(count, 0))


def take(assignment: Assignment, status: Assignment.Status) -> bool:
    """Hold or finish an item, if the assignment has a place at it or one is free."""
    study, item = assignment.participant.study, Item.objects.filter(pk=assignment.item_id)
    has_place = assignment.status in (Status.HELD, Status.DONE)
    if not has_place and item.filter(is_check=False, places__lte=0).exists():
        return False
    expires = timezone.now() + lease_of(study)
    Assignment.objects.filter(pk=assignment.pk).update(status=status, expires=expires)
    if not has_place:
        recount(item, study)
    return True


def expire_leases(study: Study) -> None:
    overdue = Assignment.objects.filter(status=Status.HELD, expires__lt=timezone.now())
    rows = overdue.values_list("pk", "item", "item__study")
    # The study is picked out here, so that the database goes by the few leases and not its items.
    if ours := {pk: item for pk, item, of in rows if of == study.pk}:
        Assignment.objects.filter(pk__in=ours).update(status=Status.EXPIRED)
        recount(Item.objects.filter(pk__in=ours.values()), study)


def items_before_check(participant: Participant, handed: int) -> int:
    """Each person has their own beat, so that no one can count on a check's place."""
    beat = participant.study.check_every + 1
    offset = Random(f"{participant.study.token}/{participant.pk}").randrange(1, beat)
    return (offset - handed) % beat


def _has_chatted(assignment: Assignment) -> bool:
    return assignment.conversation is not None and assignment.conversation.turns.exists()


def _next_item(participant: Participant) -> Item | None:
    study, mine = participant.study, participant.assignments
    items = study.items.only("number", "is_check", "study", "system", "rival_system")
    unseen = items.filter(~Exists(mine.filter(item=OuterRef("pk")))).order_by("number")
    wanted = unseen.filter(places__gt=0)
    if study.kind == Study.Kind.LIVE:
        # No one pursues a goal twice, and the systems take turns.
        fresh = wanted.exclude(dialogue__in=mine.values("item__dialogue"))
        return fresh.order_by("-places", "number").first()
    item = wanted.filter(number__gt=participant.reached).first() or wanted.first()
    if item and study.check_every and not items_before_check(participant, mine.count()):
        return unseen.filter(is_check=True, is_erased=False).first() or item
    return item


def _assign(item: Item, participant: Participant) -> Assignment:
    study = participant.study
    expires = timezone.now() + lease_of(study)
    assignment = Assignment(item=item, participant=participant, expires=expires)
    # The study's token is known to participants, so the secret key seeds the coin as well.
    coin = salted_hmac("order", f"{study.token}/{item.number}/{participant.number}").digest()[0]
    assignment.is_swapped = study.is_paired and coin < 128
    if item.system and item.rival_system and study.pack:
        # No one owns these, as a socket on either would show which answers first.
        assignment.conversation = start_chat(item.system, study.pack, in_study=True)
        assignment.rival = start_chat(item.rival_system, study.pack, in_study=True)
    elif item.system and study.pack:
        assignment.conversation = start_chat(item.system, study.pack, participant.owner, True)
    assignment.save()
    if not item.is_check:
        Participant.objects.filter(pk=participant.pk).update(reached=item.number)
        Item.objects.filter(pk=item.pk).update(places=F("places") - 1)
    return assignment
