"""Fills a portal with synthetic runs, chats and ratings. It runs inside the portal's own shell."""

from itertools import cycle, islice
from random import Random
from uuid import uuid4

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from msgspec.structs import replace

from dialogue_engine import dialogue
from dialogue_engine.corpora.corpus import Corpus as ReadCorpus
from evaluation.annotation.models import Judgement, Source
from evaluation.annotation.questions import Answers
from evaluation.bulk import insert_rows
from evaluation.catalog.models import SAMPLE, Corpus, Pack, System
from evaluation.catalog.services import add_corpus
from evaluation.conversations.models import Conversation, Turn
from evaluation.people.models import Person
from evaluation.runs.models import Run
from evaluation.runs.storage import Stored
from evaluation.runs.uploads import add_upload
from evaluation.studies import design
from evaluation.studies.models import Assignment, Item, Participant
from evaluation.studies.plans import Plan

_ANNOTATORS = 20
_OPEN_ITEMS = 300


@transaction.atomic
def fill(turns: int) -> None:
    """Two runs have a tenth of the turns each, and chats the rest. One in fifty is rated."""
    random, town = Random(0), Corpus.named("town")
    samples = list(town.dialogues.values_list("record", flat=True))
    size = sum(len(sample.turns) for sample in samples) / len(samples)
    copies = enumerate(islice(cycle(samples), round(turns / 10 / size)))
    dialogues = [replace(each, id=f"d{number}", split="dev") for number, each in copies]
    corpus = add_corpus("large", ReadCorpus(SAMPLE, "other", town.schema, dialogues), town.pack)
    runs = [_run(corpus, name, random) for name in ("first", "second")]
    _chats(list(islice(cycle(samples), round(turns * 0.8 / size))))
    _study(runs[0], turns // 50, random)
    rated = Turn.objects.of_run(runs[0]).values_list("pk", "conversation")[: turns // 50]
    about = {
        "source": Source.STARS,
        "author": Person(user=User.objects.get(username="lead")).stored(),
    }
    Judgement.objects.bulk_create(
        Judgement(
            turn_id=pk,
            conversation_id=chat,
            rating=(stars := random.randint(1, 5)),
            answers=Answers({"rating": float(stars)}),
            **about,
        )
        for pk, chat in rated
    )


def _run(corpus: Corpus, name: str, random: Random) -> Run:
    def predicted(turn: dialogue.Turn) -> dialogue.Turn:
        wrong = {**(turn.state or {}), "hotel": {"area": "west"}}
        return replace(turn, state=wrong) if random.random() < 0.3 else turn

    stored = [Stored(row, list(map(predicted, row.record.turns))) for row in corpus.dialogues.all()]
    return add_upload(Run(name=name, corpus=corpus, split="dev"), stored)


def _chats(dialogues: list[dialogue.Dialogue]) -> None:
    system, pack = System.named("default"), Pack.named("town")
    pin = system.pin()
    people = Person.objects.bulk_create(Person(token=uuid4().hex) for _ in dialogues)
    chats = Conversation.objects.bulk_create(
        Conversation(system=system, pin=pin, pack=pack, owner=person) for person in people
    )
    rows = (
        (chat.pk, index, Turn.Status.DONE.value, msgspec.json.encode(turn).decode())
        for chat, each in zip(chats, dialogues, strict=True)
        for index, turn in enumerate(each.turns)
    )
    insert_rows(Turn, "conversation_id index status record", rows)


def _study(run: Run, ratings: int, random: Random) -> None:
    study = design.create_study(Plan("Large", "review", run.pk, sample=ratings // 2 + _OPEN_ITEMS))
    people = Participant.objects.bulk_create(
        Participant(study=study, number=number + 1) for number in range(_ANNOTATORS)
    )

    def answers(item: Item) -> Answers:
        is_right = random.random() < 0.8
        values = {"state": is_right, "acts": 1, "q1": random.randint(2, 5)}
        fixed = None if is_right else {**(item.outputs[0].state or {}), "hotel": {"area": "east"}}
        return Answers(
            {k: float(v) for k, v in values.items()} | {"q2": (random.randrange(5),)}, fixed
        )

    done = study.items.filter(is_check=False, number__lte=ratings // study.overlap)
    about = {"status": Assignment.Status.DONE, "expires": timezone.now(), "seconds": 9}
    places = [(item, person) for item in done for person in random.sample(people, study.overlap)]
    judgements = Judgement.objects.bulk_create(
        Judgement(
            source=Source.STUDY,
            study=study,
            conversation_id=item.conversation_id,
            turn_id=item.turn_id,
            answers=answers(item),
        )
        for item, _ in places
    )
    Assignment.objects.bulk_create(
        Assignment(item=item, participant=person, judgement=judgement, **about)
        for (item, person), judgement in zip(places, judgements, strict=True)
    )
    done.update(places=0)
