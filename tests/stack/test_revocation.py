"""An open chat closes, and says why, once its sign-in has ended."""

import pytest
from playwright.sync_api import expect

from tests.stack.pages import follow, send, sign_in


@pytest.mark.parametrize(
    ("change", "reason"),
    [("is_active = False", "no longer active"), ("set_password('other')", "password has changed")],
)
def test_a_change_of_the_account(embedded, page, change, reason):
    name = reason.replace(" ", "-")
    send(sign_in(page, embedded, name), "Hello")
    embedded.shell(f"user = User.objects.get(username={name!r}); user.{change}; user.save()")
    expect(page.locator("#notice")).to_contain_text(reason)
    expect(page.locator("#connection")).to_have_text("closed")


def test_signing_out_in_another_tab(portal, browser):
    with browser.new_context() as context:
        chat, other = sign_in(context.new_page(), portal, "leaver"), context.new_page()
        send(chat, "Hello")
        other.goto(f"{portal.url}/tables/")
        follow(other, "button", "Sign out")
        expect(chat.locator("#notice")).to_contain_text("you have signed out")
        expect(chat.get_by_label("Your message")).to_be_disabled()


def test_a_socket_that_is_refused_on_reconnecting_stops_trying(embedded, page):
    page.goto(embedded.url)
    send(page, "Hello")
    page.context.clear_cookies()
    embedded.kill("server")
    embedded.serve()
    expect(page.locator("#connection")).to_have_text("closed")
