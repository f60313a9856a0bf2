"""Each kind of study in Chromium, from its set-up to its downloaded report."""

import csv
import io
import json
import re

import pytest
from playwright.sync_api import expect

from benchmarks.harness import finished
from tests.stack.pages import PHONE, download, follow, press_and_go, send, sign_in


@pytest.fixture(scope="module")
def run(production):
    api = production.api()
    started = api.post("/runs", json={"corpus": "town", "split": "dev", "limit": 8}).json()
    return finished(api, started["id"])["id"]


@pytest.fixture
def lead(production, new_page):
    return sign_in(new_page(), production)


def opened(lead, name, **fields):
    for label, value in {"Name": name, **fields}.items():
        lead.get_by_label(label, exact=True).fill(str(value))
    follow(lead, "button", "open the study")
    return lead.locator("#invitation").inner_text()


def joined(page, link):
    page.goto(link)
    follow(page, "button", re.compile("I agree|Go on"))
    return page


def report(lead):
    lead.reload()
    tables = json.loads(download(lead, "Report (JSON)"))["tables"]
    return {name: table["rows"] for name, table in tables.items()}


def test_a_turn_review_of_fifty_turns_without_the_mouse(production, run, lead, new_page):
    lead.goto(f"{production.url}/runs/{run}/")
    follow(lead, "button", "Study it")
    link = opened(lead, "Review", Items=50, **{"Items between hidden checks": 0})
    first, second = (joined(new_page(), link) for _ in range(2))

    first.keyboard.press("?")
    expect(first.get_by_role("dialog")).to_contain_text("Skip, or go back")
    first.keyboard.press("Escape")
    first.keyboard.press("c")
    first.keyboard.type("half a thought")
    first.keyboard.press("Escape")
    press_and_go(first, "ArrowRight")  # Before the draft has saved itself
    expect(first.get_by_label("Comment")).to_have_value("")
    press_and_go(first, "ArrowLeft")
    expect(first.get_by_label("Comment")).to_have_value("half a thought")
    for _ in range(50):
        press_and_go(first, "4")
    expect(first.get_by_role("heading")).to_have_text("Thank you")

    for key in ("s", "t", "2", "Escape"):
        second.keyboard.press(key)
    press_and_go(second, "1")
    press_and_go(second, "4")

    follow(lead, "link", "Disagreements")
    follow(lead, "link", "Item 1")
    press_and_go(lead, "2")
    expect(lead.get_by_role("heading", name="0 of 1 still to settle")).to_be_visible()
    found = report(lead)
    rating = next(row for row in found["means"] if "How good" in row["Question"])
    assert (rating["Items"], rating["Mean"]["value"]) == (50, (49 * 4 + 2) / 50)
    assert [row["Items"] for row in found["annotators"]] == [50, 2]
    assert found["estimates"][0]["Estimate"]["value"] == 1


def test_a_pairwise_study_of_where_two_systems_differ(production, run, lead, new_page, tmp_path):
    theirs = (
        production.api().get(f"/runs/{run}/report", params={"format": "predictions.json"}).json()
    )
    for turns in theirs.values():
        turns[0]["state"] = {"hotel": {"name": "zebra lodge"}}
    (tmp_path / "theirs.json").write_text(json.dumps(theirs))
    follow(lead, "link", "Runs")
    follow(lead, "button", "Score a predictions file")
    lead.get_by_label("Name").fill("published")
    lead.get_by_label("Predictions").set_input_files(tmp_path / "theirs.json")
    lead.get_by_label("Corpus").select_option(label="town")
    lead.get_by_label("Split").select_option("dev")
    follow(lead, "button", "Score")
    lead.get_by_text("Compare with").click()
    follow(lead, "link", f"#{run} default")
    follow(lead, "button", "Study them")
    link = opened(lead, "Pairs", Items=4, **{"Items between hidden checks": 0})

    for page in (joined(new_page(), link), joined(new_page(**PHONE), link)):
        for _ in range(4):
            assert not re.search("published|default", page.content())
            is_first = "zebra" in page.locator(".pair section").first.inner_text()
            page.locator(".asking").evaluate("question => question.scrollIntoView()")
            press_and_go(page, "3" if is_first else "1")
    [wins] = report(lead)["win_rates"]
    assert (wins["System"], wins["Items"], wins["Win rate"]["value"]) == (f"#{run} default", 4, 1)
    lead.reload()
    assert r"default & \#" in download(lead, "Tables (LaTeX)")


def test_a_live_task_from_prolific(production, lead, new_page):
    follow(lead, "link", "Studies")
    follow(lead, "button", "Set up a study")
    follow(lead, "link", "Live task")
    lead.get_by_label("default", exact=True).check()
    fields = {
        "Goals": 1,
        "People for each goal and system": 2,
        "Seed": 32,  # One errand: a table at an Indian restaurant
        "Completion code": "C0DE",
    }
    link = opened(lead, "Live", **fields) + "?STUDY_ID=s&SESSION_ID=t&PROLIFIC_PID="

    def answer(page):
        for question in page.locator("[data-question]").all():
            question.get_by_role("radio").last.check()
        follow(page, "button", "Finish this task")
        expect(page.get_by_role("button", name="Return to Prolific")).to_have_attribute(
            "href", re.compile("cc=C0DE")
        )

    diligent, frames = new_page(), []
    diligent.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    goal = joined(diligent, link + "first").locator("#goal").inner_text()
    assert "book" in send(diligent, goal)
    assert "reference" in send(diligent, "yes please")
    assert frames and not re.search("default|tracker|inspect", " ".join(frames).lower())
    answer(diligent)

    send(joined(new_page(), link + "second"), "hello")
    returned = joined(new_page(**PHONE), link + "second")
    expect(returned.locator(".turn.done")).to_have_count(1)
    answer(returned)

    assert report(lead)["means"][0]["Mean"]["value"] == 0.5
    lead.reload()
    rows = list(csv.DictReader(io.StringIO(download(lead, "Every answer (CSV)"))))
    assert [(row["annotator"], row["The goal was met, by the table"]) for row in rows] == [
        ("1", "yes"),
        ("2", "no"),
    ]
