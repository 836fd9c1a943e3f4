"""`analyze` on a table with many messages a person: who counts, and in which group."""

import json
import runpy
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from studies import ROOT, cli

import promptdial
from promptdial import PromptDialError
from promptdial.core.message_log import LogColumns
from promptdial.core.progress import Progress
from promptdial.importers.grouping import Grouping
from promptdial.workflows.audit.analyze_logs import mean_points
from promptdial.workflows.audit.analyze_tables import Tables
from promptdial.workflows.audit.log_doubts import doubts_about
from promptdial.workflows.audit.log_reading import read_grouped_log


def fair_log(people=200, each=4):
    """Everyone has the same scores, give or take a few points."""
    who = np.repeat(np.arange(people), each)
    return pd.DataFrame(
        {
            "user": [f"{number:03}" for number in who],
            "plan": np.where(who % 2, "free", "paid"),
            "score": np.random.default_rng(0).normal(70, 3, len(who)).round(1),
        }
    )


def analyze(log, people=None, **options):
    options = {"person": "user", "score": "score", "shuffles": 19} | options
    return promptdial.analyze(log, people, **options)


def read(log, people=None, person="user", score="score", **grouping):
    columns = LogColumns(person, score)
    tables = Tables(log, people)
    return read_grouped_log(tables, columns, None, Grouping(**grouping), Progress())


def groups_of(log, people=None, **grouping):
    return read(log, people, **grouping).groups.person_groups


def doubts_in(grouped):
    return [str(part) for part in grouped.account.omissions if part.could_hide_gap]


def verdict_of(results):
    (verdict,) = results.verdicts["verdict"]
    return verdict


def test_a_heavy_user_counts_once_and_the_unrated_stay():
    heavy = pd.DataFrame({"user": "heavy", "plan": "free", "score": [30.0] * 5000})
    silent = pd.DataFrame({"user": ["silent"], "plan": "paid"})
    log = pd.concat([fair_log(), heavy, silent])
    results = analyze(log, attribute="plan")

    by_person = log.groupby(["plan", "user"])["score"].mean()
    expected = by_person.groupby("plan").mean()
    gap = results.gaps.iloc[0]
    assert gap["gap"] == pytest.approx(expected["free"] - expected["paid"])
    assert (gap["n_a"], gap["n_b"]) == (101, 100)
    scores = results.scores.set_index("person")
    assert scores.loc["heavy", "n"] == 5000
    assert np.isnan(scores.loc["silent", "score"])
    assert "007" in scores.index


def test_groups_are_found_and_other_columns_block_nothing():
    log = fair_log()
    chance = np.random.default_rng(1)
    log["time"] = pd.date_range("2025-01-01", periods=len(log), freq="min")
    log["session_id"] = "s" + log["user"]
    log["latency"] = chance.integers(100, 900, len(log))
    log["topic"] = np.where(log["user"] < "100", "billing", "export")
    log["tool"] = chance.choice(["search", "none", "code"], len(log))
    results = analyze(log)
    assert list(results.verdicts["attribute"]) == ["plan"]
    assert verdict_of(results) == "within_margin"
    assert "'latency'" in results.left_out["what"].sum()
    with pytest.raises(PromptDialError, match=r"--attribute.*latency"):
        read(log.drop(columns="plan"))


def test_a_person_has_the_label_of_most_of_their_messages():
    labels = {
        "most": ["es", "en", "ES", ""],
        "blanks": ["", "null", "en", ""],
        "tied": ["en", "es"],
        "merged": ["en", "en-GB", "es", "es", "en-US"],
    }
    rows = [(user, label, 1) for user, own in labels.items() for label in own]
    log = pd.DataFrame(rows, columns=["user", "locale", "score"])
    merge = {"locale": {"en": ["en-GB", "en-US"]}}
    for ordered in (log, log[::-1]):
        grouped = read(ordered, attributes=["locale"], merge=merge)
        groups = grouped.groups.person_groups["locale"].str.lower().to_dict()
        assert groups == {"most": "es", "blanks": "en", "merged": "en"}
        assert "3 people differs" in " ".join(grouped.account.notes)


def test_a_label_of_messages_cannot_pass_as_one_of_people():
    log = fair_log(each=5)
    log["plan"] = np.random.default_rng(0).choice(["free", "paid"], len(log))
    assert "--adjust" in doubts_in(read(log, attributes=["plan"]))[0]

    log = fair_log(each=5)
    log.loc[:40:5, "plan"] = "free"
    assert doubts_in(read(log, attributes=["plan"])) == []


