import pytest
from asgiref.sync import async_to_sync
from django.contrib.auth.models import User
from django.test import Client

from dialogue_engine.corpora import read_corpus
from evaluation.annotation.models import Batch, Source
from evaluation.catalog.models import Corpus, Pack, System
from evaluation.catalog.services import add_corpus
from evaluation.conversations import services
from evaluation.conversations.answering import answer_waiting
from evaluation.conversations.models import Turn
from evaluation.gates.models import Check
from evaluation.judging.models import Judging
from evaluation.people.models import Person
from evaluation.runs.models import Run
from evaluation.runs.storage import Stored
from evaluation.runs.uploads import add_upload, read_upload
from tests import samples

PASSWORD = "a long enough password"


@pytest.fixture(autouse=True)
def _database(db):
    """Every test here uses the database."""


def signed_in(name, is_researcher=False):
    client = Client()
    client.user = User.objects.create_user(
        name, password=PASSWORD, is_staff=is_researcher, is_superuser=is_researcher
    )
    client.person = Person(user=client.user).stored()
    client.force_login(client.user, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def researcher():
    return signed_in("researcher", is_researcher=True)


@pytest.fixture
def annotator():
    return signed_in("annotator")


@pytest.fixture
def visitor():
    """A visitor who has had one reply."""
    client = Client()
    client.chat = open_chat(client)
    client.turn = answered(client.chat, "I need a cheap guesthouse in the north")
    return client


def open_chat(client):
    """Store the draft that the chat page offers, as its first message would."""
    chat = client.get("/").context["conversation"]
    chat.owner = chat.owner.stored()
    chat.save()
    return chat


def answered(conversation, text):
    turn = services.send(conversation, text)
    answer_waiting(Turn.objects.all())
    turn.refresh_from_db()
    return turn


@pytest.fixture
def imported(tmp_path):
    def corpus(layout):
        name = layout.__name__
        return add_corpus(name, read_corpus(samples.write(tmp_path / name, layout())))

    return corpus


@pytest.fixture
def multiwoz(imported):
    return imported(samples.multiwoz)


@pytest.fixture
def scored(tmp_path):
    def run(corpus, content, name="predictions.json"):
        path = samples.write(tmp_path, {name: content}) / name
        made = Run(name="theirs", corpus=corpus)
        return add_upload(made, read_upload(made, path, name))

    return run


def predicted(area="north", **more):
    """Predictions for one of the sample MultiWOZ dialogues. They are right by default."""
    hotel = {"area": area, "price range": "cheap", **more}
    return [
        {"response": "try [value_name] , on [value_phone] .", "state": {"hotel": hotel}},
        {
            "response": "your reference is [value_reference] .",
            "state": {"hotel": hotel | {"people": 2}, "train": {"leave": "9:15 am"}},
        },
    ]


@pytest.fixture
def run(scored, multiwoz):
    return scored(multiwoz, {"test1": predicted(), "test2": predicted("south")})


def finished_check():
    system, pack = System.named("default"), Pack.named("town")
    return Check.objects.create(cases=[], system=system, pack=pack, status="done")


def judging_of(run):
    batch = Batch.objects.create(run=run, source=Source.JUDGE, is_model=True, questions=())
    return Judging.objects.create(batch=batch, status="done")


def as_shown(response):
    """What a browser would post for a review form that is left as it is."""
    form = response.context["form"]
    data = {field.name: field.value() for field in form if field.value()}
    parts = ("service", "intent", "slot", "value")
    return data | {f"act_{part}": [getattr(act, part) for act in form.acts] for part in parts}


def content_of(download):
    async def read():
        return b"".join([block async for block in download.streaming_content])

    return async_to_sync(read)()


@pytest.fixture
def default_system():
    return System.named("default")


@pytest.fixture
def town_run():
    """The sample corpus's own dev turns, as if a system had predicted them."""
    corpus = Corpus.named("town")
    made = Run(name="oracle", corpus=corpus, split="dev", origin="oracle.jsonl")
    rows = corpus.dialogues.filter(split="dev")
    return add_upload(made, [Stored(row, row.record.turns) for row in rows])
