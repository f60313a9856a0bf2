import csv
import json
import re

from playwright.sync_api import expect

from benchmarks.harness import PASSWORD
from tests.stack.pages import download, press_and_go, send


def test_the_four_jobs(portal, page):
    # A visitor chats, books and rates.
    page.goto(portal.url)
    page.get_by_role("button", name="cheap guesthouse").click()
    expect(page.locator("#inspector")).to_contain_text("2 matching hotel rows")
    assert "3 nights?" in send(page, "Yes, book it for 2 people for 3 nights from Friday")
    assert re.search(r"reference is \w{8}", send(page, "yes please"))
    page.locator("#turn-1").get_by_label("Rate this reply 4 of 5").click()
    expect(page.locator("#turn-1 [aria-pressed=true]")).to_have_attribute("value", "4")
    page.reload()
    expect(page.locator("#connection")).to_have_text("connected")
    expect(page.locator(".turn")).to_have_count(3)
    expect(page.locator("#turn-1 [aria-pressed=true]")).to_have_attribute("value", "4")

    # The first researcher signs up, and corrects a turn in the chat.
    page.goto(re.search(r"http\S+/setup/\S+", portal.log())[0])
    page.get_by_label("Username").fill("researcher")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create the account").click()
    page.get_by_role("link", name="Chat", exact=True).click()
    page.locator("#turn-0").get_by_role("button", name="Edit").click()
    page.locator("[name='slot:hotel:area']").select_option("south")
    page.get_by_role("button", name="Add an act").click()
    page.get_by_label("Intent").last.select_option("request")
    page.get_by_label("Slot", exact=True).last.select_option("stars")
    page.get_by_role("button", name="Save as a correction").click()
    expect(page.locator("#inspector")).to_contain_text("saved")
    page.locator("#turn-0").get_by_role("button", name="Edit").click()
    expect(page.locator("[name='slot:hotel:area']")).to_have_value("south")
    expect(page.get_by_label("Slot", exact=True).last).to_have_value("stars")

    # They launch an evaluation and watch it end.
    page.get_by_role("link", name="Runs").click()
    page.get_by_role("button", name="Launch an evaluation").click()
    page.get_by_label("Limit").fill("6")
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_role("heading", name="Automatic metrics")).to_be_visible()
    report_url = page.url

    # They judge its turns by keyboard.
    with page.expect_navigation():
        page.get_by_role("button", name="Annotate").click()
    press_and_go(page, "5")
    page.keyboard.press("s")
    press_and_go(page, "2")
    expect(page.locator(".meter")).to_contain_text("2 of")

    # They read the report, and download it.
    page.goto(report_url)
    expect(page.locator("#human")).to_contain_text("3.5")
    expect(page.locator("svg.line")).to_be_visible()
    report = json.loads(download(page, "Report (JSON)"))
    assert report["coverage"] == {"dialogues": 6, "of": 30}
    assert report["metrics"]["slot_f1"]["value"] > 0.8
    assert report["human"]["metrics"]["human_state_right"]["value"] == 0.5
    first = next(csv.DictReader(download(page, "Figures (CSV)").splitlines()))
    assert float(first["value"]) == report["metrics"]["joint_goal_accuracy"]["value"]


def test_a_refused_message_is_explained_and_kept(portal, page):
    page.goto(portal.url)
    for text, reason in (("", "Type a message first"), ("x" * 1001, "the limit is 1,000")):
        page.get_by_label("Your message").fill(text)
        page.keyboard.press("Enter")
        expect(page.locator("#notice")).to_contain_text(reason)
        expect(page.get_by_label("Your message")).to_have_value(text)
    expect(page.locator(".turn")).to_have_count(0)


def test_a_message_typed_while_the_server_is_down_arrives_once(portal, page):
    page.goto(portal.url)
    send(page, "I need a Thai restaurant")
    portal.kill("server")
    expect(page.locator("#connection")).to_contain_text("reconnecting")
    page.get_by_label("Your message").fill("What is its phone number?")
    page.keyboard.press("Enter")
    portal.serve()
    expect(page.locator(".turn.done")).to_have_count(2)
    expect(page.locator(".turn").last).to_contain_text("01632")
    page.reload()
    expect(page.locator("#connection")).to_have_text("connected")
    expect(page.locator(".turn")).to_have_count(2)


def test_a_failed_turn_says_so_and_can_be_tried_again(portal, page):
    page.goto(portal.url)
    lose_weights = "Checkpoint.objects.filter(name='default').update(location='gone')"
    portal.run("shell", "-c", lose_weights).check_returncode()
    page.get_by_role("button", name="cheap guesthouse").click()
    expect(page.locator(".turn.failed")).to_contain_text("could not answer")
    portal.run(
        "shell", "-c", lose_weights.replace("gone", "checkpoints/default")
    ).check_returncode()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".turn.done")).to_contain_text("Thistledown Cottage")
    expect(page.locator(".turn")).to_have_count(1)
