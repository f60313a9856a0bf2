"""What docs/deployment.md tells an operator to do."""

import subprocess
from urllib.error import HTTPError
from urllib.request import Request

import httpx2
import pytest

from benchmarks.harness import Portal, Visitor, wait_until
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


def test_moving_from_sqlite_to_postgresql_and_starting_the_stack(stored_portal, request):
    old, services = stored_portal, (servers.PostgreSQL(), servers.Redis())
    for service in services:
        service.start()
        request.addfinalizer(service.kill)
    api = old.api()
    old.serve()
    paths = ("/runs/1/report", "/studies/1/report", "/judgements")
    before = [api.get(path).raise_for_status().json() for path in paths]
    old.stop()

    new = Portal(old.folder, {"DATABASE_URL": services[0].url, "REDIS_URL": services[1].url})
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
