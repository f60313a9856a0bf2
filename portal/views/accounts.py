from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.db import transaction
from django.dispatch import receiver
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare

from evaluation.conversations.models import Conversation
from portal.accounts import owner_key, setup_token, visitor_key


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


@receiver(user_logged_in)
def keep_chats(request: HttpRequest, user: User, **_: Any) -> None:
    """Chats begun before signing in stay with the person."""
    mine = Conversation.objects.owned_by(visitor_key(request.session))
    mine.update(owner=owner_key(user, request.session))
