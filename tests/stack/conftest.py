"""These tests run the portal as users do: in real processes, with the real model."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.harness import Portal
from tests.stack import servers


@pytest.fixture(scope="package", params=["embedded", "postgresql-and-redis"])
def portal(request, tmp_path_factory):
    with ExitStack() as stack:
        started = Portal(tmp_path_factory.mktemp("portal"))
        if request.param != "embedded":
            started.environment = {
                "DATABASE_URL": stack.enter_context(servers.postgresql()),
                "REDIS_URL": stack.enter_context(servers.redis()),
            }
        stack.callback(started.stop)
        started.serve()
        for queue in ("chat", "batch") if started.environment else ():
            started.work(queue)
        yield started


@pytest.fixture
def page():
    chromium = servers.program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        opened, faults = browser.new_page(), []
        opened.set_default_timeout(60_000)
        opened.on("pageerror", faults.append)
        opened.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        yield opened
        browser.close()
    assert not faults


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    """A prepared data folder with no server."""
    prepared = Portal(tmp_path_factory.mktemp("commands"))
    prepared.run("shell", "-c", "pass").check_returncode()
    return prepared
