from statistics import median

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from redis import Redis, RedisError

from evaluation.conversations.models import Turn
from portal.accounts import researcher_required
from portal.models import Worker
from portal.workers import waiting_in

_RECENT_TURNS = 200
_UNITS = {"chat": "messages", "batch": "chunks", "train": "trainings"}


def healthz(request: HttpRequest) -> HttpResponse:
    """The server listens for requests only once its own models are loaded."""
    away = _what_is_away()
    return HttpResponse(away or "ok", "text/plain", status=503 if away else 200)


@researcher_required
def status(request: HttpRequest) -> HttpResponse:
    workers = list(Worker.objects.alive().order_by("name"))
    recent = Turn.objects.filter(answered__isnull=False).order_by("-answered")[:_RECENT_TURNS]
    taken = recent.values_list(F("answered") - F("queued"), flat=True)
    times = sorted(1000 * each.total_seconds() for each in taken)
    context = {
        "away": _what_is_away(),
        "is_embedded": settings.EMBEDDED,
        "workers": workers,
        "queues": [
            (name, unit, waiting_in(name), sum(worker.queue == name for worker in workers))
            for name, unit in _UNITS.items()
        ],
        "latency": times and (len(times), median(times), times[int(0.95 * len(times))]),
    }
    return render(request, "status.html", context)


def _what_is_away() -> str:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        if settings.REDIS_URL:
            with Redis.from_url(settings.REDIS_URL, socket_timeout=2) as redis:
                redis.ping()
    except (DatabaseError, InterfaceError):
        return "the database is away"
    except RedisError:
        return "the broker is away"
    return ""
