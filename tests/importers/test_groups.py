"""From people's labels to the groups that are compared."""

import random

import pandas as pd
import pytest
from score_tables import analyze, two_teams
from studies import at, cli, right, routing_study, write_csv

from promptdial import PromptDialError
from promptdial.importers.bands import band, band_of_span
from promptdial.importers.contribution import read_people
from promptdial.importers.grouping import Grouping
from promptdial.importers.groups import group_table
from promptdial.importers.labels import label_key
from promptdial.importers.mapping import Context
from promptdial.importers.spans import span_of

TENURES = [str(years) for years in range(1, 16)] * 2  # its thirds end at 5 and 10
LANGUAGES = [
    "Arabic",
    "Bengali",
    "Czech",
    "Dutch",
    "English",
    "French",
    "German",
    "Hindi",
    "Italian",
    "Korean",
    "Polish",
    "Tamil",
    "Zulu",
]


@pytest.fixture
def grouped(tmp_path):
    """Reads a file in which one attribute has these labels, beside a tidy one."""

    def group(attribute, labels, absent=0, **keys):
        ids = [f"p{number:03}" for number in range(len(labels))]
        rows = zip(ids, labels, ["a", "b"] * len(labels))
        file = write_csv(tmp_path / "people.csv", [("id", attribute, "team"), *rows])
        grouping = Grouping(**keys)
        people = read_people(file, Context(bands=grouping.bands))
        taking_part = set(ids[: len(ids) - absent])
        return group_table(people.memberships, grouping, taking_part)

    return group


def sizes(table, attribute):
    return table.person_groups[attribute].value_counts().to_dict()


def blockers(table):
    return [str(omission) for omission in table.omissions if omission.could_hide_gap]


def last_group(table, attribute):
    return table.person_groups[attribute].fillna("").iloc[-1]


# Numbers


@pytest.mark.parametrize(
    ("cell", "group"),
    [
        ("20+", "11+"),
        ("over 10", "11+"),
        ("65 or older", "11+"),
        ("≥ 12", "11+"),
        ("20-25", "11+"),
        ("7 to 9", "6-10"),
        ("<6", "up to 5"),
        ("less than 1 year", "up to 5"),
        ("25 years", "11+"),
        ("3yrs", "up to 5"),
        ("twenty", "11+"),
        ("1,200", "11+"),
        ("n/a", ""),
        ("NA", ""),
        ("?", ""),
    ],
)
def test_a_stray_cell_goes_in_its_band(grouped, cell, group):
    table = grouped("tenure", [*TENURES, cell], bands={"tenure": [5, 10]})

    assert last_group(table, "tenure") == group
    assert set(sizes(table, "tenure")) == {"up to 5", "6-10", "11+"}


@pytest.mark.parametrize(
    "cell",
    [
        *["10+", "<18", "4-7", "6 months", "a while", "20k"],
        *["-99", "-1", "999", "5-Mar", "Nov-20", "2025-03-05", "05/03/2025", "45721"],
    ],
)
def test_a_cell_with_no_certain_band_is_named(grouped, cell):
    with pytest.raises(PromptDialError) as error:
        grouped("tenure", [*TENURES, cell])

    assert f"people.csv, row 32: '{cell}' in 'tenure'" in str(error.value)


def test_the_remedies_for_such_a_cell_work(grouped):
    labels = [*TENURES, "999"]

    in_none = grouped("tenure", labels, merge={"tenure": {"no group": "999"}})
    as_it_is = grouped("tenure", labels, merge={"tenure": {"999": None}})
    unwanted = grouped("tenure", labels, attributes=["team"])
    dropout = grouped("tenure", labels, absent=1)

    assert last_group(in_none, "tenure") == ""
    assert in_none.absent == {}
    assert last_group(as_it_is, "tenure") == "12+"
    assert list(unwanted.person_groups) == ["team"]
    assert not blockers(unwanted)
    assert sum(sizes(dropout, "tenure").values()) == len(TENURES)


@pytest.mark.parametrize(
    "labels",
    [
        [*range(-3, 5)],
        [*range(90, 101)],
        [20_000, 30_000, 38_000, 45_000, 52_000, 70_000, 99_999, 120_000],
    ],
)
def test_real_numbers_are_not_taken_for_codes(grouped, labels):
    assert sum(sizes(grouped("x", labels), "x").values()) == len(labels)


