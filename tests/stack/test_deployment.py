"""What docs/deployment.md tells an operator to do."""

import os
import re
import signal
import ssl
import subprocess
import time
from contextlib import suppress
from html import unescape
from http.client import HTTPConnection
from urllib.error import HTTPError
from urllib.request import Request

import httpx2
import pytest
import yaml
from websockets.sync.client import connect

from benchmarks.harness import ROOT, Portal, Visitor, say, wait_until
from tests.stack import servers


def test_djangos_deployment_check_is_clean_behind_tls(commands):
    public = Portal(commands.folder, {"PORTAL_URL": "https://portal.example.org"})
    checked = public.run("check", "--deploy", "--fail-level", "WARNING")
    assert checked.returncode == 0, checked.stderr


def test_only_a_researcher_may_send_a_large_body(embedded):
    large = {"files": {"file": ("large.json", b" " * 3 * 1024**2)}}
    form = {"name": "large", "corpus": "town"}
    assert embedded.api().post("/predictions", data=form, **large).status_code == 400
    stated = {"Content-Length": str(3 * 1024**2), "Authorization": "Bearer guess"}
    with pytest.raises(HTTPError, match="413"):
        Visitor(embedded).browser.open(Request(f"{embedded.url}/api/predictions", b"", stated))


def test_moving_from_sqlite_to_postgresql_and_starting_the_stack(stored_portal, services):
    old = stored_portal
    api = old.api()
    old.serve()
    paths = ("/runs/1/report", "/studies/1/report", "/judgements")
    before = [api.get(path).raise_for_status().json() for path in paths]
    old.stop()

    new = Portal(old.folder, services)
    new.port = old.port
    dump = "dumpdata -e contenttypes -e auth.permission -e admin --format jsonl -o all.jsonl"
    for portal, command in ((old, dump), (new, "migrate"), (new, "loaddata all.jsonl")):
        done = portal.run(*command.split())
        assert done.returncode == 0, done.stderr
    stack = subprocess.Popen([*new.program, "stack", "--port", str(new.port)], env=new.env())
    try:
        wait_until(new.is_healthy, lambda: "the stack did not start", 90)
        assert [api.get(path).json() for path in paths] == before
        chat = api.post("/chats", json={}).json()["key"]
        assert api.post(f"/chats/{chat}/messages", json={"text": "hi"}).json()["status"] == "done"
    finally:
        stack.terminate()
    assert stack.wait(30) == 0
    with pytest.raises(httpx2.TransportError):
        api.get("/packs")


def test_children_end_with_a_parent_that_is_killed(tmp_path, services):
    portal = Portal(tmp_path, services)
    portal.shell(
        "from evaluation.training.services import Options, plan_training\n"
        "plan_training('long', Options('tracker', ('town',), steps=10**6), is_queued=True)"
    )
    command = [*portal.program, "stack", "--port", str(portal.port)]
    stack = subprocess.Popen(command, env=portal.env(), start_new_session=True)

    def family():
        listed = subprocess.run(
            ["ps", "-o", "stat=,args=", "-s", str(stack.pid)], capture_output=True
        )
        return [line for line in listed.stdout.decode().splitlines() if not line.startswith("Z")]

    try:
        wait_until(lambda: "train_job" in str(family()) and portal.is_healthy(), family, 180)
        stack.kill()
        wait_until(lambda: not family(), family, 60)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(stack.pid, signal.SIGKILL)
        stack.wait()


def test_two_web_processes_share_a_rate_limit_and_are_not_ready_without_workers(tmp_path, services):
    first, second = (Portal(tmp_path, services | {"PORTAL_RATE_LIMIT": "3"}) for _ in range(2))
    token = first.api().headers["Authorization"].split()[1]
    with first.serving(), second.serving():
        statuses = [
            p.client(token).post("/chats", json={}).status_code for p in [first, second] * 2
        ]
        assert statuses == [201, 201, 201, 429]
        ready = first.api().get(f"{first.url}/readyz")
        assert (ready.status_code, ready.text) == (503, "no worker serves the chat queue")


def test_behind_caddy_a_chat_works_and_an_idle_connection_stays_open(tmp_path, request):
    portal = Portal(tmp_path)
    caddy = servers.Caddy(tmp_path, portal.port)
    portal.environment["PORTAL_URL"] = caddy.url
    caddy.start()
    request.addfinalizer(caddy.kill)
    tls = ssl.create_default_context(cafile=caddy.authority)
    with portal.serving(), httpx2.Client(verify=tls, trust_env=False, timeout=60) as browser:
        # Caddy keeps such a connection for two minutes, and uvicorn by itself for five seconds.
        idle = HTTPConnection("127.0.0.1", portal.port)
        idle.request("GET", "/healthz")
        idle.getresponse().read()
        began = time.monotonic()

        path = unescape(re.findall(r'ws-connect="([^"]+)"', browser.get(caddy.url).text)[0])
        assert all(cookie.secure for cookie in browser.cookies.jar)
        cookies = {"Cookie": "; ".join(map("=".join, browser.cookies.items()))}
        about = {"origin": caddy.url, "additional_headers": cookies, "ssl": tls, "proxy": None}
        with connect(caddy.url.replace("https", "wss") + path, **about) as chat:
            assert "Thistledown" in say(chat, "A cheap guesthouse in the north")

        time.sleep(max(0, began + 6 - time.monotonic()))
        idle.request("GET", "/readyz")
        assert idle.getresponse().read() == browser.get(f"{caddy.url}/readyz").content == b"ok"


def test_a_storage_without_its_package_is_refused_at_once(commands):
    storage = {"PORTAL_STORAGE": '{"BACKEND": "absent.backends.s3.S3Storage"}'}
    [line] = Portal(commands.folder, storage).run("backup", "x.zip").stderr.splitlines()
    assert "django-storages[s3]" in line


def test_compose_passes_on_every_documented_variable():
    rows = re.findall(r"^\| (`[A-Z_]+`.*?) \|", (ROOT / "docs/deployment.md").read_text(), re.M)
    documented = set(re.findall("[A-Z_]+", " ".join(rows))) - {"PORTAL_DATA_DIR"}  # The volume
    for name, service in yaml.safe_load((ROOT / "compose.yaml").read_text())["services"].items():
        if "build" in service:
            assert len(documented) > 10 and documented <= service["environment"].keys(), name