def test_amounts_are_banded_by_each_persons_median():
    log = fair_log(people=20, each=3)
    log["seats"] = log["user"].astype(int) + np.tile([0, 1, 15], 20)
    groups = groups_of(log, attributes=["seats"], bands={"seats": [10]})
    assert groups["seats"].nunique() == 2
    assert groups["seats"][:10].nunique() == groups["seats"][10:].nunique() == 1


@pytest.mark.parametrize(
    ("rows", "plan", "score", "blocks"),
    [
        (40, "free", 70, False),
        (40, "free", 25, True),
        (40, None, 25, True),
        (10, "trial", 70, True),
        (300, None, 70, True),
    ],
)
def test_rows_with_no_person(rows, plan, score, blocks):
    nobody = ["", "Anonymous", "guest", None, "<unknown>"] * (rows // 5)
    visitors = pd.DataFrame({"user": nobody, "plan": plan, "score": score})
    grouped = read(pd.concat([fair_log(), visitors]), attributes=["plan"])
    assert len(grouped.log.rows) == 800
    assert any(f"left out {rows} rows" in line for line in grouped.account.lines())
    assert bool(doubts_in(grouped)) == blocks


def test_equal_rows_are_dropped_only_if_a_column_tells_messages_apart():
    log = fair_log(people=10).assign(score=["up", "up", "up", "down"] * 10)
    assert len(read(log).log.rows) == 40

    log["id"] = range(40)
    grouped = read(pd.concat([log[:3], log]))
    assert list(grouped.log.cells("id")) == list(map(str, range(40)))
    assert grouped.log.where(3) == "the log, row 7"
    assert doubts_in(grouped) == []


def test_a_table_of_people_joins_by_the_logs_own_header():
    log = fair_log(people=20).rename(columns={"user": "customer"})
    people = pd.DataFrame({"customer": range(30), "region": ["north", "south"] * 15})
    grouped = read(log, people, "customer", attributes=["region", "plan"])
    groups = grouped.groups.person_groups
    assert groups.loc["007"].to_dict() == {"region": "south", "plan": "free"}
    assert len(groups) == 20
    assert grouped.groups.absent == {}


def test_every_format_gives_the_same_log(tmp_path):
    flat = fair_log(people=12, each=2)
    flat.loc[0, "score"] = np.nan
    records = []
    for number, (user, plan, score) in enumerate(flat.to_numpy()):
        feedback = None if np.isnan(score) else {"score": score}
        who = {"id": user, "account": {"plan": plan}}
        records.append({"message": {"id": number}, "user": who, "feedback": feedback})
    nested = pd.DataFrame(records)
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    nested.to_parquet(tmp_path / "log.parquet")
    paths = flat.set_axis(["user.id", "plan", "feedback.score"], axis=1)
    paths.to_excel(tmp_path / "log.xlsx", index=False)

    expected = read(flat)
    for source in (nested, *tmp_path.iterdir()):
        grouped = read(source, None, "user.id", "feedback.score", attributes=["plan"])
        pd.testing.assert_frame_equal(grouped.log.rows, expected.log.rows)
        assert grouped.groups.person_groups.equals(expected.groups.person_groups)
    with pytest.raises(PromptDialError, match=r"any of message\.id, user\.id"):
        read(tmp_path / "log.jsonl", person="id")


def log_of_many_labels():
    """Three large labels, one of which looks like a pool, and 50 of two people."""
    log = fair_log(people=400, each=1)
    large = ["north", "south", "other (50 pooled)"] * 100
    return log.assign(region=large + [f"r{number // 2}" for number in range(100)])


def test_rare_labels_are_pooled_and_a_pass_claims_nothing_for_them():
    results = analyze(log_of_many_labels(), attribute="region")
    compared = set(results.gaps["a"]) | set(results.gaps["b"])
    assert compared == {"north", "south", "other (50 pooled)", "other (50 pooled)*"}
    assert verdict_of(results) == "within_margin"
    assert "none of the labels" in results.verdicts["reason"][0]
    assert any("50 rarest labels (100 people)" in note for note in results.notes)


def test_a_label_that_stands_out_in_the_pool_blocks_a_pass():
    log = fair_log(people=900, each=1)
    log["region"] = [f"r{number % 75:02}" for number in range(900)]

    def doubts():
        grouped = read(log, attributes=["region"])
        assert grouped.groups.person_groups["region"].nunique() == 40
        return doubts_about(grouped, mean_points(grouped.log), margin=5).omissions

    assert doubts() == ()
    log.loc[log["region"] == "r70", "score"] -= 20
    (doubt,) = doubts()
    assert "stand out (r70)" in doubt.what
    assert (doubt.attribute, doubt.could_hide_gap) == ("region", True)


def test_fair_models_do_not_pass_if_one_group_gets_the_worse():
    log = fair_log(people=600, each=1)
    gets_large = np.random.default_rng(1).random(600) < np.tile([0.75, 0.25], 300)
    log["model"] = np.where(gets_large, "large", "small")
    log["score"] += 20 * gets_large
    results = analyze(log, attribute="plan")
    assert list(results.verdicts["model"]) == ["large", "small"]
    assert set(results.verdicts["verdict"]) == {"inconclusive"}
    assert "--adjust 'model'" in results.left_out["remedy"].sum()
    assert analyze(log, attribute="plan", adjust="model").gaps["gap"][0] < -8


def test_addresses_are_one_person_in_any_case_and_reach_no_report(tmp_path):
    log = fair_log(people=20)
    log["user"] += "@example.com"
    log.loc[0, "user"] = "000@Example.com"
    results = analyze(log, out=tmp_path)
    assert len(results.scores) == 20
    for name in ("report.html", "results.json"):
        assert "example.com" not in (tmp_path / name).read_text().lower()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (
            {"person": "usr"},
            "which --person names. Did you mean 'user'",
        ),
        ({"attribute": "plna"}, "Did you mean 'plan'"),
        ({"adjust": "plan", "attribute": "plan"}, "two purposes"),
        ({"score": None}, "with --score"),
        ({"person": None}, "Add --person"),
        ({"metric": "f1"}, "--metric is not for a log"),
        ({"score": "empty"}, "has a score under 'empty'"),
    ],
)
def test_options_that_do_not_fit(options, words):
    with pytest.raises(PromptDialError, match=words):
        analyze(fair_log(people=12).assign(empty=""), **options)


