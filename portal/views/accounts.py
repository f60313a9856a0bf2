from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from portal.accounts import account, setup_token
from portal.models import ApiToken


class SignInView(LoginView):
    template_name = "accounts/login.html"

    def get_default_redirect_url(self) -> str:
        return reverse("overview" if self.request.user.is_staff else "home")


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
        return redirect("overview")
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
