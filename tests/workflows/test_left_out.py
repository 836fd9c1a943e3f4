"""What is left out of the input reaches every output, and may block a pass."""

import html
import shutil
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest
from score_tables import analyze, results_json, two_teams
from screens import DESKTOP, PHONE, fits_the_width
from studies import (
    ROUTING,
    at,
    biased,
    cli,
    edit,
    results_of,
    routing_study,
    write_csv,
)

import promptdial

HIDDEN = "the sheet 'more'"
ONLY_TYPICAL = ("--accept", "typical")


def as_workbook(csv_file, hidden=True):
    """The table in a workbook, beside a hidden sheet with more of its rows."""
    table = pd.read_csv(csv_file, dtype=str, keep_default_na=False)
    book = openpyxl.Workbook()
    sheets = [book.active]
    if hidden:
        sheets.append(book.create_sheet("more"))
        sheets[1].sheet_state = "hidden"
    for sheet, rows in zip(sheets, [table.to_numpy(), table.to_numpy()[:1]]):
        for row in [table.columns, *rows]:
            sheet.append(list(row))
    path = csv_file.with_suffix(".xlsx")
    book.save(path)
    return path


def page(folder, name="report.html"):
    return html.unescape((folder / name).read_text())


def summaries(folder):
    """The Markdown and the JUnit summary, as their readers see them."""
    markdown = (folder / "check.md").read_text().replace("\\", "")
    suite = ElementTree.parse(folder / "check.xml").getroot()
    return [markdown, "".join(suite.itertext())]


def write_teams(folder, **options):
    scores, people = two_teams(people=120, tasks=3, sd=3, **options)
    scores.to_csv(folder / "scores.csv", index=False)
    people.to_csv(folder / "people.csv", index=False)
    return folder / "scores.csv", folder / "people.csv"


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def study(tmp_path, server):
    """A study that passes for typical people."""
    return routing_study(tmp_path, at(server), people=20, items=12)


# `analyze`


@pytest.mark.parametrize("table", [0, 1], ids=["scores", "people"])
def test_analyze_names_what_blocks_its_pass_everywhere(tmp_path, table):
    files = list(write_teams(tmp_path))
    tidy = analyze(*files)
    assert tidy.verdicts["inside_margin"].all()
    assert tidy.left_out.empty

    files[table] = as_workbook(files[table])
    out = tmp_path / "out"
    said = cli("analyze", files[0], "--people", files[1], "--out", out).text
    saved = results_json(out)
    (verdict,) = saved["verdicts"]
    assert verdict["verdict"] == "inconclusive"
    assert not verdict["typical_inside_margin"]
    assert [part["what"] for part in saved["left_out"]] == [HIDDEN]
    for text in (said, saved["headline"], page(out)):
        assert HIDDEN in text
    assert analyze(*files).left_out.to_dict("records") == saved["left_out"]


def test_a_gap_stays_a_gap(tmp_path):
    scores, people = write_teams(tmp_path, gap=12)
    (verdict,) = analyze(as_workbook(scores), people).verdicts.itertuples()
    assert verdict.verdict == "gap"
    assert HIDDEN in verdict.reason


def test_saved_scores_do_not_pass_where_their_input_did_not(tmp_path):
    scores, people = write_teams(tmp_path)
    analyze(as_workbook(scores), people).save(tmp_path / "out")
    copy = shutil.copy(tmp_path / "out/scores.csv", tmp_path / "copy.csv")
    again = analyze(copy, people)
    assert not again.verdicts["inside_margin"].any()
    assert "input_left_out" in again.left_out["remedy"].item()

    confirmed = pd.read_csv(copy).drop(columns="input_left_out")
    assert analyze(confirmed, people).verdicts["inside_margin"].all()


