"""The report in real Chromium."""

import numpy as np
import pytest
from screens import DESKTOP, PHONE, fits_the_width
from simulated.studies import paper_study
from studies import at, biased, cli, routing_study, write_csv

import promptdial

PRINTED_PAGE = {"width": 720, "height": 1000}
# A formula, HTML, LaTeX and a terminal's escape code.
ODD_GROUP = "=1+1 <img src=x> 50% \\input{x} \x1b[31m"
OPEN_EVERY_FOLD = (
    "document.querySelectorAll('details').forEach(fold => fold.open = true)"
)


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

        page.evaluate(OPEN_EVERY_FOLD)
        assert fits_the_width(page)

    page.set_viewport_size(PRINTED_PAGE)
    page.emulate_media(media="print")
    assert fits_the_width(page)
