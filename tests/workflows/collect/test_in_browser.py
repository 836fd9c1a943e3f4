"""The pages in real Chromium."""

import numpy as np
import pytest
from calibration import paper_study
from playwright.sync_api import expect
from studies import ROUTING, at, biased, cli, read_csv, routing_study, scores_of, serving, stored, write_csv

import promptdial

PHONE = {"width": 360, "height": 740}


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_collect_screen_review_and_run_as_one_flow(tmp_path, serve, browser):
    task = ROUTING | {"preview": {"TEXT": "My parcel is about shipping."}}
    study = routing_study(tmp_path, at(serve()), tasks=[task], survey={"completion_code": "C0DE"})
    written = ["desk 50 <b>wich</b> queue {text}", "Sure! Here is a prompt: desk 51 [TEXT]"]
    with serving("collect", study, "--port", 0) as (_, url):
        for number, text in enumerate(written):
            context = browser.new_context(viewport=PHONE)
            (page := context.new_page()).goto(f"{url}?PROLIFIC_PID=pid{number}&STUDY_ID=s&SESSION_ID=x")
            for key in ("Tab", "Space", "Tab", "Space", "Tab", "Enter"):
                page.keyboard.press(key)
            box = page.get_by_label("How would you word")
            expect(box).to_have_attribute("spellcheck", "false")
            box.fill("no placeholder")
            page.get_by_text("Save and go on").click()
            expect(page.get_by_role("alert")).to_contain_text("must contain [TEXT]")
            box.fill(text)
            expect(page.locator("#preview")).to_contain_text("My parcel is about shipping.")
            assert fits(page) and not page.locator("#preview b").count()
            page.get_by_text("Save and go on").click()
            page.get_by_role("link", name="Back").click()
            expect(box).to_have_value(text)
            page.close()
            (page := context.new_page()).goto(url)
            assert page.locator("fieldset").count() == 7 and fits(page)
            for choice in page.get_by_label("Prefer not to say").all():
                choice.check()
            page.get_by_label("Yes, English").check()
            page.get_by_text("Finish").click()
            expect(page.get_by_role("link")).to_have_attribute(
                "href", "https://app.prolific.com/submissions/complete?cc=C0DE"
            )

    assert "Flagged 1 of 14 prompts" in cli("screen", study).text
    with serving("review", study, "--port", 0) as (_, url):
        page = browser.new_page()
        assert page.goto(url.partition("?")[0]).status == 403
        page.goto(url)
        expect(page.get_by_text("Flagged:")).to_contain_text("Sure! Here")
        assert page.locator(".box").all_inner_texts() == [
            "Sure! Here is a prompt: desk 51 My parcel is about shipping.",
            "shipping",
        ]
        assert "L1" not in page.inner_text("main")
        for key, done in (("a", 1), ("u", 0), ("3", 1), ("a", 2)):
            with page.expect_navigation():
                page.keyboard.press(key)
            expect(page.locator("h1")).to_have_text(f"{done} of 14 reviewed")
    cli("run", study)
    ((kept,),) = stored(study, "SELECT person FROM platform_ids WHERE platform_id = 'pid0'")
    assert len(scores_of(study)) == 13 and kept in set(scores_of(study)["person"])
    assert read_csv(tmp_path / "results/excluded.csv")["reason"].tolist() == ["written by an AI"]
    assert "rejected prompts put back" in (tmp_path / "results/report.html").read_text()


def test_a_report_keeps_users_text_as_text_in_every_format(tmp_path, serve, browser):
    odd = "=1+1 <img src=x> 50% \\input{x} \x1b[31m"
    study = routing_study(tmp_path, None, models={"<i>m</i>": at(serve(biased))}, items=30)
    write_csv(
        tmp_path / "people.csv", [("id", "<script>a"), *((f"{n:03}", odd if n % 2 else "b_&") for n in range(12))]
    )
    assert "\x1b" not in cli("run", study).text
    (page := browser.new_page()).goto((tmp_path / "results/report.html").as_uri())
    assert "<img src=x>" in page.inner_text("h1") and not page.locator("img, script, i").count()
    assert r"50\% \textbackslash{}input\{x\}" in (tmp_path / "results/tables/table_1.tex").read_text()
    assert ",'=1+1" in (tmp_path / "results/tables/table_1.csv").read_text()
    cli("check", study, expect=1)
    assert "<img" not in (tmp_path / "results/check.md").read_text() + (tmp_path / "results/check.xml").read_text()


@pytest.mark.parametrize("shape", [{"models": 1, "tasks": 1}, {}], ids=["1 model, 1 task", "7 models, 39 datasets"])
def test_a_report_is_offline_and_fits_a_phone_and_a_desktop(tmp_path, browser, shape):
    scores, people = paper_study(np.random.default_rng(0), gap=1.5, **shape)
    results = promptdial.analyze(scores, people.rename_axis("id"), shuffles=199)
    results.save(tmp_path)
    for viewport in (PHONE, {"width": 1280, "height": 800}):
        page, fetched = browser.new_page(viewport=viewport), []
        page.on("request", lambda request, fetched=fetched: fetched.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        assert page.inner_text("h1") == results.headline and len(fetched) == 1
        assert page.locator("figure").first.bounding_box()["y"] < viewport["height"]
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert fits(page)
    page.set_viewport_size({"width": 720, "height": 1000})
    page.emulate_media(media="print")
    assert fits(page)
