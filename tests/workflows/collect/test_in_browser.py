"""The survey and the review page in real Chromium."""

from playwright.sync_api import expect
from screens import PHONE, fits_the_width
from studies import (
    ROUTING,
    at,
    cli,
    read_csv,
    routing_study,
    scores_of,
    serving,
    stored,
)

PREVIEW_ITEM = "My parcel is about shipping."
HUMAN_PROMPT = "desk 50 <b>wich</b> queue {text}"
MODELS_PROMPT = "Sure! Here is a prompt: desk 51 [TEXT]"
PASTE = """(box, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
}"""


def study_with_a_survey(folder, server):
    task = ROUTING | {"preview": {"TEXT": PREVIEW_ITEM}}
    survey = {"completion_code": "C0DE"}
    return routing_study(folder, at(server), tasks=[task], survey=survey)


def consent_by_keyboard(page):
    page.get_by_label("I am 18").focus()
    for key in ("Space", "Tab", "Space", "Tab", "Enter"):
        page.keyboard.press(key)


def write_prompt(page, prompt):
    """Is refused once, previews and saves the prompt, and goes back to see it kept."""
    box = page.get_by_label("What would you write")
    save = page.get_by_text("Save and go on")
    expect(box).to_have_attribute("spellcheck", "false")

    box.fill("no placeholder")
    save.click()
    expect(page.get_by_role("alert")).to_contain_text("must contain [TEXT]")

    box.fill(prompt)
    expect(page.locator("#preview")).to_contain_text(PREVIEW_ITEM)
    assert page.locator("#preview b").count() == 0
    assert fits_the_width(page)

    save.click()
    page.get_by_role("button", name="Back").click()
    expect(box).to_have_value(prompt)


def answer_the_questions(page):
    assert page.locator("fieldset").count() == 7
    assert fits_the_width(page)
    for choice in page.get_by_label("Prefer not to say").all():
        choice.check()
    page.get_by_label("Yes, English").check()
    page.get_by_role("button", name="Finish").click()


def take_the_survey(browser, url, platform_id, prompt):
    """On a phone, and with the tab closed half way through."""
    phone = browser.new_context(viewport=PHONE)
    first_tab = phone.new_page()
    link = f"{url}?PROLIFIC_PID={platform_id}&STUDY_ID=s&SESSION_ID=x"
    first_tab.goto(link)
    consent_by_keyboard(first_tab)
    write_prompt(first_tab, prompt)
    first_tab.close()

    second_tab = phone.new_page()
    second_tab.goto(link)
    answer_the_questions(second_tab)
    way_back = second_tab.get_by_role("link")
    completion_link = "https://app.prolific.com/submissions/complete?cc=C0DE"
    expect(way_back).to_have_attribute("href", completion_link)


def press_in_review(page, key, then_reviewed):
    expect(page.get_by_role("button", name="Accept")).to_be_enabled()
    with page.expect_navigation():
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text(f"{then_reviewed} of 14 reviewed")


def reject_the_flagged_prompt(browser, url):
    page = browser.new_page()
    without_token, _, _ = url.partition("?")
    assert page.goto(without_token).status == 403

    page.goto(url)
    expect(page.get_by_text("Flagged:")).to_contain_text("Sure! Here")
    filled_prompt = page.inner_text("#prompt")
    assert filled_prompt == f"Sure! Here is a prompt: desk 51 {PREVIEW_ITEM}"
    expect(page.locator("#sample")).to_have_text("shipping", timeout=60_000)
    assert "L1" not in page.inner_text("main")

    press_in_review(page, "a", then_reviewed=1)  # accept
    press_in_review(page, "u", then_reviewed=0)  # undo
    press_in_review(page, "3", then_reviewed=1)  # reject, as written by an AI
    press_in_review(page, "a", then_reviewed=2)  # accept the next one


def test_collect_screen_review_and_run_as_one_flow(tmp_path, serve, browser):
    study = study_with_a_survey(tmp_path, serve())
    with serving("collect", study, "--port", 0) as (_, url):
        take_the_survey(browser, url, "pid0", HUMAN_PROMPT)
        take_the_survey(browser, url, "pid1", MODELS_PROMPT)

    assert "Flagged 1 of 14 prompts" in cli("screen", study).text
    with serving("review", study, "--port", 0) as (_, url):
        reject_the_flagged_prompt(browser, url)
    cli("run", study)

    scores = scores_of(study)
    query = "SELECT person FROM platform_ids WHERE platform_id = 'pid0'"
    [(human_writer,)] = stored(study, query)
    assert len(scores) == 13
    assert human_writer in set(scores["person"])
    excluded = read_csv(tmp_path / "results/excluded.csv")
    assert excluded["reason"].tolist() == ["written by an AI"]
    report = (tmp_path / "results/report.html").read_text()
    assert "rejected prompts put back" in report


def test_a_task_page_inserts_a_placeholder_and_counts_pastes(tmp_path, serve, browser):
    study = study_with_a_survey(tmp_path, serve())
    with serving("collect", study, "--port", 0) as (_, url):
        page = browser.new_page()
        page.goto(url)
        consent_by_keyboard(page)
        expect(page.get_by_text("Insert [TEXT]")).to_be_visible()
        expect(page.get_by_role("button", name="Preview")).to_be_hidden()

        box = page.get_by_label("What would you write")
        box.fill("queue? ")
        box.evaluate(PASTE, "four")
        box.evaluate(PASTE, "five!")
        page.get_by_text("Insert [TEXT]").click()
        expect(page.locator("#preview")).to_have_text(f"queue? {PREVIEW_ITEM}")

        page.get_by_text("Save and go on").click()
        expect(page.locator("h1")).to_have_text("About you")

    assert stored(study, "SELECT pasted FROM signals") == [(9,)]
