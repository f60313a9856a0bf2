"""The chat page's cards and buttons, and the tables' filter, on a phone."""

from playwright.sync_api import expect

from tests.stack.pages import PHONE, follow, send


def test_a_read_back_is_answered_once_by_its_button(embedded, browser):
    with browser.new_context(**PHONE) as context:
        page, other = context.new_page(), context.new_page()
        page.goto(embedded.url)
        send(page, "I need a cheap guesthouse in the north for 2 people, 3 nights from Friday")
        expect(page.locator(".turn .row-cards li").first).to_contain_text("Thistledown Cottage")
        if not page.locator(".replies").count():
            send(page, "Book it")
        other.goto(embedded.url)
        expect(other.get_by_role("button", name="Yes")).to_be_visible()
        page.get_by_role("button", name="Yes").dblclick()
        for tab in (page, other):
            expect(tab.locator("#bookings li")).to_have_count(1)
            expect(tab.locator(".replies")).to_have_count(0)
        expect(page.locator(".bubble.user", has_text="Yes")).to_have_count(1)
        page.get_by_text("Your bookings").click()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.evaluate("document.getElementById('scroll').scrollWidth") <= 390


def test_the_filter_works_as_one_types(embedded, page):
    page.goto(embedded.url)
    follow(page, "link", "Tables")
    follow(page, "link", "Restaurants")
    page.get_by_label("Filter the rows").press_sequentially("lemongrass")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(1)