@pytest.mark.parametrize(
    ("cell", "group"),
    [
        ("<18", "under 18"),
        ("65 or older", "51+"),
        ("over 50", "51+"),
        ("20-25", "18-30"),
        ("25 years", "18-30"),
        ("thirty-five", "31-40"),
        ("NA", ""),
    ],
)
def test_a_stray_age_goes_in_its_band(grouped, cell, group):
    assert last_group(grouped("age", [*range(20, 60), cell]), "age") == group


@pytest.mark.parametrize("cell", ["20+", "25-34", "999", "-99", "1990", "Nov-20"])
def test_an_age_with_no_certain_band_is_named(grouped, cell):
    with pytest.raises(PromptDialError) as error:
        grouped("age", [*range(20, 60), cell])

    assert f"row 42: '{cell}' in 'age'" in str(error.value)


def test_ranges_stay_as_given_and_take_in_strays(grouped):
    labels = ["18-24", "25-34", "35+"] * 5 + ["27", "18 to 24", "35 or older"]
    labels += ["19", "31", "40", "41", "42"]

    assert sizes(grouped("age", labels), "age") == {"18-24": 7, "25-34": 7, "35+": 9}


@pytest.mark.parametrize("form", ["${},000", "{} kg", "{}000 €"])
def test_numbers_that_share_a_unit_are_banded(grouped, form):
    table = grouped("x", [form.format(number) for number in range(50, 80)])

    assert list(sizes(table, "x").values()) == [10, 10, 10]


@pytest.mark.parametrize(
    ("form", "others", "top_band"),
    [
        ("{}.500", ["800", "900"], "5501+"),
        ("{},500", ["800", "900"], "5501+"),
        ("{}.500", ["0.8", "0.9"], "over 5.5"),
        ("{},500", ["0,8", "0,9"], "over 5.5"),
    ],
)
def test_other_numbers_tell_thousands_from_decimals(grouped, form, others, top_band):
    labels = others + [form.format(number) for number in range(1, 9)]

    assert last_group(grouped("x", labels), "x") == top_band


def test_a_range_that_became_a_date_is_named(grouped):
    with pytest.raises(PromptDialError, match="row 3: '05-Mar' in 'years' is a date"):
        grouped("years", ["0-2", "05-Mar", "10-Jun", "11+"] * 5)


def test_a_range_is_banded_only_if_each_of_its_numbers_would_be():
    rng = random.Random(0)
    for _ in range(300):
        edges = sorted(rng.sample(range(2, 30), 2))
        low, high = sorted(rng.sample(range(1, 32), 2))
        members = {
            f"{low}-{high}": range(low, high + 1),
            f"{low}+": range(low, 99),
            f"over {low}": range(low + 1, 99),
            f"under {high}": range(high),
            f"{high} or less": range(high + 1),
        }
        for label, numbers in members.items():
            bands = {band(number, edges, whole=True) for number in numbers}
            expected = bands.pop() if len(bands) == 1 else None
            assert band_of_span(span_of(label), edges, whole=True) == expected


def test_any_text_can_be_read_as_a_label():
    rng = random.Random(0)
    pieces = [*"0159 .,;|-+<>=%'é²٣", "to", "over ", " or less", "years", "e", "Mar"]
    for _ in range(3000):
        label = "".join(rng.choices(pieces, k=rng.randint(1, 6)))
        span = span_of(label)
        assert span is None or span.low <= span.high
        assert label_key(label.upper()) == label_key(label)


# Labels


@pytest.mark.parametrize(
    "spellings",
    [
        ["1", "1.0", "01", "1,0", "1e+00"],
        ["male", "M", "Male", "male."],
        ["Yes", "y"],
        ["non-native", "Non native", "non_native"],
        ["Hindi;Tamil", "Tamil;Hindi", "Tamil, Hindi", "hindi | tamil;"],
    ],
)
def test_labels_that_certainly_agree_are_one_group(grouped, spellings):
    table = grouped("x", spellings[:1] * 5 + spellings[1:] + ["other"] * 5)

    assert sizes(table, "x") == {spellings[0]: 4 + len(spellings), "other": 5}
    assert f"'{spellings[1]}' as '{spellings[0]}'" in " ".join(table.notes)


