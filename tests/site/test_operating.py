"""What the portal tells its operator, and how it shares work between unlike workers."""

import errno
import shutil
from contextlib import contextmanager

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.urls import reverse
from prometheus_client.parser import text_string_to_metric_families

from evaluation.catalog.models import Corpus, LanguageModel
from evaluation.conversations import services
from evaluation.conversations.models import Turn
from evaluation.runs import services as runs
from evaluation.runs.models import Run
from portal import faults, workers
from portal.models import ApiToken, Worker
from tests.site.conftest import signed_in
from tests.site.studies import set_up


def report(queue, device="CPU"):
    Worker.objects.report(queue + device, queue=queue, device=device, loaded=0, is_busy=False)


@pytest.fixture(autouse=True)
def _no_full_disk_is_remembered(monkeypatch):
    monkeypatch.setattr(faults, "_full_at", [-float("inf")])


@contextmanager
def database_that_cannot_grow():
    """SQLite then fails as it does on a full disk."""
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA max_page_count = 1")
    try:
        yield
    finally:
        connection.connection.execute("PRAGMA max_page_count = 1073741823")


def test_readiness_needs_a_chat_worker_and_one_for_any_work_that_waits(client, default_system):
    assert (client.get("/healthz").status_code, client.get("/readyz").status_code) == (200, 503)
    report("chat")
    assert client.get("/readyz").text == "ok"
    runs.plan_run(Run(system=default_system, corpus=Corpus.named("town"), limit=1))
    assert client.get("/readyz").text == "no worker serves the batch queue"


def test_a_disk_without_room_is_named(researcher, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert researcher.get("/readyz").text == "the disk is full"
    assert "the disk is full" in researcher.get(reverse("status")).text


def test_a_write_that_finds_no_room_is_not_blamed_on_the_database(researcher, run):
    form = {"name": "x", "source": f"run-{run.pk}", "instructions": "x" * 10_000}
    with database_that_cannot_grow():
        for _ in range(50):  # Until the free pages are used up
            if isinstance(page := set_up(researcher, "review", **form), str):
                break
    assert "disk is full" in page and faults.disk_is_full()


def test_a_command_ends_on_a_full_disk_with_one_line(monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(ApiToken.objects, "issue", fail)
    signed_in("someone")
    with pytest.raises(CommandError, match="the disk is full"):
        call_command("create_token", "someone")


def test_metrics_need_a_token_and_tell_of_turns_queues_and_tokens(visitor, annotator, settings):
    def scrape(token):
        return visitor.get("/metrics", headers={"Authorization": f"Bearer {token}"})

    assert {scrape(t).status_code for t in ("", ApiToken.objects.issue(annotator.user))} == {401}
    settings.METRICS_TOKEN = "secret"
    Turn.objects.filter(pk=services.send(visitor.chat, "one").pk).update(status="failed")
    services.send(visitor.chat, "two")
    model = LanguageModel.objects.create(name="m", url="http://127.0.0.1:1/v1")
    for day in ("2026-01-01", "2026-01-02"):
        model.spending.create(day=day, input_tokens=20, output_tokens=3)
    families = text_string_to_metric_families(scrape("secret").text)
    found = {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}
    assert found["portal_queue_depth", "chat"] == found["portal_failed_turns",] == 1
    assert found["portal_model_tokens_total", "input", "m"] == 40
    assert found["portal_turn_latency_seconds", "0.95"] > 0 == found["portal_ready",]


def test_jobs_go_to_workers_with_a_gpu_while_there_are_any():
    def queue():
        return workers.app.amqp.router.route({}, "batch_step")["queue"].name

    report("batch")
    assert queue() == "batch"
    report("batch", "GPU")
    assert queue() == "batch-gpu"


def test_a_run_keeps_to_the_runtime_that_began_it(default_system, monkeypatch, settings):
    used, assemble = [], runs.assemble

    def noting(system, pack, desk, models):
        used.append(models.runtime_name())
        settings.MODEL_RUNTIME = "transformers"  # The next chunk's worker
        return assemble(system, pack, desk, models)

    settings.MODEL_RUNTIME = "onnxruntime"
    monkeypatch.setattr(runs, "assemble", noting)
    monkeypatch.setattr(runs, "CHUNK_TURNS", 1)
    run = runs.plan_run(Run(system=default_system, corpus=Corpus.named("town"), limit=2))
    runs.work_through(run)
    assert used == [run.origin] * 2 == ["onnxruntime"] * 2
