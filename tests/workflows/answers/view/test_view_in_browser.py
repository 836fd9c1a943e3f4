"""`view` as a command, in a browser, by keyboard alone."""

import pytest
from accessibility import violations
from screens import DESKTOP, PHONE, fits_the_width
from studies import at, desk, right, routing_study, serving, wrong
from viewing import answer_only

RIGHT_TO_LEFT = "לא <b>יודע</b> " + "ארוך" * 200


def reply(body):
    if desk(body) % 2 == 0:
        return right(body)
    return RIGHT_TO_LEFT if "billing" in right(body) else wrong(body)


@pytest.fixture
def address(tmp_path, serve):
    path = routing_study(tmp_path, at(serve(reply)), people=6, items=8)
    with serving("view", answer_only(path), "--port", 0) as (_, address):
        yield address


def focused(page):
    return page.evaluate("document.activeElement.innerText")


def press_to_leave(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_both_pages_work_by_keyboard_on_each_screen(browser, address):
    page = browser.new_page(viewport=DESKTOP)
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.goto(address)
    page.wait_for_selector(".pair")
    assert "token" not in page.url

    page.keyboard.press("Tab")
    assert focused(page) == "Skip to the answers"
    for key in "jjjk":
        page.keyboard.press(key)
    assert focused(page).startswith("2. 100 points apart")
    success, failure = (card.bounding_box() for card in page.locator(".card").all()[:2])
    assert success["y"] == failure["y"] and success["x"] < failure["x"]

    page.set_viewport_size(PHONE)
    for key in "?f":
        page.keyboard.press(key)
    assert page.get_by_label("Failures of").is_visible()
    assert fits_the_width(page)
    assert violations(page) == []

    press_to_leave(page, "a")
    page.keyboard.press("f")
    page.keyboard.press("End")
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    page.keyboard.type("desk")  # whose letters are no shortcuts here
    press_to_leave(page, "Enter")
    assert page.locator("#count").inner_text().startswith("24 answers")
    press_to_leave(page, "n")
    assert "terse" in page.url and page.locator("article").count() == 4

    long_reply = page.locator(".reply", has_text="<b>יודע</b>").first
    assert "[…]" in long_reply.inner_text()
    assert long_reply.evaluate("box => getComputedStyle(box).direction") == "rtl"
    assert fits_the_width(page)
    assert violations(page) == []

    page.keyboard.press("?")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    page.keyboard.press("j")
    assert page.evaluate("document.activeElement.id") == "use-keys"
    assert [each for each in complaints if "favicon" not in each] == []
