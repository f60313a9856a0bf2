"""Every page and API call, on a small database and on one with a million turns."""

import re
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import httpx2

from benchmarks.commands import cost
from benchmarks.harness import PASSWORD, Portal, Rows

SIZES = 10_000, 1_000_000
_SAVES = 150
_PAGES = """
/ /tables/ /annotate/ /annotate/chats/ /annotate/run-1/ /turns/9/ /turns/9/correct/ /status/
/runs/ /runs/1/ /runs/1/errors/ /runs/1/errors/?slot=area /runs/1/dialogues/200/ /runs/1/versus/2/
/leaderboard/ /corpora/ /corpora/2/ /corpora/dialogues/200/
/studies/ /studies/new/review/ /studies/new/pairwise/ /studies/new/live/ /studies/1/
/studies/1/quality/ /studies/1/annotators/1/ /studies/1/disputes/ /studies/1/disputes/1/
/studies/1/corrections/ /admin/ /admin/conversations/chat/ /admin/conversations/booking/
/admin/annotation/judgement/ /admin/runs/run/ /admin/catalog/corpus/
/api/docs /api/runs /api/runs/1 /api/runs/1/report /api/judgements /api/studies
/api/studies/1/report /studies/new/conversation/ /studies/new/arena/ /studies/new/review/like/1/
/studies/precision/?margin=5&sample=100 /studies/chats-and-queues/ /annotate/unsure-run-1/
/metrics /runs/1/conversations/ /runs/1/conversations/?q=thai /runs/1/judges/
""".split()
_DOWNLOADS = "/runs/1/report.jsonl /runs/1/report.xlsx /studies/1/report.answers.csv".split()


def measure(folder: Path, shared: dict[str, str]) -> Rows:
    small, large = (dict(times(Portal(folder / str(n), shared), n)) for n in SIZES)
    for what in small:
        yield (
            what,
            f"{1000 * small[what]:,.0f} ms; with a million turns {1000 * large[what]:,.0f} ms",
        )


def times(portal: Portal, turns: int) -> Iterator[tuple[str, float]]:
    portal.folder.mkdir()
    headers = portal.api().headers
    portal.shell(f"from benchmarks.filling import fill; fill({turns})")
    if "DATABASE_URL" in portal.environment:  # As PostgreSQL would by itself, within a minute
        portal.shell("import django.db; django.db.connection.cursor().execute('ANALYZE')")
    with portal.serving():
        about = {"follow_redirects": True, "trust_env": False, "timeout": 600}
        browser = httpx2.Client(base_url=portal.url, headers=headers, **about)  # type: ignore[arg-type]
        _post(browser, browser.get("/sign-in/"), username="lead", password=PASSWORD)
        for path in _PAGES + _DOWNLOADS:
            get = partial(browser.get, path)
            yield path, min(_seconds(get) for _ in range(1 if path in _DOWNLOADS else 2))
        yield "Save and next, 95th percentile", _saving(browser)
    for command in (("chat",), ("evaluate", "--corpus", "town", "--limit", "1")):
        yield f"`{' '.join(command)}`", cost(portal, *command).seconds


def _saving(browser: httpx2.Client) -> float:
    """From posting an item's answers to holding the next item's page."""
    link = re.findall(r"/join/\w+/", browser.get("/studies/1/").text)[0]
    page, taken = _post(browser, browser.get(link)), []
    for _ in range(_SAVES):
        before, started = page.url, time.perf_counter()
        page = _post(browser, page, visit="0", q1="4")
        taken.append(time.perf_counter() - started)
        if page.url == before:
            raise RuntimeError("the answers were not saved")
    return statistics.quantiles(taken, n=20)[-1]


def _post(browser: httpx2.Client, page: httpx2.Response, **data: str) -> httpx2.Response:
    data["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
    return browser.post(page.url, data=data).raise_for_status()


def _seconds(get: Callable[[], httpx2.Response]) -> float:
    started = time.perf_counter()
    get().raise_for_status()
    return time.perf_counter() - started
