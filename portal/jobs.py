"""The buttons of templates/parts/job.html."""

from django.http import HttpRequest

from evaluation.jobs.models import Job
from evaluation.jobs.queues import dispatch


def cancel_or_resume(request: HttpRequest, job: Job) -> None:
    if "cancel" in request.POST:
        job.cancel()
    elif "resume" in request.POST:
        job.resume()
        dispatch(job)
