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
    assert returned.locator("#goal").evaluate("goal => goal.scrollHeight <= goal.clientHeight")
    answer(returned)

    assert report(lead)["means"][0]["Mean"]["value"] == 0.5
    lead.reload()
    rows = list(csv.DictReader(io.StringIO(download(lead, "Every answer (CSV)"))))
    assert [(row["annotator"], row["The goal was met, by the table"]) for row in rows] == [
        ("1", "yes"),
        ("2", "no"),
    ]


def made(portal, **design):
    return portal.api().post("/studies", json={"name": "Pilot"} | design).raise_for_status().json()


def answers(portal, study):
    report = portal.api().get(f"/studies/{study['id']}/report", params={"format": "jsonl"})
    return [json.loads(line)["answers"]["values"] for line in report.text.splitlines()[1:]]


def test_a_prolific_visit_from_its_link_to_its_return_with_an_answer_given_offline(
    production, run, lead, page
):
    design = {"kind": "review", "source": run, "quota": 2, "completion_code": "C0DE"}
    study = made(production, **design)
    lead.goto(f"{production.url}/studies/{study['id']}/")
    # Prolific fills the placeholders in. The browser's own stand-in takes the return.
    link = re.sub(r"{{%(\w+)%}}", r"id\1", lead.locator("#prolific").text_content())
    page.route("https://app.prolific.com/**", lambda route: route.fulfill(body="Submitted"))
    press_and_go(joined(page, link), "4")

    page.context.set_offline(True)
    page.keyboard.press("2")
    expect(page.locator("#draft-status")).to_contain_text("will be sent")
    with page.expect_navigation():
        page.context.set_offline(False)
    follow(page, "button", "Return to Prolific")
    assert page.url == "https://app.prolific.com/submissions/complete?cc=C0DE"
    assert [each["q1"] for each in answers(production, study)] == [4, 2]
    assert "idPROLIFIC_PID,idSTUDY_ID,idSESSION_ID,finished" in download(lead, "Who to pay")


def test_keys_answer_only_what_is_in_view_and_can_type_ten(production, run, new_page):
    scales = [{"text": f"Scale {n}", "kind": "scale", "options": "0 to 10"} for n in range(6)]
    study = made(production, kind="review", source=run, questions=scales)
    page = joined(new_page(viewport={"width": 1200, "height": 500}), study["link"])
    for typed in ("10", "0", "1", "9", "10"):
        asking = page.locator(".asking legend")
        expect(asking).to_be_in_viewport()
        before = asking.inner_text()
        page.keyboard.type(typed)
        expect(asking).not_to_have_text(before)
    press_and_go(page, "3")
    [given] = answers(production, study)
    assert [given[f"q{n}"] for n in range(1, 7)] == [10, 0, 1, 9, 10, 3]


def test_a_visitor_compares_two_systems_on_a_phone(production, new_page):
    production.run("add_system", "--name", "twin", "--tracker", "default").check_returncode()
    made(production, kind="arena", systems=["default", "twin"], is_public=True)
    page = new_page(**PHONE)
    page.goto(production.url)
    follow(page, "link", "Side by side")
    follow(page, "button", "I agree")
    for turns, text in enumerate(("A cheap guesthouse in the north", "Its phone number?"), 1):
        page.get_by_label("Your message").fill(text)
        page.keyboard.press("Enter")
        expect(page.locator(".bubble.system:not(.typing)")).to_have_count(2 * turns)
    assert "twin" not in page.content()
    page.get_by_label("A is better").check()
    follow(page, "button", "Vote")
    expect(page.get_by_role("heading", name="was twin")).to_be_visible()
