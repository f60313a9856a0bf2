"""What an account leaves behind, and that no later account inherits it."""

from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from evaluation.conversations.models import Conversation
from tests.site.conftest import answered, open_chat
from tests.site.studies import Annotator, set_up, tables


def test_a_new_account_with_a_leavers_id_gets_nothing_of_theirs(researcher, annotator, run):
    chat = open_chat(annotator)
    answered(chat, "Hello")
    study = set_up(researcher, "review", source=f"run-{run.pk}")
    item = (person := Annotator(study, annotator)).assignment
    person.answer_all(q1=4)
    before, url = (
        tables(researcher, study),
        reverse("admin:auth_user_delete", args=[annotator.user.pk]),
    )
    assert "without their name" in researcher.get(url).text
    assert researcher.post(url, {"post": "yes"}).status_code == 302

    assert not Conversation.objects.filter(pk=chat.pk).exists()
    assert tables(researcher, study) == before and study.participants.get().name == ""
    newcomer = Client()
    heir = User.objects.create(pk=annotator.user.pk, username="newcomer")
    newcomer.force_login(heir, "django.contrib.auth.backends.ModelBackend")
    assert newcomer.get(reverse("item", args=[item.pk])).status_code == 404