def test_the_prompts_of_analyze_block_nothing(tmp_path):
    scores, people = write_teams(tmp_path)
    rows = [(f"p{number:03}", "t0", "Sort this") for number in range(120)]
    prompts = write_csv(tmp_path / "prompts.csv", [("id", "task", "prompt"), *rows])
    results = analyze(scores, people, prompts=as_workbook(prompts))
    assert results.verdicts["inside_margin"].all()
    assert list(results.left_out["what"]) == [HIDDEN]


@pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_the_section_follows_the_verdict(tmp_path, browser, screen):
    scores, people = write_teams(tmp_path)
    analyze(as_workbook(scores), people).save(tmp_path / "out")
    tab = browser.new_page(viewport=screen)
    tab.goto((tmp_path / "out/report.html").as_uri())
    assert tab.locator("h2").first.inner_text() == "What was left out"
    assert tab.get_by_text("This could hide a gap.").is_visible()
    assert fits_the_width(tab)


# `check`


@pytest.mark.parametrize("table", ["people", "prompts", "tickets", "overrides"])
def test_check_cannot_tell_while_any_table_lacks_a_part(tmp_path, study, table):
    write_csv(tmp_path / "overrides.csv", [("task", "fixed_text"), ("routing", "")])
    name = as_workbook(tmp_path / f"{table}.csv").name
    keys = (
        {"tasks": [ROUTING | {"data": name}]} if table == "tickets" else {table: name}
    )
    said = cli("check", edit(study, **keys), *ONLY_TYPICAL, expect=3).text
    folder = tmp_path / "results"
    for text in (said, page(folder), *summaries(folder)):
        assert f"{name}: left out {HIDDEN}" in text


def test_a_passing_check_lists_what_it_left_out(tmp_path, study):
    people = pd.read_csv(tmp_path / "people.csv", dtype=str).assign(land="Perú")
    people.loc[len(people)] = ["nobody", "full", "Perú"]
    people.loc[len(people)] = ["no one", "terse", "Perú"]
    people.to_csv(tmp_path / "people.csv", index=False, encoding="utf-16")
    with (tmp_path / "prompts.csv").open("a") as file:
        file.write("003,poem,Write a poem.\n")

    said = cli("check", study, *ONLY_TYPICAL).text
    folder = tmp_path / "results"
    for text in (said, page(folder), *summaries(folder)):
        for part in ("the attribute 'land'", "1 prompt for poem", "2 people", "utf-16"):
            assert part in text
        assert "no one" not in text


