from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.db import transaction
from django.dispatch import receiver
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare

from evaluation.annotation.models import Judgement
from evaluation.conversations.models import Conversation
from evaluation.studies import participants
from portal.accounts import account, setup_token, visitor_key
from portal.models import ApiToken


@transaction.atomic
def setup(request: HttpRequest, token: str) -> HttpResponse:
    expected = setup_token()
    if expected is None or not constant_time_compare(token, expected):
        raise Http404
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if form.is_valid():
        form.instance.is_staff = form.instance.is_superuser = True
        login(request, form.save(), "django.contrib.auth.backends.ModelBackend")
        messages.success(request, "Welcome. You are this portal's first researcher.")
        return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


@login_required
def account_page(request: HttpRequest) -> HttpResponse:
    user, token = account(request), ""
    if "revoke" in request.POST:
        ApiToken.objects.filter(user=user).delete()
    elif request.method == "POST":
        token = ApiToken.objects.issue(user)
    context = {"token": token, "issued": ApiToken.objects.filter(user=user).first()}
    return render(request, "accounts/account.html", context)


@receiver(user_logged_in)
def keep_chats(request: HttpRequest, user: User, **_: Any) -> None:
    """Chats and studies begun before signing in stay with the person."""
    if visitor := visitor_key(request):
        owner = f"user:{user.pk}"
        stars = Judgement.objects.filter(annotator=None, turn__conversation__owner=visitor)
        stars.exclude(turn__judgements__annotator=user).update(annotator=user)
        Conversation.objects.owned_by(visitor).update(owner=owner)
        participants.sign_in(visitor, owner, user)
