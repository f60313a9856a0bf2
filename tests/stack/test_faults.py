"""Whatever is killed, a run ends with the same report, and nothing accepted is lost or doubled."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx2
import pytest

from benchmarks.harness import finished, wait_until

RUN = {"corpus": "town", "split": "train", "limit": 20}
BOOK = "Book the Woolsack for 2 people for 3 nights from Friday"


@pytest.fixture(scope="module")
def undisturbed(production):
    api = production.api()
    return finished(api, api.post("/runs", json=RUN).json()["id"])["metrics"]


def restart(portal, name):
    if name in getattr(portal, "services", ()):
        portal.services[name].kill()
        time.sleep(1)
        portal.services[name].start()
    else:
        portal.kill(name)
        portal.serve() if name == "server" else portal.work(name)


@contextmanager
def run_held_up(portal):
    """Keep a separate batch worker from finishing before the blow falls."""
    worker = portal.processes.get("batch")
    if worker:
        worker.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        if worker:
            worker.send_signal(signal.SIGCONT)


def insist(api, chat):
    """Send one message under one key until it is answered, as a client would."""
    for _ in range(200):
        with suppress(httpx2.HTTPError):
            response = api.post(f"/chats/{chat}/messages", json={"text": "Yes", "key": "only"})
            if response.is_success:
                return response.json()
        time.sleep(0.3)
    raise TimeoutError


@pytest.mark.parametrize(
    ("stack", "victim"),
    [("production", v) for v in ("batch", "chat", "broker", "database", "server")]
    + [("embedded", "server")],
)
def test_a_run_and_a_booking_outlive(request, undisturbed, stack, victim):
    portal = request.getfixturevalue(stack)
    api = portal.api()
    chat = api.post("/chats", json={}).json()["key"]
    api.post(f"/chats/{chat}/messages", json={"text": BOOK}).raise_for_status()
    run = api.post("/runs", json=RUN).json()["id"]
    wait_until(lambda: api.get(f"/runs/{run}").json()["turns_done"], portal.log, 60)
    with ThreadPoolExecutor() as pool, run_held_up(portal):
        reply = pool.submit(insist, api, chat)
        wait_until(lambda: api.get(f"/chats/{chat}").json()["turns"][1:], portal.log, 60)
        assert api.get(f"/runs/{run}").json()["status"] == "running"
        restart(portal, victim)
    assert "hotel-book(ref)" in reply.result()["acts"]
    ended = finished(api, run)
    assert (ended["error"], ended["metrics"]) == ("", undisturbed)
    counts = (
        f"Turn.objects.filter(conversation__key='{chat}').count()",
        f"Booking.objects.filter(conversation__key='{chat}').count()",
        f"Turn.objects.filter(conversation__run={run}).count()",
    )
    assert portal.shell(f"print({', '.join(counts)})") == f"2 1 {ended['turns']}"


def test_a_task_delivered_twice_to_two_workers_counts_once(production, undisturbed):
    production.work("batch", "second")
    api = production.api()
    twice = (
        "import portal.workers\n"
        "from evaluation.jobs import queues\nfrom evaluation.runs import services\n"
        "run = services.plan_run(Run(system=System.named('default'), "
        "corpus=Corpus.named('town'), split='train', limit=20))\n"
        "queues.dispatch(run), queues.dispatch(run), print(run.pk)"
    )
    ended = finished(api, int(production.shell(twice)))
    production.kill("second")
    assert ended["metrics"] == undisturbed


def test_a_run_that_always_fails_ends_with_its_reason_and_blocks_nothing(production, undisturbed):
    api = production.api()
    production.shell(
        "c = Checkpoint.named('default'); c.pk, c.name, c.location = None, 'lost', 'gone'\n"
        "c.save(); System.objects.create(name='lost', tracker=c)"
    )
    broken, sound = (
        api.post("/runs", json=RUN | {"system": name}).json()["id"] for name in ("lost", "default")
    )
    assert "no longer there" in finished(api, broken)["error"]
    ended = finished(api, sound)
    assert (ended["error"], ended["metrics"]) == ("", undisturbed)


def test_a_worker_that_ends_a_task_while_the_broker_is_away_hears_the_next(production):
    api, broker = production.api(), production.services["broker"]
    first = api.post("/runs", json=RUN).json()["id"]
    wait_until(lambda: api.get(f"/runs/{first}").json()["turns_done"], production.log, 60)
    broker.kill()
    stored = f"print(Run.objects.get(pk={first}).chunks.filter(is_stored=True).count())"
    wait_until(lambda: int(production.shell(stored)), production.log, 60)
    time.sleep(1)
    broker.start()
    api.post(f"/runs/{first}/cancel").raise_for_status()
    second = api.post("/runs", json=RUN | {"limit": 1}).json()["id"]
    wait_until(lambda: api.get(f"/runs/{second}").json()["metrics"], production.log, 40)
