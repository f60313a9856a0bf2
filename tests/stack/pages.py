"""What people do in a browser."""

from playwright.sync_api import expect

from benchmarks.harness import PASSWORD

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}


def send(page, text):
    replies = page.locator(".turn.done .bubble.system")
    before = replies.count()
    page.get_by_label("Your message").fill(text)
    page.keyboard.press("Enter")
    expect(replies).to_have_count(before + 1)
    return replies.last.inner_text()


def press_and_go(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def download(page, title):
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as started:
        page.get_by_role("link", name=title).click()
    return started.value.path().read_text("utf-8-sig")


def sign_in(page, portal, name="lead"):
    portal.api(name)
    page.goto(f"{portal.url}/sign-in/?next=/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press_and_go(page, "Enter")
    return page


def follow(page, role, name):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()
