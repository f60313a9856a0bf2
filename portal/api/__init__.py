"""The REST API. Its routes only translate: they call the same services as the pages."""

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI

from dialogue_engine import __version__
from dialogue_engine.errors import InputError
from evaluation.jobs.models import BusyError
from portal.api import agents, annotations, catalog, chats, judging, runs
from portal.api.docs import Docs
from portal.api.tokens import AnyAccount, Researcher

api = NinjaAPI(
    title="Dialogue Portal API",
    version=__version__,
    description="Send your token with each request, as `Authorization: Bearer TOKEN`. "
    "A refusal has its reason in `detail`.",
    auth=AnyAccount(),
    docs=Docs(),
    urls_namespace="api",
)
api.add_router("", catalog.router, tags=["Catalogue"])
api.add_router("", chats.router, tags=["Chat"])
api.add_router("", runs.router, auth=Researcher(), tags=["Runs, for researchers"])
api.add_router("", agents.router, auth=Researcher(), tags=["Agents, for researchers"])
api.add_router("", judging.router, auth=Researcher(), tags=["Judges, for researchers"])
api.add_router("", annotations.router, auth=Researcher(), tags=["Annotations, for researchers"])


@api.exception_handler(InputError)
def refuse(request: HttpRequest, error: InputError) -> HttpResponse:
    status = 429 if isinstance(error, BusyError) else 400
    return api.create_response(request, {"detail": str(error)}, status=status)
