"""The portal's vital signs. They are read from the database, so any web process can give them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count, F, Sum
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from evaluation.catalog.models.served import Spending
from evaluation.conversations.models import Turn
from evaluation.jobs.models import Job
from evaluation.jobs.queues import job_models
from portal.faults import FULL_DISK, disk_is_full, what_is_away
from portal.models import Worker
from portal.workers import QUEUES, waiting_in

_RECENT_TURNS = 200
_QUANTILES = (0.5, 0.95, 0.99)


class Load(NamedTuple):
    queue: str
    waiting: int
    workers: int


def loads() -> list[Load]:
    workers = Counter(Worker.objects.alive().values_list("queue", flat=True))
    return [Load(queue, waiting_in(queue), workers[queue]) for queue in QUEUES]


def reply_times() -> list[float]:
    """Return the seconds that the latest chat turns took, from the quickest."""
    recent = Turn.objects.filter(answered__isnull=False).order_by("-answered")[:_RECENT_TURNS]
    taken = recent.values_list(F("answered") - F("queued"), flat=True)
    return sorted(each.total_seconds() for each in taken)


def faults() -> list[str]:
    """Return why the portal is not ready. A full disk stands alone, as it silences workers."""
    if disk_is_full():
        return [FULL_DISK]
    if away := what_is_away():
        return [away]
    return [
        f"no worker serves the {queue} queue"
        for queue, waiting, workers in loads()
        if not workers and (waiting or queue == "chat")
    ]


class PortalCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("portal_ready", "1 if /readyz finds no fault", float(not faults()))
        yield from _queues()
        yield from _turns()
        yield _jobs()
        yield _tokens()


def _queues() -> Iterator[Metric]:
    depth = GaugeMetricFamily("portal_queue_depth", "Work still to do", labels=["queue"])
    workers = GaugeMetricFamily("portal_workers", "Workers that are alive", labels=["queue"])
    for load in loads():
        depth.add_metric([load.queue], load.waiting)
        workers.add_metric([load.queue], load.workers)
    yield from (depth, workers)


def _turns() -> Iterator[Metric]:
    about = f"From a message to its reply, over the last {_RECENT_TURNS} chat turns"
    latency = GaugeMetricFamily("portal_turn_latency_seconds", about, labels=["quantile"])
    times = reply_times()
    for quantile in _QUANTILES if times else ():
        latency.add_metric([str(quantile)], times[int(quantile * len(times))])
    yield latency
    failed = Turn.objects.filter(status=Turn.Status.FAILED).count()
    yield GaugeMetricFamily("portal_failed_turns", "Chat turns that stand as failed", failed)


def _jobs() -> Metric:
    jobs = GaugeMetricFamily("portal_jobs", "Stored jobs", labels=["kind", "status"])
    for model in job_models():
        counts = dict(model._default_manager.order_by().values_list("status").annotate(Count("pk")))
        for status in Job.Status.values:
            jobs.add_metric([str(model._meta.model_name), status], counts.get(status, 0))
    return jobs


def _tokens() -> Metric:
    about = "Tokens that served models have read and written"
    tokens = CounterMetricFamily("portal_model_tokens", about, labels=["model", "direction"])
    totals = Spending.objects.values_list("model__name")
    for model, read, written in totals.annotate(Sum("input_tokens"), Sum("output_tokens")):
        tokens.add_metric([model, "input"], read)
        tokens.add_metric([model, "output"], written)
    return tokens
