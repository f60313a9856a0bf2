"""A visitor's and a shop owner's first minutes, and every page under axe-core."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.harness import finished
from tests.stack.pages import PHONE, follow, press_and_go, send, sign_in

PLANTS = """Our stock;;;

Name;Light;Price;Capacity
Boston Fern;shade;£12;3
Aloe;sun;£8;5
Ivy;shade;£6;9
Jade;sun;£15;2
"""
SET_UP = """
from evaluation.studies.design import Plan, create_study
from evaluation.training.services import Options, plan_training
made = [create_study(plan) for plan in (
    Plan("review", "review", {0}, sample=1),
    Plan("pairwise", "pairwise", runs=({0}, {1}), sample=1),
    Plan("live", "live", systems=("default",), sample=1),
    Plan("whole", "conversation", {0}, sample=1),
    Plan("arena", "arena", systems=("default", "gradbot"), is_public=True),
)]
plan_training("planned", Options("tracker", ("town",)))
print(*(each.token for each in made))
"""


def test_a_visitor_on_a_phone_books_a_hotel_a_dinner_and_a_taxi_between_them(embedded, new_page):
    page = new_page(**PHONE)
    page.goto(embedded.url)
    send(page, "hi, I need a cheap guesthouse in the north")
    send(page, "great, book it for 2 people, 2 nights from friday")
    assert "reference" in send(page, "yes")
    send(page, "and somewhere thai for dinner")
    send(page, "book it for the same people on the same day at 7:30pm")
    assert "reference" in send(page, "yes please")
    send(page, "now a taxi from the hotel to the restaurant, in time for dinner")
    taxi = send(page, "ok")
    assert re.search("from Thistledown Cottage to Lemongrass Wharf.*19:30.*reference", taxi)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_shop_owner_uploads_a_spreadsheet_and_talks_to_their_own_bot(embedded, page, tmp_path):
    (tmp_path / "plants.csv").write_text(PLANTS, "utf-8-sig")
    sign_in(page, embedded)
    follow(page, "link", "Tables")
    follow(page, "button", "Upload your own")
    page.get_by_label("Name").fill("garden")
    page.get_by_label("Spreadsheet").set_input_files(tmp_path / "plants.csv")
    follow(page, "button", "Upload")
    follow(page, "button", "Publish")
    follow(page, "button", "Chat about these")
    assert "£8" in send(page, "What is the price of the Aloe?")
    send(page, "Please reserve 2")
    assert re.search(r"\b[A-Z0-9]{8}\b", send(page, "yes"))


def test_no_page_has_a_serious_fault_of_accessibility(embedded, new_page):
    api, axe, faults, seen = embedded.api(), Axe(), [], set()
    runs = [api.post("/runs", json={"corpus": "town", "limit": 3}).json()["id"] for _ in range(2)]
    for run in runs:
        finished(api, run)
    tokens = embedded.shell(SET_UP.format(*runs)).split()

    def check(page):
        for scheme, width in (("light", 1280), ("dark", 390)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            # Colours must have finished changing before their contrast is measured.
            page.evaluate(
                "document.getAnimations().forEach(a => a.transitionProperty && a.finish())"
            )
            faults.extend(
                (page.url, scheme, fault["id"], [node["html"][:90] for node in fault["nodes"][:3]])
                for fault in axe.run(page).response["violations"]
                if fault["impact"] in ("serious", "critical")
            )
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults.append((page.url, "is wider than the screen"))

    guest = new_page()
    for path in ("/sign-in/", "/nowhere/", "/api/docs", f"/join/{tokens[0]}/"):
        guest.goto(embedded.url + path)
        check(guest)
    for token, key in zip(tokens, ("3", "1", "", "", ""), strict=True):
        guest.goto(f"{embedded.url}/join/{token}/")
        follow(guest, "button", "Start")
        check(guest)
        if key:
            guest.locator(".asking").evaluate("question => question.scrollIntoView()")
            press_and_go(guest, key)
    page = sign_in(new_page(), embedded)
    page.goto(f"{embedded.url}/tables/town/")
    follow(page, "button", "Chat about these")
    send(page, "I need a cheap guesthouse in the north")
    expect(page.get_by_role("log")).to_contain_text("Thistledown")  # Screen readers announce a log.
    page.get_by_role("button", name="Edit", exact=True).last.click()
    expect(page.get_by_role("button", name="Replay")).to_be_visible()
    check(page)

    # Then one page of every kind that a researcher's links lead to.
    left = [embedded.url + "/"]
    while left:
        page.goto(left.pop())
        check(page)
        for url in page.eval_on_selector_all("a[href]", "links => links.map(a => a.href)"):
            kind = re.sub(r"[?#].*|(?<=[/-])[\d]+|[\da-f-]{24,}", "", url)
            kind = re.sub(r"admin/\w+/\w+/(?=$|/)", "admin/model/", kind)
            if url.startswith(embedded.url) and kind not in seen and "." not in kind.split("/")[-1]:
                seen.add(kind)
                left.append(url)
    assert len(seen) > 35
    assert not faults, "\n".join(map(str, faults))
