import pytest
from django.urls import reverse
from django.utils import timezone
from msgspec.structs import replace

from dialogue_engine.corpora import read_corpus
from dialogue_engine.responder.templates import TemplateResponder
from evaluation.catalog.models import Corpus, Pack, System
from evaluation.catalog.services import add_corpus
from evaluation.conversations.models import Booking, Turn
from evaluation.jobs.models import LEASE
from evaluation.jobs.working import perform
from evaluation.runs import services
from evaluation.runs.models import Chunk, Run
from evaluation.runs.storage import load
from tests import samples


@pytest.fixture
def plan(monkeypatch):
    monkeypatch.setattr(services, "CHUNK_TURNS", 10)

    def planned(corpus=None, **options):
        corpus = corpus or Corpus.named("town")
        return services.plan_run(
            Run(system=System.named("default"), corpus=corpus, **{"limit": 3} | options)
        )

    return planned


def do(run, chunk, advanced=int):
    perform(run, chunk.pk, lambda claimed: services.work_on(claimed, advanced))


def finish(run):
    for chunk in run.open_steps():
        do(run, chunk)
    run.refresh_from_db()
    return run


def turns_of(run):
    return [[replace(turn, ms={}) for turn in each.turns] for each in load(run)]


def test_a_run_that_is_cancelled_resumed_and_sent_twice_ends_like_any_other(plan, researcher):
    plain, troubled = finish(plan()), plan()
    first, second, *_ = troubled.open_steps()
    do(troubled, first)
    do(troubled, first)
    do(troubled, second, lambda _: researcher.post(reverse("cancel_run", args=[troubled.pk])))
    assert (finish(troubled).status, troubled.chunks.filter(is_stored=True).count()) == (
        "cancelled",
        1,
    )
    researcher.post(reverse("resume_run", args=[troubled.pk]))
    assert "Waiting for a batch worker" in researcher.get(reverse("run", args=[troubled.pk])).text
    assert finish(troubled).report.metrics == plain.report.metrics
    assert turns_of(troubled) == turns_of(plain)
    assert not Booking.objects.exists()


def test_a_run_that_is_resumed_under_its_workers_hands_shows_as_running(plan, researcher):
    run, seen = plan(), set()

    def cancel_and_resume(_):
        for name in ("cancel_run", "resume_run"):
            researcher.post(reverse(name, args=[run.pk]))
        seen.add(Run.objects.get(pk=run.pk).status)
        do(run, chunk, lambda _: seen.add("a second worker"))

    do(run, chunk := run.open_steps()[0], cancel_and_resume)
    assert seen == {"running"} and run.chunks.get(pk=chunk.pk).is_stored


def test_progress_and_time_left(plan, researcher):
    run = plan()
    do(run, run.open_steps()[0])
    page = researcher.get(reverse("run", args=[run.pk]), headers={"HX-Request": "true"}).text
    assert f"{Turn.objects.count()} of {run.turns} turns, about" in page


def test_under_gold_state_the_tracker_is_handed_the_gold_state(plan, multiwoz):
    inputs = {}
    multiwoz.dialogues.filter(key="TEST2").delete()
    gold = multiwoz.dialogues.get(key="TEST1")
    odd = replace(gold.record.turns[0], state={"hotel": {"stars": "5"}})
    gold.record = replace(gold.record, turns=(odd, gold.record.turns[1]))
    gold.save()
    for protocol in ("rollout", "gold-state"):
        [[first, second]] = turns_of(finish(plan(multiwoz, protocol=protocol)))
        inputs[protocol] = second.calls[0].input
        assert first.state != odd.state
        assert "system: try elm lodge , on 555 0100" in inputs[protocol]
    assert "stars 5" in inputs["gold-state"] and "stars 5" not in inputs["rollout"]


def test_a_run_that_breaks_fails_with_its_reason(plan, monkeypatch):
    monkeypatch.setattr(TemplateResponder, "__call__", lambda *_: 1 / 0)
    run = finish(plan())
    assert (run.status, run.error) == ("failed", "ZeroDivisionError: division by zero")


def test_a_chunk_that_keeps_killing_its_worker_fails_the_run(plan):
    run = plan()
    run.chunks.update(attempts=Chunk.MAX_ATTEMPTS, touched=timezone.now() - 2 * LEASE)
    assert "stopped 4 times" in finish(run).error


def test_a_report_says_when_it_scores_training_dialogues(plan, multiwoz, monkeypatch):
    seen = {multiwoz.dialogues.get(key="TEST1").fingerprint}
    monkeypatch.setattr("evaluation.catalog.models.Checkpoint.trained_on", lambda _: seen)
    assert "trained on 1 of these" in finish(plan(multiwoz)).report.warnings[0]


def test_launching_from_the_admin(researcher, imported):
    def launch(corpus, **fields):
        usual = {"system": System.named("default").pk, "split": "test", "protocol": "rollout"}
        return researcher.post(
            reverse("admin:runs_run_add"), usual | {"corpus": corpus.pk} | fields
        )

    assert "cannot serve the corpus sgd" in launch(imported(samples.sgd)).text
    assert "has no test split" in launch(imported(samples.multiwoz22)).text
    assert not Run.objects.exists()
    response = launch(Corpus.named("town"), limit=2)
    assert response.url == reverse("run", args=[Run.objects.get(dialogues=2, status="queued").pk])


def test_a_simulation_from_the_admin(researcher):
    fields = {
        "system": System.named("default").pk,
        "pack": Pack.named("town").pk,
        "count": 6,
        "seed": 3,
    }
    page = researcher.post(reverse("admin:runs_simulation_add"), fields).url
    assert "of about" in researcher.get(page).text
    run = finish(Run.objects.get())
    assert run.report.metrics["task_success"].value >= 0.5 and "bleu" not in run.report.metrics
    assert (run.corpus.splits["test"].turns, Booking.objects.count()) == (Turn.objects.count(), 0)
    assert "stage that first went wrong" in researcher.get(page).text


def test_a_test_run_learns_nothing_from_the_dev_labels(plan, tmp_path):
    files = samples.multiwoz()
    for key in ("DEV1.json", "TEST1.json"):
        files["MW/data.json"][key] = dialogue = samples.multiwoz_dialogue("I want the Elm Lodge.")
        dialogue["log"][1]["metadata"]["hotel"]["semi"] = {"name": "elm lodge hotel"}
    corpus = add_corpus("spelt", read_corpus(samples.write(tmp_path, files)))
    test, dev = (finish(plan(corpus, split=split)) for split in ("test", "dev"))
    assert turns_of(test)[0][0].state == turns_of(dev)[0][0].state
