"""Many at once, on real PostgreSQL."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import httpx2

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


def test_one_gets_the_last_item_and_a_rating_posted_at_once_is_one_row(production):
    token = production.shell(
        "from evaluation.studies import design, questions\n"
        "study = Study(name='Race', kind='live', overlap=1, questions=())\n"
        "print(design.start_live(study, Pack.named('town'), [System.named('default')], 1).token)"
    )
    about = {"base_url": production.url, "trust_env": False, "timeout": 60}
    people = [httpx2.Client(**about) for _ in range(PEOPLE)]
    for person in people:
        person.get(f"/join/{token}/")
        post(person, f"/join/{token}/")
    offers = at_once(lambda person: person.get(f"/join/{token}/next/"), people)
    assert sorted(offer.status_code for offer in offers) == [200] * (PEOPLE - 1) + [302]

    [(winner, url)] = [
        (p, o.headers["location"]) for p, o in zip(people, offers, strict=True) if o.is_redirect
    ]
    pk = re.search(r"\d+", url)[0]
    mine = f"Assignment.objects.get(pk={pk})"
    production.shell(
        f"from evaluation.conversations.services import send; send({mine}.conversation, 'hi')"
    )
    saves = at_once(lambda _: post(winner, url, visit=0, opened=0), range(4))
    assert {save.status_code for save in saves} == {302}
    assert (
        production.shell(f"a = {mine}; print(a.status, a.revisions.count(), a.item.places)")
        == "done 1 0"
    )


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