@pytest.mark.parametrize(
    "labels",
    [
        ["A", "A+", "A-", "AB"],
        ["C", "C++", "C#"],
        ["1-2", "12"],
        ["S", "M", "L", "male"],
        ["male", "female"],
        ["1.1", "1.10"],
        ["1,2", "2,1"],
        ["L1", "L2"],
        ["K", *"12345678"],
        ["1 disagree", *"23456789", "10 agree"],
        ["Group A", "Group B"],
        ["Yes", "No", "Not sure"],
        ["Iceland", "Ireland", "Austria", "Australia", "Niger", "Nigeria"],
        ["native", "non-native", "typical", "atypical"],
        ["Spanish to English", "English to Spanish"],
        ["0-5", "5-10", "10+"],
        ["<6 months", "6-12 months", "1-2 years", "3+ years"],
        ["Java", "JavaScript", "R", "Rust"],
    ],
)
def test_labels_that_differ_stay_apart(grouped, labels):
    table = grouped("x", labels * 5)

    assert sizes(table, "x") == dict.fromkeys(labels, 5)
    assert bool(blockers(table)) == ("M" in labels)


@pytest.mark.parametrize(
    "pair",
    [
        ("Spanish", "Spansh"),
        ("female", "femael"),
        ("Español", "Espanol"),
        ("English", "Eng"),
        ("Spanish", "es"),
        ("United States", "USA"),
        ("male", "man"),
        ("non-native speaker", "NNS"),
        ("Hindi/Tamil", "Tamil and Hindi"),
    ],
)
def test_lookalikes_stay_apart_and_block_until_the_user_decides(grouped, pair):
    first, second = pair
    labels = [first, second, "other"] * 5

    (warning,) = blockers(grouped("x", labels))
    joined = grouped("x", labels, merge={"x": {first: [second]}})
    apart = grouped("x", labels, merge={"x": {first: [], second: []}})

    assert f"'{first}'" in warning
    assert f"'{second}'" in warning
    assert sizes(joined, "x") == {first: 10, "other": 5}
    assert len(sizes(apart, "x")) == 3
    assert not blockers(joined) + blockers(apart)


def test_a_rare_lookalike_is_named_only_to_the_user(grouped):
    table = grouped("x", ["Spanish", "other"] * 5 + ["Spansh"])

    (warning,) = blockers(table)
    assert "Spansh" not in warning
    assert "row 12" in warning
    assert "Spansh" in table.personal_notes[0]


@pytest.mark.parametrize(
    ("others", "is_a_group"),
    [
        (["EU", "APAC"], True),
        (["ZA", "BW"], True),
        (["Europe", "Asia"], True),
        (["M", "F"], False),
        (["YES", "NO"], False),
        (["France", "Peru"], False),
    ],
)
def test_the_other_labels_decide_what_na_is(grouped, others, is_a_group):
    labels = [*others, "NA"] * 5
    table = grouped("x", labels)

    assert ("NA" in sizes(table, "x")) == is_a_group
    assert any(note.startswith("In 'x', NA") for note in table.notes)
    assert "NA" in sizes(grouped("x", labels, merge={"x": {"NA": []}}), "x")


def test_among_many_countries_codes_na_is_namibia(grouped):
    codes = [
        "FR",
        "DE",
        "ES",
        "IT",
        "PL",
        "SE",
        "DK",
        "FI",
        "PT",
        "NL",
        "BE",
        "IE",
        "CZ",
        "NA",
    ]

    assert last_group(grouped("country", codes), "country") == "Africa"


# Attributes that are left out


@pytest.mark.parametrize(
    ("attribute", "labels", "blocks"),
    [
        ("tongue", LANGUAGES * 2, True),
        ("tongue", LANGUAGES + ["English"] * 6, True),
        ("disabled", ["x", ""] * 6, True),
        ("code", [f"k{number}z" for number in range(26)], False),
        ("batch_id", ["a", "b"] * 13, False),
        ("day", [f"2025-03-{day:02}" for day in range(1, 14)] * 2, False),
        ("wave", ["first"] * 26, False),
        ("spare", [""] * 26, False),
    ],
)
def test_each_attribute_that_is_left_out_is_listed(grouped, attribute, labels, blocks):
    table = grouped(attribute, labels)

    assert list(table.person_groups) == ["team"]
    assert bool(blockers(table)) == blocks
    if attribute not in ("day", "code"):  # these are set aside as the file is read
        assert attribute in str(table.omissions[0])
    assert not blockers(grouped(attribute, labels, attributes=["team"]))


