"""These tests run the portal as users do: in real processes, with the real model."""

import lzma
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.harness import Portal
from benchmarks.servers import Services
from tests.stack import servers
from tests.stored.make import FOLDER

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def embedded(tmp_path_factory):
    started = Portal(tmp_path_factory.mktemp("embedded"))
    started.serve()
    yield started
    started.stop()


@pytest.fixture(scope="package")
def production(tmp_path_factory):
    """Its workers have data folders of their own, as they would on other hosts."""
    with ExitStack() as stack:
        started = Portal(tmp_path_factory.mktemp("production"))
        own = stack.enter_context(Services(servers.program).running())
        started.services = {"database": own.database, "broker": own.broker}
        started.environment = own.variables | {
            "PORTAL_STORAGE_DIR": str(started.folder / "storage")
        }
        stack.callback(started.stop)
        started.serve()
        for queue in ("chat", "batch"):
            started.work(queue)
        yield started


@pytest.fixture(params=["embedded", "production"])
def portal(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="package")
def browser():
    chromium = servers.program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def new_page(browser):
    """Each page has its own cookies. No script may fail, and the content policy block nothing."""
    pages, faults = [], []

    def note(line):
        # axe-core's own styles, which have no address, are blocked too.
        if "Content Security" in line.text and line.location["url"]:
            faults.append((line.location["url"], line.text))

    def opened(**options):
        pages.append(page := browser.new_page(**options))
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", note)
        return page

    yield opened
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    """A prepared data folder with no server."""
    prepared = Portal(tmp_path_factory.mktemp("commands"))
    prepared.run("shell", "-c", "pass").check_returncode()
    return prepared


@pytest.fixture
def stored_portal(request, tmp_path):
    """A portal on the database that a release has left."""
    old = Portal(tmp_path)
    old.release = getattr(request, "param", "0.1.0")
    (tmp_path / "data").mkdir()
    stored = (FOLDER / f"{old.release}.sqlite3.xz").read_bytes()
    (tmp_path / "data/portal.sqlite3").write_bytes(lzma.decompress(stored))
    yield old
    old.stop()


@pytest.fixture
def services():
    """The variables of an empty PostgreSQL and a Redis."""
    with Services(servers.program).running() as own:
        yield own.variables
