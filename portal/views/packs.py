"""An owner's pages: uploading a spreadsheet, and seeing what was understood before it goes live."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from dialogue_engine.errors import InputError
from evaluation.catalog import packs
from evaluation.catalog.models import PackDraft, System
from evaluation.catalog.services import system_for
from evaluation.conversations.models import Conversation
from evaluation.conversations.services import start_chat
from portal.accounts import account, person_of, researcher_required
from portal.forms.packs import ChoicesForm, UploadForm
from portal.transcript import transcript


@researcher_required
@require_http_methods(["GET", "HEAD", "POST"])
def upload(request: HttpRequest) -> HttpResponse:
    replaced = request.GET.get("replace", "")
    form = UploadForm(initial={"name": replaced, "replace": bool(replaced)})
    if request.method == "POST":
        form = UploadForm(request.POST, request.FILES)
        if form.is_valid():
            form.draft.owner = account(request)
            packs.save_draft(form.draft)
            return redirect("preview_pack", form.draft.pk)
    drafts = PackDraft.objects.filter(owner=account(request)).only("name", "file_name", "created")
    context = {"form": form, "replaced": replaced, "drafts": drafts.order_by("-pk")}
    return render(request, "packs/upload.html", context)


@researcher_required
@require_http_methods(["GET", "HEAD", "POST"])
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    draft = PackDraft.objects.defer("data").filter(pk=pk).first()
    if draft is None:
        messages.info(request, "That upload has been published or discarded.")
        return redirect("admin:catalog_pack_changelist")
    if "discard" in request.POST:
        packs.discard(draft)
        return redirect("upload_pack")
    form = ChoicesForm(draft, request.POST or None)
    if form.is_valid():
        try:
            return _apply(request, draft, form)
        except InputError as error:
            form.add_error(None, str(error))
            draft.refresh_from_db()
    chat = _trial_chat(request, draft)
    context = {"draft": draft, "form": form, "conversation": chat}
    return render(request, "packs/preview.html", context | {"turns": chat and transcript(chat)})


def _apply(request: HttpRequest, draft: PackDraft, form: ChoicesForm) -> HttpResponse:
    # The fields go by the columns' places, which another tab's change may have moved.
    if request.POST.get("digest") != draft.trial.digest:
        messages.warning(request, "This upload was changed elsewhere. Please check it again.")
        return redirect("preview_pack", draft.pk)
    if form.has_changed():
        packs.read_draft(draft, form.choices())
        packs.save_draft(draft)
    if "publish" not in request.POST:
        draft.trial.conversation_set.all().delete()
        return redirect("preview_pack", draft.pk)
    pack = packs.publish(draft, "is_public" in request.POST)
    messages.success(request, f"Version {pack.version} of {pack} is published.")
    return redirect("tables", pack.name)


def _trial_chat(request: HttpRequest, draft: PackDraft) -> Conversation | None:
    """Like a study's chat, it only acts bookings out, and is listed nowhere."""
    person = person_of(request).stored()
    if chat := draft.trial.conversation_set.filter(owner=person).first():
        return chat
    system = system_for(draft.trial, System.objects.all())
    return start_chat(system, draft.trial, person, in_study=True) if system else None