def test_unused_columns_are_listed_and_a_tidy_study_has_none(tmp_path, study):
    assert promptdial.run(study).left_out.empty
    saved = analyze(tmp_path / "results/scores.csv", tmp_path / "people.csv")
    assert saved.left_out.empty

    for name, column in [("tickets", "urgency"), ("prompts", "gender")]:
        path = tmp_path / f"{name}.csv"
        table = pd.read_csv(path, dtype=str)
        table[column] = ["Female", "Male"] * (len(table) // 2)
        table.to_csv(path, index=False)
    left_out = promptdial.run(study).left_out
    assert set(left_out["what"]) == {"1 column (urgency)", "the groups under gender"}
    assert not left_out["could_hide_gap"].any()


def test_check_does_not_turn_green_for_want_of_an_attribute(tmp_path, study):
    people = pd.read_csv(tmp_path / "people.csv", dtype=str)
    people["carer"] = ["ticked"] * 8 + [""] * 12
    people.to_csv(tmp_path / "people.csv", index=False)
    checked = promptdial.check(study, accept="typical")
    assert checked.exit_code == 3
    states = checked.decisions.set_index("attribute")["state"].to_dict()
    assert states == {"style": "pass", "carer": "cannot tell"}
    assert "No verdict covers carer" in checked.results.verdicts["reason"].item()

    said = cli("check", edit(study, attributes=["style"]), *ONLY_TYPICAL).text
    assert "carer" in said


def test_an_attribute_that_the_baseline_had_is_missed(tmp_path, study):
    people = pd.read_csv(tmp_path / "people.csv", dtype=str)
    people.assign(shift=["day"] * 10 + ["night"] * 10).to_csv(
        tmp_path / "people.csv", index=False
    )
    cli("run", study, "--out", tmp_path / "baseline")
    people.assign(shift="day").to_csv(tmp_path / "people.csv", index=False)
    said = cli("check", study, "--baseline", tmp_path / "baseline", expect=3).text
    assert "by shift: cannot tell" in said
    cli("check", edit(study, attributes=["style"]), "--baseline", tmp_path / "baseline")


def test_a_task_whose_prompts_are_all_held_blocks_a_pass(tmp_path, study):
    with (tmp_path / "prompts.csv").open("a") as file:
        file.write("003,second,There is no placeholder here.\n")
    edit(study, tasks=[ROUTING, ROUTING | {"name": "second"}])
    said = cli("check", study, *ONLY_TYPICAL, expect=3).text
    assert "left out second, as every prompt is held" in said


def test_either_run_of_a_comparison_can_block_it(tmp_path, study, server):
    whole, lacking = tmp_path / "whole", tmp_path / "lacking"
    cli("run", study, "--out", whole)
    edit(study, prompts=as_workbook(tmp_path / "prompts.csv").name)
    said = cli("check", study, "--baseline", whole, "--out", lacking, expect=3).text
    assert HIDDEN in said

    edit(study, prompts="prompts.csv")
    said = cli("check", study, "--baseline", lacking, expect=3).text
    assert "part of the input behind these scores" in said
    # Today's scores are whole, so they can be the next baseline.
    assert "input_left_out" not in pd.read_csv(tmp_path / "results/scores.csv")

    server.reply = biased
    cli("check", study, "--baseline", lacking, expect=1)


@pytest.mark.parametrize("mended", ["prompts.xlsx", "prompts.csv"])
def test_what_import_left_out_counts_until_the_file_is_mended(tmp_path, study, mended):
    book = as_workbook(tmp_path / "prompts.csv")
    assert HIDDEN in cli("import", edit(study, prompts=None), book, "--yes").text
    book.unlink()
    said = cli("check", study, *ONLY_TYPICAL, expect=3).text
    assert "Then import the file again." in said

    as_workbook(tmp_path / "prompts.csv", hidden=False)
    cli("import", study, tmp_path / mended, "--yes")
    assert HIDDEN not in cli("check", study, *ONLY_TYPICAL).text


def test_what_a_review_sheet_held_besides_is_reported(tmp_path, study):
    sheet = tmp_path / "sheet.csv"
    cli("review", study, "--sheet", sheet, "--yes")
    pd.read_csv(sheet).assign(decision="accept").to_csv(sheet, index=False)
    assert HIDDEN in cli("review", study, "--read", as_workbook(sheet)).text
    assert HIDDEN in cli("check", study, *ONLY_TYPICAL).text


# `fix` and `stress`


def test_fix_says_what_it_left_out(tmp_path, study):
    people = as_workbook(tmp_path / "people.csv").name
    edit(study, people=people, remedies={"thanks": {"append": "Thanks."}})
    assert HIDDEN in cli("fix", study).text
    assert HIDDEN in page(tmp_path / "results", "fix.html")
    assert results_of(study, "fix.json")["left_out"][0]["what"] == HIDDEN


def test_stress_rules_nothing_out_on_part_of_its_pairs(tmp_path, study, server):
    server.reply = lambda body: body["messages"][-1]["content"].split()[-1]
    rows = [(f"add 0 to {number}", f"0 + {number}", number) for number in range(60)]
    pairs = write_csv(tmp_path / "pairs.csv", [("long", "short", "answer"), *rows])
    assert "No wording that was tried" in cli("stress", study, "--pairs", pairs).text

    assert HIDDEN in cli("stress", study, "--pairs", as_workbook(pairs)).text
    saved = results_of(study, "stress.json")
    assert [effect["finding"] for effect in saved["effects"]] == ["inconclusive"]
    assert HIDDEN in saved["headline"]
    assert "What was left out</h2>" in page(tmp_path / "results", "stress.html")
