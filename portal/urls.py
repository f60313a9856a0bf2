from django.contrib import admin
from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy
from django.views.generic import RedirectView

import portal.admin
import portal.workers  # noqa: F401 - the Celery app that views send tasks through
from portal.api import api
from portal.views import (
    accounts,
    annotation,
    branches,
    chat,
    checks,
    comparison,
    conversations,
    corpora,
    explorer,
    home,
    judging,
    packs,
    runs,
)
from portal.views.health import healthz, metrics, readyz, status
from portal.views.studies import adjudication, corrections, design, joining, results, taking_part
from portal.views.tables import tables
from portal.views.training import training_page

change_password = auth.PasswordChangeView.as_view(
    template_name="accounts/password.html", success_url=reverse_lazy("account")
)

urlpatterns = [
    path("", chat.chat, name="home"),
    path("home/", home.overview, name="overview"),
    path("home/samples/<slug:name>/", home.sample, name="sample"),
    path("models/", home.models, name="models"),
    path("chat/new/", chat.new_chat, name="new_chat"),
    path("chat/<uuid:key>/", chat.chat, name="chat"),
    path("chat/<uuid:key>/access/", chat.access, name="chat_access"),
    path("chat/<uuid:key>/delete/", chat.delete_chat, name="delete_chat"),
    path("turns/<int:pk>/", chat.inspector, name="inspector"),
    path("turns/<int:pk>/rate/", chat.rate, name="rate"),
    path("turns/<int:pk>/correct/", branches.correct, name="correct"),
    path("turns/<int:pk>/replay/", branches.replay, name="replay"),
    path("branches/<int:pk>/", branches.branch, name="branch"),
    path("tables/", tables, name="tables"),
    path("tables/<str:name>/", tables, name="tables"),
    path("packs/new/", packs.upload, name="upload_pack"),
    path("packs/drafts/<int:pk>/", packs.preview, name="preview_pack"),
    path("annotate/", annotation.queues, name="queues"),
    path("annotate/<slug:key>/", annotation.next_turn, name="next_turn"),
    path("annotate/<slug:key>/after/<int:after>/", annotation.next_turn, name="next_turn"),
    path("annotate/<slug:key>/<int:pk>/", annotation.review, name="review"),
    path("join/<slug:token>/", joining.welcome, name="join"),
    path("join/<slug:token>/next/", joining.next_item, name="next_item"),
    path("join/<slug:token>/withdraw/", joining.withdraw, name="withdraw"),
    path("side-by-side/", joining.public_arena, name="public_arena"),
    path("items/<int:pk>/", taking_part.item, name="item"),
    path("items/<int:pk>/draft/", taking_part.draft, name="draft"),
    path("items/<int:pk>/exchanges/", taking_part.exchanges, name="exchanges"),
    path("studies/", design.studies, name="studies"),
    path("studies/new/<slug:kind>/", design.new_study, name="new_study"),
    path("studies/new/<slug:kind>/like/<int:like>/", design.new_study, name="new_study"),
    path("studies/precision/", design.precision, name="precision"),
    path("studies/chats-and-queues/", design.chats_and_queues, name="chats_and_queues"),
    path("studies/<int:pk>/", results.study_page, name="study"),
    path("studies/<int:pk>/quality/", results.quality, name="study_quality"),
    path("studies/<int:pk>/annotators/<int:number>/", results.annotator, name="annotator"),
    path("studies/<int:pk>/report.<str:ending>", results.download, name="download_study"),
    path("studies/<int:pk>/disputes/", adjudication.disputes, name="disputes"),
    path("studies/<int:pk>/disputes/<int:number>/", adjudication.adjudicate, name="adjudicate"),
    path("studies/<int:pk>/corrections/", corrections.corrections, name="corrections"),
    path("runs/", runs.runs, name="runs"),
    path("runs/<int:pk>/", runs.run_page, name="run"),
    path("runs/<int:pk>/cancel/", runs.cancel, name="cancel_run"),
    path("runs/<int:pk>/resume/", runs.resume, name="resume_run"),
    path("runs/<int:pk>/report.<str:ending>", runs.download, name="download"),
    path("runs/<int:pk>/retry/", runs.retry, name="retry_run"),
    path("runs/<int:pk>/conversations/", conversations.conversations, name="conversations"),
    path(
        "runs/<int:pk>/conversations/<int:number>/", conversations.conversation, name="conversation"
    ),
    path("runs/<int:pk>/judges/", judging.judges, name="judges"),
    path("runs/<int:pk>/differences/", judging.differences, name="differences"),
    path("judgings/<int:pk>/", judging.judging_page, name="judging"),
    path("checks/<int:pk>/", checks.check_page, name="check"),
    path("checks/<int:pk>/junit.xml", checks.junit, name="check_junit"),
    path("chat/<uuid:key>/case.yaml", checks.case, name="case"),
    path("runs/<int:pk>/errors/", explorer.errors, name="errors"),
    path("runs/<int:pk>/dialogues/<int:dialogue_id>/", explorer.side_by_side, name="side_by_side"),
    path("runs/<int:pk>/versus/<int:other>/", comparison.compare, name="compare"),
    path("trainings/<int:pk>/", training_page, name="training"),
    path("runs/compare/", comparison.table, name="compare_runs"),
    path("leaderboard/", comparison.leaderboard, name="leaderboard"),
    path("corpora/", corpora.corpora, name="corpora"),
    path("corpora/<int:pk>/", corpora.corpus_page, name="corpus"),
    path("corpora/<int:pk>.jsonl", corpora.download, name="download_corpus"),
    path("corpora/dialogues/<int:pk>/", corpora.dialogue_page, name="corpus_dialogue"),
    path("sign-in/", accounts.SignInView.as_view(), name="login"),
    path("sign-out/", auth.LogoutView.as_view(), name="logout"),
    path("password/", change_password, name="password_change"),
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("account/", accounts.account_page, name="account"),
    path("status/", status, name="status"),
    path("api/", api.urls),
    path("healthz", healthz),
    path("readyz", readyz),
    path("metrics", metrics),
    path("favicon.ico", RedirectView.as_view(url="/static/icon.svg")),
    path("admin/", admin.site.urls),
]
