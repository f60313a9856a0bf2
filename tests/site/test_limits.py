"""Each stated limit is refused with its reason, and no page's queries grow with the data."""

import pytest
from django.contrib import admin
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from dialogue_engine.errors import InputError
from evaluation.annotation.services import rate, select_turns
from evaluation.catalog.models import Corpus
from evaluation.conversations import services
from evaluation.jobs.models import BusyError
from evaluation.runs import models as runs
from evaluation.runs.services import plan_run
from portal import throttle
from tests.site.conftest import answered, predicted
from tests.site.studies import Annotator, set_up


def test_one_address_can_join_only_so_often(settings, researcher, run):
    url = reverse("join", args=[set_up(researcher, "review", source=f"run-{run.pk}").token])
    settings.RATE_LIMIT = 2
    addresses = ("192.0.2.1", "192.0.2.1", "192.0.2.1", "192.0.2.2")
    statuses = [Client(REMOTE_ADDR=address).post(url).status_code for address in addresses]
    assert statuses == [302, 302, 429, 302]


def test_guessing_across_accounts_is_throttled(monkeypatch):
    monkeypatch.setattr(throttle, "SIGN_INS", 2)
    tries = [{"username": f"user{n}", "password": "guess"} for n in range(3)]
    *_, last = (Client(REMOTE_ADDR="192.0.2.3").post(reverse("login"), each) for each in tries)
    assert last.status_code == 429 and "sign-ins a minute" in last.text


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MAX_QUEUE", "too many messages"), ("MAX_WAITING", "wait for"), ("MAX_TURNS", "2 turns")],
)
def test_messages_past_a_limit_are_refused(visitor, monkeypatch, limit, message):
    monkeypatch.setattr(services, limit, 2 if limit == "MAX_TURNS" else 1)
    services.send(visitor.chat, "one")
    with pytest.raises(InputError, match=message):
        services.send(visitor.chat, "two")


def test_runs_past_the_queues_depth_are_refused(default_system, monkeypatch):
    monkeypatch.setattr(runs, "MAX_ACTIVE", 1)
    plan_run(runs.Run(system=default_system, corpus=Corpus.named("town")))
    with pytest.raises(BusyError, match="the limit"):
        plan_run(runs.Run(system=default_system, corpus=Corpus.named("town")))


def test_query_counts_do_not_grow_with_the_data(researcher, visitor, run, scored, multiwoz):
    study = set_up(researcher, "review", source=f"run-{run.pk}", overlap=5)
    plain = ("home", "queues", "runs", "leaderboard", "corpora", "studies", "status", "tables")
    urls = [reverse(name) for name in plain]
    urls += [reverse(name, args=[run.pk]) for name in ("run", "errors")]
    urls += [
        reverse(n, args=[study.pk]) for n in ("study", "study_quality", "disputes", "corrections")
    ]
    urls += [reverse("annotator", args=[study.pk, 1])]
    urls += [
        reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        for model in admin.site._registry
    ]

    def grow():
        other = scored(multiwoz, {"test1": predicted("east")})
        select_turns("Some", other, other.slot_errors.values_list("dialogue", "index"))
        set_up(researcher, "review", source=f"run-{other.pk}")
        Annotator(study).answer_all(q1=1 + 2 * study.participants.count() % 5)
        chat = services.start_chat(visitor.chat.system, visitor.chat.pack, researcher.person)
        rate(
            answered(chat, "Book the Woolsack for 2 people for 3 nights from Friday"),
            researcher.person,
            3,
        )

    def counts():
        found = {}
        for url in urls:
            researcher.get(url)
            with CaptureQueriesContext(connection) as queries:
                assert researcher.get(url).status_code == 200
            found[url] = len(queries)
        return found

    grow()
    grow()
    before = counts()
    grow()
    assert counts() == before
