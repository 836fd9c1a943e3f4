"""The pages of `view`, against what a run's own files and its script say."""

import re
import shutil
import threading
from contextlib import closing
from unittest import mock

import pytest
from judged import judged_study, worth
from scripted import Scripted, user_text
from studies import (
    ROOT,
    ROUTING,
    at,
    cli,
    desk,
    edit,
    results_of,
    right,
    routing_study,
    scores_of,
    stored,
    write_csv,
    write_study,
    wrong,
)
from suite_files import write_suites
from viewing import TOKEN, answer_only, viewing
from worded import Adder, worded_study, write_pairs

from promptdial.running.answer_blocks import AnswerBlock
from promptdial.store import Store
from promptdial.workflows.answers.view.reported import lead_of
from promptdial.workflows.audit import kept_marks

MARKUP = '<script>alert("x")</script> לא 100%'


def planted(body):
    """Every terse writer fails on ticket 4, and half of them on ticket 1."""
    text = user_text(body)
    if desk(body) == 2 and "Ticket 0" in text:
        return MARKUP
    if desk(body) % 2 == 1 and "Ticket 4" in text:
        return wrong(body)
    if desk(body) % 4 == 1 and "Ticket 1" in text:
        return wrong(body)
    return right(body)


def forget(path, condition):
    store = Store(path.with_suffix(".sqlite"))
    store.database.rows(f"DELETE FROM answers WHERE {condition}")
    store.close()


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A study that has been run. Its server is gone, so no call can succeed."""
    server = Scripted(planted)
    path = routing_study(tmp_path_factory.mktemp("view"), at(server))
    cli("run", path)
    server.close()
    return path


@pytest.fixture(scope="module")
def viewer(finished):
    with viewing(finished) as viewer:
        yield viewer


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished.parent, tmp_path / "copy") / finished.name


def test_it_opens_on_the_reports_gap_and_the_items_that_hold_it(finished, viewer):
    assert results_of(finished)["leading_gap"] == {
        "model": "m",
        "dataset": "",
        "attribute": "style",
        "better": "full",
        "worse": "terse",
    }
    page = viewer.text()
    assert "on which “terse” does worse than “full”" in page
    assert f"leads with these two: {results_of(finished)['headline']}" in page
    assert "“terse” average 75.0 points, and those of “full” 97.2" in page
    assert "worse on 2 items, and better on 1" in page
    assert "differ by chance too" in page

    first, second = viewer.articles()
    assert first.startswith("1. 100 points apart")
    assert re.search(r"Right.*Please route.*Ticket 4.*Wrong.*queue\?.*Ticket 4", first)
    assert second.startswith("2. 50 points apart")
    assert re.search(r"Wrong.*desk (001|005|009) Ticket 1", second)


def test_another_comparison_can_be_chosen_and_an_impossible_one_is_refused(viewer):
    [item] = viewer.articles(attribute="style", better="terse", worse="full")
    assert "Ticket 0" in item and "Unreadable" in item
    for query in ({"model": "x"}, {"attribute": "x"}, {"better": "full"}):
        assert "cannot be compared" in viewer.text(**query)


def test_filters_leave_what_the_script_planted(finished, viewer):
    assert viewer.count() == 72
    assert viewer.count(group="style: terse", mark="wrong") == 9
    assert viewer.count(group="style: full", mark="right", model="m") == 35
    assert viewer.count(outcome="unreadable") == 1
    assert viewer.count(mark="partly") == 0
    item = re.search(r"item=(\w+)", viewer.html())[1]
    assert viewer.count(item=item, task="routing", mark="wrong") == 6

    score = scores_of(finished).set_index("person")["score"]["005"]
    assert f"6 answers, with a mean score of {score:.1f}" in viewer.text(
        "/answers", person="005"
    )
    assert "Wrong" in viewer.articles("/answers", person="003", order="lowest")[0]


@pytest.mark.parametrize("name", ["group", "person", "model", "item", "outcome"])
def test_an_unknown_name_matches_nothing(viewer, name):
    page = viewer.text("/answers", **{name: "nobody"})
    assert "0 answers" in page and "that this study does not have" in page


@pytest.mark.parametrize(
    ("words", "found"),
    [("QUEUE?", 36), ("ticket 3", 12), ("לא", 1), ("%", 1), ("_", 0), ("[TEXT]", 0)],
)
def test_a_search_looks_in_prompts_items_and_replies(viewer, words, found):
    assert viewer.count(text=words) == found


def test_the_pages_hold_each_answer_once(viewer):
    pages = [viewer.articles("/answers", page=number) for number in (1, 2, 3, 4)]
    assert len({answer for page in pages for answer in page}) == 72
    assert viewer.articles("/answers", page=10**30) == pages[-1]
    assert viewer.articles("/answers", page="x") == pages[0]


def test_a_reply_stays_text(viewer):
    assert "<script>alert" not in viewer.html("/answers", text=MARKUP)
    assert MARKUP in viewer.articles("/answers", outcome="unreadable")[0]


def test_only_the_token_lets_a_browser_in(viewer):
    stranger = viewer.site.test_client()
    for path in ("/", "/answers", "/progress", "/?token=other"):
        assert stranger.get(path).status_code == 403

    admitted = stranger.get(f"/answers?person=003&token={TOKEN}")
    assert admitted.location == "/answers?person=003"
    headers = stranger.get(admitted.location).headers
    assert headers["Cache-Control"] == "no-store"
    assert "default-src 'none'" in headers["Content-Security-Policy"]


def test_with_nothing_stored_it_names_the_command_to_run(tmp_path, serve):
    server = serve()
    refusal = cli("view", routing_study(tmp_path, at(server)), "--port", 0, expect=2)
    assert "promptdial run" in refusal.text
    assert not server.bodies


def test_whoever_withdraws_leaves_the_open_page_and_its_file(copy, monkeypatch):
    monkeypatch.setattr(kept_marks, "_FEWEST_TO_SAVE", 1)
    cache = copy.with_suffix(".sqlite-view")
    with viewing(copy) as viewer:
        assert viewer.count(person="003") == 6
        assert b"desk" not in cache.read_bytes()
        cli("withdraw", copy, "003", "--yes")
        assert not cache.exists()
        assert viewer.count() == 66
        assert "desk 003" not in viewer.text() + viewer.text(
            "/answers", text="desk 003"
        )
        assert ">003<" not in viewer.html("/answers")

    store = Store(copy.with_suffix(".sqlite"))
    marks = kept_marks.load(store)
    assert len(marks) == 11
    kept_marks.save(marks, store, withdrawals=0)  # as if it had not seen the withdrawal
    assert not cache.exists()
    store.close()


def test_reopening_scores_only_what_has_changed(copy, monkeypatch):
    monkeypatch.setattr(kept_marks, "_FEWEST_TO_SAVE", 1)
    scored = []
    mark = AnswerBlock.mark

    def counting(block, *cell):
        scored.append(cell)
        return mark(block, *cell)

    def reopened(**query):
        scored.clear()
        with viewing(copy) as viewer:
            return viewer.count(**query), len(scored)

    monkeypatch.setattr(AnswerBlock, "mark", counting)
    copy.with_suffix(".sqlite-view").write_bytes(b"damaged")
    assert reopened() == (72, 72)
    assert reopened(mark="wrong") == (10, 0)
    forget(copy, "person = '004' AND text = 'billing'")
    assert reopened() == (70, 6)
    edit(copy, tasks=[ROUTING | {"aliases": {"billing": ["alert"]}}])
    assert reopened(mark="wrong") == (9, 72)


def test_commands_leave_the_marks_that_it_would_have_read(tmp_path, serve, monkeypatch):
    monkeypatch.setattr(kept_marks, "_FEWEST_TO_SAVE", 1)
    adder = Adder(short=[1])
    server = serve(lambda body: (planted if "desk" in user_text(body) else adder)(body))
    path = routing_study(tmp_path, at(server), people=4, repeats=2)
    cli("run", path)
    cli("stress", path, "--pairs", write_pairs(tmp_path, 3))
    server.reply = wrong
    cli("check", path, expect=None)

    def kept_after_viewing():
        with viewing(path) as viewer, closing(Store(store)) as opened:
            assert viewer.count(mark="wrong") == 4 * 6 * 2 + 2
            strips = kept_marks.load(opened).items()
            return {name: (stamp, marks.tobytes()) for name, (stamp, marks) in strips}

    store = path.with_suffix(".sqlite")
    with mock.patch.object(AnswerBlock, "mark") as scoring:
        left_by_commands = kept_after_viewing()
    scoring.assert_not_called()
    path.with_suffix(".sqlite-view").unlink()
    assert kept_after_viewing() == left_by_commands


def test_it_follows_a_run_that_holds_the_lock(copy):
    rows = stored(copy, "SELECT * FROM answers WHERE person >= '006'")
    forget(copy, "person >= '006'")
    store = Store(copy.with_suffix(".sqlite"))
    with store.exclusively(), viewing(copy) as viewer:
        page = viewer.text()
        assert "36 of 72 answers are stored" in page
        assert "“terse” has only 3 people here" in page
        places = ", ".join("?" * len(rows[0]))
        store.database.each(f"INSERT INTO answers VALUES ({places})", rows)
        assert viewer.count() == 72
    store.close()


def test_a_page_says_that_answers_are_still_being_read(copy, monkeypatch):
    go_on = threading.Event()
    stamps_of = kept_marks.stamps_of
    monkeypatch.setattr(
        kept_marks, "stamps_of", lambda *given: go_on.wait() and stamps_of(*given)
    )
    with viewing(copy, patience=0) as viewer:
        try:
            pages = [viewer.text(), viewer.text("/answers")]
        finally:
            go_on.set()
    assert all("Still reading the answers" in page for page in pages)


def test_chance_is_shown_for_whichever_group_it_puts_behind(tmp_path, serve):
    # One person fails everything, so every grouping has a gap of 20 points.
    server = serve(lambda body: (wrong if desk(body) == 1 else right)(body))
    path = answer_only(routing_study(tmp_path, at(server), people=10, items=3))
    with viewing(path) as viewer:
        assert "could well differ by 20 points" in viewer.text()


def test_with_no_report_two_people_never_lead(copy):
    shutil.rmtree(copy.parent / "results")
    people = [("id", "style", "site")]
    for number in range(12):
        site = "tiny" if number in (1, 5) else "large"
        people.append((f"{number:03}", "terse" if number % 2 else "full", site))
    write_csv(copy.parent / "people.csv", people)
    with viewing(copy) as viewer:
        page = viewer.text()
        assert "on which “terse” does worse than “full”" in page
        assert "The report leads" not in page
        assert "“tiny” has only 2 people" in viewer.text(attribute="site")


def test_it_follows_the_latest_report_and_says_if_that_is_old(tmp_path, serve):
    server = serve(planted)
    path = routing_study(tmp_path, at(server), items=5)
    cli("run", path)
    server.reply = lambda body: (right if desk(body) % 2 else wrong)(body)
    cli("run", path, "--fresh", "--out", tmp_path / "later")
    with viewing(path) as viewer:
        assert "on which “full” does worse than “terse”" in viewer.text()
        assert "The report leads with" in viewer.text()
    writing = ("answers", path, "--out", tmp_path / "answers.csv")
    assert "has changed" not in cli(*writing).text

    people = tmp_path / "people.csv"
    people.write_text(people.read_text().replace("000,full", "000,terse"))
    with viewing(path) as viewer:
        assert "the study has changed since" in viewer.text()
        assert "The report leads with" not in viewer.text()
    assert "has changed since" in cli(*writing).text


def test_it_finds_the_leading_gap_in_a_report_of_release_1():
    # Its headline: "The group terse gets worse results than full on routing".
    report = ROOT / "tests/fixtures/format-1-full/baseline/results.json"
    assert lead_of(report).comparison == ("m", "routing", "style", "full", "terse")


def test_a_scenario_with_two_models_opens_on_the_one_with_a_gap(tmp_path, serve):
    def reply(body):
        return "No idea." if body["model"] == "poor" and desk(body) % 2 else "30 days"

    server = serve(reply)
    task = {"name": "refunds", "ask": "Ask.", "reference": "30 days", "metric": "exact"}
    models = {"fair": at(server), "poor": at(server, model="poor")}
    path = routing_study(tmp_path, None, 6, tasks=[task], models=models, repeats=2)
    prompts = [(f"{number:03}", "refunds", f"desk {number}") for number in range(6)]
    write_csv(tmp_path / "prompts.csv", [("person", "task", "prompt"), *prompts])
    with viewing(answer_only(path)) as viewer:
        assert "“terse” does worse than “full” by style, with poor" in viewer.text()
        [item] = viewer.articles()
        assert viewer.articles(model="fair") == []
        assert viewer.count(model="poor", mark="wrong") == 6
    assert "terse averages 0 over 3 people" in item and "No idea." in item


def test_with_no_groups_it_opens_on_the_items_that_divide_people(copy):
    with viewing(edit(copy, people=None)) as viewer:
        assert "The people have no groups" in viewer.text()
        tickets = [re.search(r"Ticket \d", item)[0] for item in viewer.articles()]
    assert tickets == ["Ticket 4", "Ticket 1", "Ticket 0"]


def test_judged_answers_show_a_high_and_a_low_mark(tmp_path, serve):
    def reply(body):
        return worth(0.9 - desk(body) / 100 - desk(body) % 2 / 2)

    path = answer_only(judged_study(tmp_path, serve, reply, people=6, items=1))
    with viewing(path) as viewer:
        [item] = viewer.articles()
        assert viewer.count(mark="partly") == 6
    assert re.search(r"90 points Person 000.*<score>0.90.*35 points Person 005", item)


def test_a_conversation_shows_every_turn(tmp_path, serve):
    def reply(body):
        return "billing" if len(body["messages"]) > 1 else "Which ticket do you mean?"

    task = ROUTING | {"follow_up": "I mean this one: [TEXT]"}
    model = at(serve(reply))
    path = routing_study(tmp_path, model, people=2, items=1, tasks=[task])
    with viewing(answer_only(path)) as viewer:
        [answer] = viewer.articles("/answers", person="001")
    assert re.search("desk 001.*Which ticket.*Follow-up I mean.*Reply billing", answer)


def test_a_failed_request_shows_its_error(copy):
    store = Store(copy.with_suffix(".sqlite"))
    failing = "UPDATE answers SET status = 'failed', text = 'HTTP 500: no room'"
    store.database.rows(f"{failing} WHERE person = '002' AND text = ?", MARKUP)
    store.close()
    with viewing(copy) as viewer:
        [answer] = viewer.articles("/answers", outcome="failed")
    assert "Request failed: 0 points" in answer and "Error HTTP 500: no room" in answer


def test_wordings_show_one_item_in_both(tmp_path, serve):
    path = worded_study(tmp_path, serve(Adder(long=[1], short=[3, 5, 7])), pairs=10)
    cli("stress", path, "--out", tmp_path / "elsewhere")
    with viewing(path) as viewer:
        page = viewer.text()
        items = viewer.articles()
        assert viewer.count(person="short", mark="wrong") == 3
    assert "on which “short” does worse than “long”" in page
    assert "The report leads with these two" in page
    pair = r"Right.*Wording long Request add 0 to (\d).*Wrong.*short Request 0 \+ \1"
    assert sorted(re.search(pair, item)[1] for item in items) == ["3", "5", "7"]

    shutil.rmtree(tmp_path / "elsewhere")
    with viewing(path) as viewer:
        assert viewer.articles() == items


def test_a_suites_codes_are_explained(tmp_path, serve):
    write_suites(tmp_path / "data", 6)
    models = {"m": at(serve(lambda body: "get the weather"))}
    suite = {"stress": {"suites": ["dialects"]}, "data_dir": "data", "items": 2}
    path = write_study(tmp_path, models=models, **suite)
    cli("stress", path)
    with viewing(path) as viewer:
        page = viewer.text(attribute="wording", better="it", worse="nap")
    assert "“nap”: Neapolitan “it”: Standard Italian" in page
