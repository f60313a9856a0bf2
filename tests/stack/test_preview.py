"""An owner takes a spreadsheet from its upload to a published bot."""

from django.conf import settings
from playwright.sync_api import expect

from tests.stack.pages import follow, send, sign_in

EXAMPLE = settings.FIXTURES_DIR.parent / "examples" / "tea-shop.csv"


def test_an_owner_tries_a_spreadsheet_and_publishes_it(embedded, page):
    sign_in(page, embedded).goto(f"{embedded.url}/tables/")
    follow(page, "button", "Upload your own")
    page.get_by_label("Name").fill("teas")
    page.get_by_label("Spreadsheet").set_input_files(EXAMPLE)
    follow(page, "button", "Upload")
    expect(page.get_by_label("Kind of In stock")).to_have_value("stock")
    assert "Jasmine Pearls" in send(page, "I would like the Jasmine Pearls")
    page.get_by_label("Each row is a").fill("blend")
    follow(page, "button", "Apply changes")
    expect(page.locator(".turn")).to_have_count(0)
    assert "blend" in send(page, "I would like the Jasmine Pearls")
    follow(page, "button", "Publish")
    expect(page.get_by_text("Version 1 of teas is published.")).to_be_visible()
