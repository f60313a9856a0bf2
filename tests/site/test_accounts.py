from django.contrib.auth.models import User
from django.urls import reverse

from portal.accounts import setup_path
from tests.site.conftest import PASSWORD

NEW = {"username": "first", "password1": PASSWORD, "password2": PASSWORD}


def test_the_setup_link_works_once(client):
    path = setup_path()
    assert client.get(path.replace(path[-3:], "zz/")).status_code == 404
    client.post(path, NEW)
    assert User.objects.get().is_staff
    assert client.post(path, NEW | {"username": "second"}).status_code == 404
    assert setup_path() is None


def test_a_chat_follows_its_visitor_into_their_account_and_no_further(visitor, annotator):
    page = reverse("chat", args=[visitor.chat.key])
    visitor.post(reverse("login"), {"username": "annotator", "password": PASSWORD})
    assert annotator.get(page).status_code == 200
    visitor.post(reverse("logout"))
    assert visitor.get(page).status_code == 404


def test_guessing_a_password_is_throttled(client, annotator):
    for _ in range(8):
        client.post(reverse("login"), {"username": "annotator", "password": "wrong"})
    assert (
        client.post(reverse("login"), {"username": "annotator", "password": PASSWORD}).status_code
        == 429
    )


def test_a_researcher_adds_an_annotator(researcher):
    researcher.post(reverse("admin:auth_user_add"), NEW)
    added = User.objects.get(username="first")
    assert added.check_password(PASSWORD) and not (added.is_staff or added.is_superuser)


def test_the_admin_has_a_way_to_sign_out(researcher):
    assert f'action="{reverse("logout")}"' in researcher.get(reverse("admin:index")).text
