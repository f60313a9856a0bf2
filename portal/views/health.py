"""How the portal is doing: for a supervisor, a load balancer, Prometheus and a researcher."""

from statistics import median

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from portal import monitoring
from portal.accounts import researcher_required
from portal.faults import what_is_away
from portal.models import ApiToken, Worker

_UNITS = {"chat": "messages", "batch": "steps", "train": "trainings"}


def healthz(request: HttpRequest) -> HttpResponse:
    """The server listens for requests only once its own models are loaded."""
    return _verdict(what_is_away())


def readyz(request: HttpRequest) -> HttpResponse:
    return _verdict("\n".join(monitoring.faults()))


def metrics(request: HttpRequest) -> HttpResponse:
    token = request.headers.get("Authorization", "").partition(" ")[2]
    is_scraper = token and constant_time_compare(token, settings.METRICS_TOKEN)
    if not (is_scraper or getattr(ApiToken.objects.user_of(token), "is_staff", False)):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(monitoring.PortalCollector()), CONTENT_TYPE_LATEST)


@researcher_required
def status(request: HttpRequest) -> HttpResponse:
    times = [1000 * seconds for seconds in monitoring.reply_times()]
    context = {
        "faults": monitoring.faults(),
        "is_embedded": settings.EMBEDDED,
        "workers": Worker.objects.alive().order_by("name"),
        "queues": [(load, _UNITS[load.queue]) for load in monitoring.loads()],
        "latency": times and (len(times), median(times), times[int(0.95 * len(times))]),
    }
    return render(request, "status.html", context)


def _verdict(fault: str) -> HttpResponse:
    return HttpResponse(fault or "ok", "text/plain", status=503 if fault else 200)
