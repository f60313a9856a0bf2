"""Many at once, on real PostgreSQL."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import httpx2

from benchmarks.harness import finished
from tests.samples import write

PEOPLE = 8


def at_once(work, each):
    barrier = Barrier(len(each))

    def started_together(one):
        barrier.wait()
        return work(one)

    with ThreadPoolExecutor(len(each)) as pool:
        return list(pool.map(started_together, each))


def post(client, url, **data):
    return client.post(url, data=data | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})


def test_each_item_gets_exactly_its_overlap_when_all_ask_at_once(production):
    api = production.api()
    run = finished(api, api.post("/runs", json={"corpus": "town", "limit": 3}).json()["id"])["id"]
    design = {"name": "Race", "kind": "review", "source": run, "sample": 6, "overlap": 3}
    study = api.post("/studies", json=design | {"check_every": 0}).json()

    def take_part(person):
        person.get(study["link"])
        page = post(person, study["link"])
        while "/items/" in page.url.path:
            url = page.url
            # A double click
            page, _ = at_once(lambda _, url=url: post(person, url, visit=0, q1=4), range(2))
        return page.raise_for_status()

    about = {"trust_env": False, "timeout": 60, "follow_redirects": True}
    at_once(take_part, [httpx2.Client(**about) for _ in range(PEOPLE)])
    lines = api.get(f"/studies/{study['id']}/report", params={"format": "jsonl"}).text.splitlines()
    rows = list(map(json.loads, lines[1:]))
    assert Counter(row["item"] for row in rows) == dict.fromkeys(range(1, 7), 3)
    assert {(row["counts"], len(row["history"])) for row in rows} == {(True, 1)}


def test_the_last_seats_go_to_one_party_whichever_worker_answers(production, tmp_path, settings):
    town = settings.FIXTURES_DIR / "packs" / "town"
    files = {name: (town / name).read_text() for name in ("schema.json", "settings.json")}
    pack = write(tmp_path / "one.zip", files | {"restaurant.csv": "name,capacity\nlittle orchid,3"})
    production.run("import_pack", pack, "--name", "one table").check_returncode()
    production.work("chat", "second chat")
    api = production.api()
    chats = [api.post("/chats", json={"pack": "one table"}).json()["key"] for _ in range(PEOPLE)]
    message = {"text": "Book a table at Little Orchid for 2 people on Friday at 19:00"}
    for key in chats:
        api.post(f"/chats/{key}/messages", json=message).raise_for_status()
    yes = {"text": "Yes"}
    replies = at_once(lambda key: api.post(f"/chats/{key}/messages", json=yes).json(), chats)
    production.kill("second chat")
    assert [reply["status"] for reply in replies] == ["done"] * PEOPLE
    assert sum("restaurant-book(ref)" in reply["acts"] for reply in replies) == 1