def test_check_does_not_pass_over_real_groups_that_it_left_out(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(right)), people=26)
    cli("check", study, "--accept", "typical")
    people = pd.read_csv(tmp_path / "people.csv", dtype=str)
    people["tongue"] = LANGUAGES * 2
    people.to_csv(tmp_path / "people.csv", index=False)

    cli("check", study, "--accept", "typical", expect=3)

    assert "tongue" in (tmp_path / "results/check.md").read_text()
    assert "tongue" in cli("status", study).text


# The key, the flag and the argument


def split_team_b():
    scores, people = two_teams(people=240, tasks=2, sd=2)
    people["team"] = ["alpha", "bravo", "alpha", "brvao"] * 60
    return scores, people


def test_a_split_group_does_not_pass_until_it_is_merged(tmp_path):
    scores, people = split_team_b()
    scores.to_csv(tmp_path / "s.csv", index=False)
    people.to_csv(tmp_path / "p.csv", index=False)
    files = (tmp_path / "s.csv", "--people", tmp_path / "p.csv", "--shuffles", 99)

    split = cli("analyze", *files, "--out", tmp_path / "split").text
    cli("analyze", *files, "--merge", "team:bravo=brvao,B", "--out", tmp_path / "one")
    by_argument = analyze(scores, people, merge={"team": {"bravo": ["brvao"]}})

    assert "'bravo' and 'brvao'" in split
    assert "brvao" in (tmp_path / "split/report.html").read_text()
    assert list(analyze(scores, people).verdicts["verdict"]) == ["inconclusive"]
    assert list(by_argument.verdicts["verdict"]) == ["within_margin"]
    assert "brvao" not in (tmp_path / "one/results.json").read_text()


def test_a_study_file_merges_labels_and_puts_some_in_no_group(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(right)))
    labels = ["full", "terse"] * 5 + ["long", "pilot"]
    rows = [(f"{number:03}", label) for number, label in enumerate(labels)]
    write_csv(tmp_path / "people.csv", [("id", "style"), *rows])
    merge = '"merge": {Style: {full: Long, null: [pilot]}},'
    study.write_text(study.read_text().replace("{", "{" + merge, 1))

    lines = cli("status", study).text.splitlines()

    rows = [line.split()[1:3] for line in lines if line.startswith("style")]
    assert rows == [["full", "6"], ["terse", "5"]]


@pytest.mark.parametrize(
    ("merge", "message"),
    [
        ("team", "such as gender:male=M,man"),
        ({"teem": {"a": "b"}}, "Did you mean 'team'"),
        ({"team": {"a": "x", "b": "X"}}, "given to both 'a' and 'b'"),
    ],
)
def test_a_bad_merge_is_explained(merge, message):
    with pytest.raises(PromptDialError, match=message):
        analyze(*two_teams(), merge=merge)


def test_a_platforms_column_can_be_the_cluster():
    scores, people = two_teams()
    people["session_id"] = [f"s{number // 2 % 10}" for number in range(60)]

    results = analyze(scores, people, cluster="session_id")
    renamed = analyze(scores, people.rename(columns={"session_id": "k"}), cluster="k")

    pd.testing.assert_frame_equal(results.gaps, renamed.gaps)


@pytest.mark.parametrize("named", [None, ["team"]])
def test_one_long_table_can_be_both_the_scores_and_the_people(named):
    scores, people = two_teams(gap=9)
    both = scores.merge(people.rename(columns={"id": "person"}))
    both["seconds"] = range(len(both))
    both["n"] = 50

    together = analyze(both, both, attributes=named)

    apart = analyze(scores.assign(n=50), people)
    pd.testing.assert_frame_equal(together.gaps, apart.gaps)


def test_a_person_with_two_labels_in_a_long_table_is_named():
    scores, people = two_teams()
    both = scores.merge(people.rename(columns={"id": "person"}))
    both.loc[3, "team"] = "b"

    with pytest.raises(PromptDialError, match="'p000' has team 'b', but 'a'"):
        analyze(both, both)
