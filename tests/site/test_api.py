import io
import json

import pytest
from django.test import Client
from django.urls import reverse

from evaluation.conversations import tasks
from evaluation.conversations.models import Turn
from evaluation.runs.models import Run
from evaluation.runs.services import work_through
from portal.api import api
from portal.models import ApiToken
from tests.site.conftest import content_of, finished_check, judging_of, predicted
from tests.site.studies import set_up


@pytest.fixture(autouse=True)
def _worker(monkeypatch):
    """No worker can see a test's open transaction, so its task runs in place."""
    monkeypatch.setattr(tasks, "wake_a_worker", lambda: tasks.answer_waiting(Turn.objects.all()))
    monkeypatch.setattr(tasks, "close_old_connections", lambda: None)


def caller(browser):
    return Client(headers={"Authorization": f"Bearer {ApiToken.objects.issue(browser.user)}"})


def post(client, path, **body):
    return client.post(f"/api{path}", body, "application/json")


def test_a_chat(annotator):
    client = caller(annotator)
    key = post(client, "/chats").json()["key"]
    first, again = (
        post(client, f"/chats/{key}/messages", text="A Thai restaurant", key="a") for _ in range(2)
    )
    assert first.json() == again.json() and first.json()["state"] == {
        "restaurant": {"food": "thai"}
    }
    assert client.get(f"/api/chats/{key}").json()["turns"] == [first.json()]
    assert "1,000" in post(client, f"/chats/{key}/messages", text="x" * 1001).json()["detail"]


def test_a_run_from_its_start_to_its_report(researcher):
    client = caller(researcher)
    started = post(client, "/runs", corpus="town", limit=1).json()
    assert (started["status"], started["metrics"]) == ("queued", {})
    assert client.get(f"/api/runs/{started['id']}/report").status_code == 404
    work_through(Run.objects.get())
    done = client.get(f"/api/runs/{started['id']}").json()
    report = json.loads(content_of(client.get(f"/api/runs/{started['id']}/report")))
    assert done["metrics"]["slot_f1"]["value"] == report["metrics"]["slot_f1"]["value"]


def test_predictions_are_scored_and_their_judgements_listed(researcher, multiwoz):
    client, file = caller(researcher), io.StringIO(json.dumps({"test1": predicted("south")}))
    file.name = "theirs.json"
    run = client.post("/api/predictions", {"name": "theirs", "corpus": multiwoz.name, "file": file})
    assert run.json()["metrics"]["joint_goal_accuracy"]["value"] == 0
    url = reverse("review", args=[f"run-{run.json()['id']}", Turn.objects.first().pk])
    researcher.post(url, {"rating": 2, "slot:hotel:area": "north"})
    [judged] = client.get("/api/judgements", {"run": run.json()["id"]}).json()
    assert (judged["rating"], judged["state"]) == (2, {"hotel": {"area": "north"}})


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"corpus": "none"},
        {"corpus": "town\0"},
        {"corpus": "town", "limt": 1},
        {"corpus": "town", "limit": 10**30},
    ],
)
def test_a_bad_request_is_refused_with_a_reason(researcher, body):
    response = post(caller(researcher), "/runs", **body)
    assert response.status_code in (400, 422) and response.json()["detail"]
    assert not Run.objects.exists()


def test_every_route_as_each_role(researcher, annotator, visitor, run):
    assert set_up(researcher, "review", source=f"run-{run.pk}").pk == run.pk
    assert finished_check().pk == judging_of(run).pk == run.pk
    callers = {"annotator": caller(annotator), "researcher": caller(researcher)}
    # A browser's session is no key to the API, so no other site can make it call.
    callers |= {"outsider": Client(headers={"Authorization": "Bearer guess"}), "page": researcher}
    for path, methods in api.get_openapi_schema()["paths"].items():
        url = path.format(id=run.pk, key=visitor.chat.key)
        is_open = path.split("/")[2] in ("systems", "packs", "chats")
        for method in methods:
            for role, client in callers.items():
                body = json.dumps({"text": "hi"} if "messages" in path else {})
                status = client.generic(method.upper(), url, body, "application/json").status_code
                if role in ("outsider", "page"):
                    assert status == 401, (url, role)
                elif "{key}" in path:
                    assert status == 404, (url, role)
                else:
                    adds = method == "post" and path in ("/api/systems", "/api/packs")
                    is_allowed = (is_open and not adds) or role == "researcher"
                    assert status in ((200, 201, 202, 400, 422) if is_allowed else (403,)), (
                        url,
                        role,
                    )


def test_a_token_is_shown_once_and_ends_with_its_account_or_when_replaced(annotator):
    def works(token):
        return (
            Client().get("/api/packs", headers={"Authorization": f"Bearer {token}"}).status_code
            == 200
        )

    old, new = (annotator.post(reverse("account")).context["token"] for _ in range(2))
    assert works(new) and not works(old) and new not in annotator.get(reverse("account")).text
    annotator.user.is_active = False
    annotator.user.save()
    assert not works(new)


def test_the_reference_page_lists_every_route_and_loads_nothing_from_elsewhere(client):
    page = client.get("/api/docs").text
    assert all(path in page for path in client.get("/api/openapi.json").json()["paths"])
    assert "http://" not in page and "https://" not in page
