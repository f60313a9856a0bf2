"""Every page, as each role."""

import pytest
from django.contrib import admin
from django.core.management import call_command
from django.test import Client
from django.urls import URLPattern, reverse

from evaluation.catalog.models import System
from evaluation.conversations.models import Branch
from evaluation.training.options import Options
from evaluation.training.services import plan_training
from portal.urls import urlpatterns
from tests.site.conftest import finished_check, judging_of
from tests.site.studies import Annotator, set_up

OUTSIDER, OWNER, ANNOTATOR, RESEARCHER = ROLES = ("outsider", "owner", "annotator", "researcher")
EVERYONE, STAFF = set(ROLES), {ANNOTATOR, RESEARCHER}
STUDY_TABS = ("study", "study_quality", "disputes", "corrections")


def test_who_can_open_what(visitor, annotator, researcher, run, town_run):
    turn, dialogue = visitor.turn.pk, run.conversations.first().gold_id
    training = plan_training("mine", Options("tracker", ("town",)))
    branch = Branch.objects.create(turn=visitor.turn, owner=annotator.person)
    study = set_up(researcher, "review", source=f"run-{town_run.pk}", sample=3)
    item = Annotator(study, visitor).assignment.pk
    arena = set_up(researcher, "arena", systems=[s.pk for s in System.objects.all()], is_public=1)
    vote = Annotator(arena, visitor).assignment.pk
    pages = {
        ("public_arena",): EVERYONE,
        ("exchanges", vote): {OWNER},
        ("withdraw", study.token): EVERYONE,
        ("precision",): {RESEARCHER},
        ("chats_and_queues",): {RESEARCHER},
        ("join", study.token): EVERYONE,
        ("join", "guess"): set(),
        ("next_item", study.token): EVERYONE,
        ("item", item): {OWNER},
        ("studies",): {RESEARCHER},
        ("new_study", "live"): {RESEARCHER},
        **{(name, study.pk): {RESEARCHER} for name in STUDY_TABS},
        ("annotator", study.pk, 1): {RESEARCHER},
        ("adjudicate", study.pk, 1): {RESEARCHER},
        ("download_study", study.pk, "json"): {RESEARCHER},
        ("account",): STAFF,
        ("status",): {RESEARCHER},
        ("branch", branch.pk): {ANNOTATOR},
        ("download_corpus", run.corpus_id): {RESEARCHER},
        ("home",): EVERYONE,
        ("overview",): {RESEARCHER},
        ("models",): {RESEARCHER},
        ("tables",): EVERYONE,
        ("tables", "multiwoz"): STAFF,
        ("login",): EVERYONE,
        ("chat", visitor.chat.key): {OWNER},
        ("inspector", turn): STAFF | {OWNER},
        ("correct", turn): STAFF,
        ("chat_access", visitor.chat.key): {OWNER},
        ("queues",): STAFF,
        ("next_turn", "chats"): STAFF,
        ("review", "chats", turn): STAFF,
        ("password_change",): STAFF,
        ("setup", "guess"): set(),
        ("runs",): {RESEARCHER},
        ("run", run.pk): {RESEARCHER},
        ("download", run.pk, "json"): {RESEARCHER},
        ("errors", run.pk): {RESEARCHER},
        ("conversations", run.pk): {RESEARCHER},
        ("conversation", run.pk, run.conversations.first().pk): {RESEARCHER},
        ("check", (check := finished_check()).pk): {RESEARCHER},
        ("check_junit", check.pk): {RESEARCHER},
        ("judges", run.pk): {RESEARCHER},
        ("differences", run.pk): {RESEARCHER},
        ("judging", judging_of(run).pk): {RESEARCHER},
        ("case", visitor.chat.key): STAFF | {OWNER},
        ("side_by_side", run.pk, dialogue): {RESEARCHER},
        ("compare", run.pk, run.pk): {RESEARCHER},
        ("compare_runs",): {RESEARCHER},
        ("leaderboard",): {RESEARCHER},
        ("corpora",): {RESEARCHER},
        ("upload_pack",): {RESEARCHER},
        ("preview_pack", 1): {RESEARCHER},
        ("corpus", run.corpus_id): {RESEARCHER},
        ("corpus_dialogue", dialogue): {RESEARCHER},
        ("training", training.pk): {RESEARCHER},
        ("admin:index",): {RESEARCHER},
    }
    actions = {
        ("draft", item): {OWNER},
        ("item", item): {OWNER},
        ("corrections", study.pk): {RESEARCHER},
        ("annotator", study.pk, 1): {RESEARCHER},
        ("adjudicate", study.pk, 1): {RESEARCHER},
        ("study", study.pk): {RESEARCHER},
        ("replay", turn): STAFF,
        ("rate", turn): {OWNER},
        ("cancel_run", run.pk): {RESEARCHER},
        ("resume_run", run.pk): {RESEARCHER},
        ("retry_run", run.pk): {RESEARCHER},
        ("sample", "agent"): {RESEARCHER},
        ("sample", "guess"): set(),
        ("new_chat",): EVERYONE,
        ("delete_chat", visitor.chat.key): {OWNER},
    }
    clients = dict(zip(ROLES, (Client(), visitor, annotator, researcher), strict=True))
    for method, table in (("get", pages), ("post", actions)):
        for (name, *args), allowed in table.items():
            for role in (OUTSIDER, ANNOTATOR, RESEARCHER, OWNER):
                url = reverse(name, args=args)
                response = getattr(clients[role], method)(url, {"rating": 3, "visit": 0})
                to_sign_in = "?next=" in response.headers.get("Location", "")
                assert (response.status_code < 400 and not to_sign_in) == (role in allowed), (
                    url,
                    role,
                )
    named = {pattern.name for pattern in urlpatterns if isinstance(pattern, URLPattern)}
    assert named - {key[0] for key in pages | actions} == {None, "logout"}


def test_every_admin_page_opens(researcher, visitor, run):
    visitor.post(reverse("rate", args=[visitor.turn.pk]), {"rating": 3})
    for model in admin.site._registry:
        prefix = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        listing = researcher.get(reverse(f"{prefix}_changelist"))
        assert listing.status_code == 200
        assert researcher.get(reverse(f"{prefix}_add")).status_code in (200, 403)
        for row in listing.context["cl"].result_list[:2]:
            assert researcher.get(reverse(f"{prefix}_change", args=[row.pk])).status_code == 200
            assert researcher.get(reverse(f"{prefix}_delete", args=[row.pk])).status_code in (
                200,
                403,
            )


def test_a_post_needs_its_csrf_token():
    assert Client(enforce_csrf_checks=True).post(reverse("new_chat")).status_code == 403


def test_pages_allow_only_their_own_scripts():
    assert "default-src 'self'" in Client().get("/").headers["Content-Security-Policy"]


def test_the_migrations_match_the_models():
    try:
        call_command("makemigrations", "--check", "--dry-run")
    except SystemExit:
        pytest.fail("a model has changed without a migration")
