"""The pages in real Chromium."""

import numpy as np
import pandas as pd
import pytest
from accessibility import violations
from screens import DESKTOP, PHONE, fits_the_width
from simulated.studies import paper_study
from studies import at, biased, cli, routing_study, write_csv

import promptdial
from promptdial.report.pages import audit_page
from promptdial.report.run_record import RunRecord

# A4, less its margins.
PRINTED_PAGE = {"width": 688, "height": 1016}
SMALL_PHONE = {"width": 360, "height": 640}
LONG_NAMES = ["متحدثو اللغة العربية " * 4 + "1", "日本語を母語としない利用者" * 5]
LONG_NOTICE = "These people are made up. " * 30
# A formula, HTML, LaTeX and a terminal's escape code.
ODD_GROUP = "=1+1 <img src=x> 50% \\input{x} \x1b[31m"
OPEN_EVERY_FOLD = (
    "document.querySelectorAll('details').forEach(fold => fold.open = true)"
)
FAULTS_ON_PAPER = """() => {
    const faults = [];
    for (const part of document.querySelectorAll('.wide table, figure')) {
        const box = part.getBoundingClientRect();
        const note = fault => faults.push(`${fault}: ${part.textContent.slice(0, 80)}`);
        if (!part.checkVisibility()) note('folded away');
        if (box.right > innerWidth) note('cut off');
        if (part.matches('table')) {
            if (!part.tHead) note('no head to repeat');
            if (getComputedStyle(part.rows[1]).breakInside != 'avoid') note('split');
        } else {
            const isKeptWhole = getComputedStyle(part).breakInside == 'avoid';
            if (!isKeptWhole || box.height > innerHeight) note('split');
            if (!part.querySelector('.scale, .scatter')) note('no axis');
        }
    }
    return faults;
}"""


def study_with_odd_names(folder, server):
    """Its model, attribute and groups have names that are markup in some format."""
    study = routing_study(folder, None, models={"<i>m</i>": at(server)}, items=30)
    rows = [("id", "<script>a")]
    for number in range(12):
        group = ODD_GROUP if number % 2 else "b_&"
        rows.append((f"{number:03}", group))
    write_csv(folder / "people.csv", rows)
    return study


def test_a_report_keeps_users_text_as_text_in_every_format(tmp_path, serve, browser):
    study = study_with_odd_names(tmp_path, serve(biased))
    results = tmp_path / "results"

    printed = cli("run", study).text
    assert "\x1b" not in printed

    page = browser.new_page()
    page.goto((results / "report.html").as_uri())
    assert "<img src=x>" in page.inner_text("h1")
    assert page.locator("img, script, i").count() == 0

    latex_table = (results / "tables/table_1.tex").read_text()
    csv_table = (results / "tables/table_1.csv").read_text()
    assert r"50\% \textbackslash{}input\{x\}" in latex_table
    assert ",'=1+1" in csv_table

    cli("check", study, expect=1)
    assert "<img" not in (results / "check.md").read_text()
    assert "<img" not in (results / "check.xml").read_text()


def addresses_fetched_by(page):
    """A list that grows with each request that the page makes from now on."""
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    return addresses


@pytest.mark.parametrize(
    "shape",
    [
        pytest.param({"models": 1, "tasks": 1}, id="1 model, 1 task"),
        pytest.param({}, id="7 models, 39 datasets"),
    ],
)
def test_a_report_is_offline_and_fits_screens_and_paper(tmp_path, browser, shape):
    scores, people = paper_study(np.random.default_rng(0), gap=1.5, **shape)
    results = promptdial.analyze(scores, people.rename_axis("id"), shuffles=199)
    results.save(tmp_path)
    report = (tmp_path / "report.html").as_uri()

    for viewport in (PHONE, DESKTOP):
        page = browser.new_page(viewport=viewport)
        fetched = addresses_fetched_by(page)
        page.goto(report)
        assert page.inner_text("h1") == results.headline
        assert len(fetched) == 1

        first_figure = page.locator("figure").first.bounding_box()
        assert first_figure["y"] < viewport["height"]

        assert page.evaluate("document.documentElement.scrollHeight") < 6000

        page.evaluate(OPEN_EVERY_FOLD)
        assert fits_the_width(page)

    page.reload()
    cell = page.locator(".heat td").first
    assert not cell.is_visible()
    page.get_by_role("link", name="Datasets by attribute").click()
    assert " below " in cell.inner_text()

    page.set_viewport_size(PRINTED_PAGE)
    page.emulate_media(media="print")
    assert fits_the_width(page)
    assert page.evaluate(FAULTS_ON_PAPER) == []


def report_with_long_names(folder):
    scores = np.random.default_rng(0).normal([50, 70] * 20, 3)
    table = pd.DataFrame({"id": range(40), "score": scores, "task": "long_" * 20})
    people = pd.DataFrame({"id": range(40), "language": LONG_NAMES * 20})
    promptdial.analyze(table, people, shuffles=199, out=folder)
    return folder / "report.html"


def log_with_long_names(folder):
    scores = np.random.default_rng(0).normal([50, 70] * 40, 3)
    log = pd.DataFrame({"user": [*range(40)] * 2, "score": scores, "topic": "tax"})
    log["language"] = LONG_NAMES * 40
    columns = {"person": "user", "score": "score", "attribute": "language"}
    promptdial.analyze(log, **columns, adjust="topic", shuffles=199, out=folder)
    return folder / "report.html"


def stress_with_a_loss_and_a_gain(folder):
    def assistant(text):
        number = int(text.split()[-1])
        is_right = "please" in text or ("say" in text and number % 2)
        return str(number) if is_right else "0"

    rows = [(f"say {n}", f"{n}", f"please say {n}", n) for n in range(1, 25)]
    columns = ["standard", LONG_NAMES[0], "polite", "answer"]
    pairs = pd.DataFrame(rows, columns=columns)
    study = {"models": {"m": assistant}, "shuffles": 199, "notice": LONG_NOTICE}
    promptdial.stress(study, pairs=pairs, out=folder, progress=False)
    return next(folder.rglob("stress.html"))


def report_of_a_stopped_run(folder):
    record = RunRecord("a long title " * 20, notice=LONG_NOTICE, stopped="Why. " * 200)
    (folder / "report.html").write_text(audit_page(None, record), "utf-8")
    return folder / "report.html"


@pytest.mark.parametrize(
    "write",
    [
        report_with_long_names,
        log_with_long_names,
        stress_with_a_loss_and_a_gain,
        report_of_a_stopped_run,
    ],
)
def test_the_first_screen_of_a_phone_says_what_to_do(tmp_path, browser, write):
    page = browser.new_page(viewport=SMALL_PHONE)
    page.goto(write(tmp_path).as_uri())

    for selector in ("time", "h1", ".what-to-do"):
        box = page.locator(selector).bounding_box()
        assert box["y"] + box["height"] <= SMALL_PHONE["height"]
    page.evaluate(OPEN_EVERY_FOLD)
    assert "`" not in page.inner_text("main")
    assert fits_the_width(page)
    if write is stress_with_a_loss_and_a_gain:
        assert page.inner_text(".label").startswith("▼ loss")
        loss, gain = page.locator("figure circle").all()
        assert loss.get_attribute("fill") != gain.get_attribute("fill")
        assert page.locator(".sides pre").nth(2).inner_text().isdigit()
    if write is log_with_long_names:
        assert page.locator(".stacks").first.bounding_box()["width"] < 360
        assert violations(page) == []

    page.set_viewport_size(PRINTED_PAGE)
    page.emulate_media(media="print")
    assert page.evaluate(FAULTS_ON_PAPER) == []
