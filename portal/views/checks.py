"""A suite check's page, and a chat saved as a case for one."""

from functools import partial

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dialogue_engine.suites import write_case
from evaluation.conversations.models import Conversation
from evaluation.gates.models import Check
from evaluation.gates.services import write_junit
from portal.accounts import researcher_required
from portal.files import attachment
from portal.jobs import cancel_or_resume
from portal.visibility import readable_turns

_MOST_SHOWN = 100


@researcher_required
def check_page(request: HttpRequest, pk: int) -> HttpResponse:
    check = get_object_or_404(Check, pk=pk)
    if request.method == "POST":
        cancel_or_resume(request, check)
        return redirect("check", pk)
    return render(request, "runs/check.html", {"job": check, "failed": check.failed[:_MOST_SHOWN]})


@researcher_required
def junit(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    return junit_of(pk)


def junit_of(pk: int) -> StreamingHttpResponse:
    check = get_object_or_404(Check, pk=pk, status=Check.Status.DONE)
    return attachment(f"check {pk}", "xml", "application/xml", partial(write_junit, check))


def case(request: HttpRequest, key: str) -> StreamingHttpResponse:
    """Whoever may read a chat's turns may save them."""
    chat = get_object_or_404(Conversation, key=key, in_study=False)
    if not (turns := readable_turns(request).filter(conversation=chat).records()):
        raise Http404
    written = write_case(turns[0].utterance[:80], turns, chat.working_pack()).encode()
    return attachment("case", "yaml", "application/yaml", lambda file: file.writelines([written]))