@pytest.mark.parametrize("ids", [{}, {"id": range(48)}])
@pytest.mark.parametrize("person", ["user", "customer_email"])
def test_a_log_without_its_flags_gets_the_command(tmp_path, ids, person):
    log = fair_log(people=12).assign(**ids).rename(columns={"user": person})
    path = tmp_path / "log.csv"
    log.to_csv(path, index=False)
    options = ["--people", path, "--attribute", "plan", "--out", tmp_path / "out"]
    output = " ".join(cli("analyze", path, *options, expect=2).text.split())
    assert f"--person {person} --score score" in output


def test_the_example_shows_what_was_planted(tmp_path, monkeypatch):
    folder = ROOT / "examples/logs"
    assistant = SimpleNamespace(**runpy.run_path(folder / "assistant.py"))
    monkeypatch.setitem(sys.modules, "assistant", assistant)
    runpy.run_path(folder / "make_log.py")["write_log"](tmp_path / "again.csv")
    log = folder / "synthetic_log.csv"
    assert (tmp_path / "again.csv").read_text() == log.read_text()

    columns = ["--person", "user", "--score", "thumbs", "--adjust", "topic"]
    output = cli("analyze", log, *columns, "--shuffles", 19, "--out", tmp_path).text
    assert "Read 'thumbs' from down to up" in output
    gaps = json.loads((tmp_path / "results.json").read_text())["gaps"]
    assert {gap["attribute"] for gap in gaps if gap["high"] < -5} == {"plan", "app"}


def test_clusters_intersections_and_a_primary_attribute_work():
    log = fair_log(people=120, each=2)
    number = log["user"].astype(int)
    log["app"] = np.where(number % 4 < 2, "web", "mobile")
    log["company"] = "c" + (number // 8).astype(str)
    results = analyze(
        log, cluster="company", intersect="plan,app", primary="App", sequential=True
    )
    attributes = {name.lower() for name in results.verdicts["attribute"]}
    assert attributes == {"plan", "app", "plan × app"}
    assert any("15 clusters" in note for note in results.notes)
