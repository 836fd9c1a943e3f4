"""A survey's settings and its limits, with no browser."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from studies import cli, stored, write_study
from survey_pages import change_store, task

from promptdial.core.errors import PromptDialError
from promptdial.study.study import Study
from promptdial.workflows.collect.survey import welcome
from promptdial.workflows.collect.survey.site import survey_site

HIDDEN_FIELD = re.compile(r'type="hidden" name="(\w+)" value="([^"]*)"')
FIFTY_MINUTES_PASS = "UPDATE visits SET seen_at = seen_at - 3000"


@contextmanager
def site_with(folder, **survey):
    study = write_study(folder, tasks=[task("a")], survey=survey)
    with Study.from_file(study) as opened:
        yield study, survey_site(opened)


def send(client, page, **fields):
    form = dict(HIDDEN_FIELD.findall(page.text)) | fields
    return client.post(page.request.path, data=form, follow_redirects=True)


def agree(client):
    return send(client, client.get("/"), consent="yes", no_ai="yes")


@pytest.mark.parametrize(
    ("survey", "message"),
    [
        (
            {"texts": {"task.nxet": "Go"}},
            "no text 'task.nxet'. Did you mean 'task.next'",
        ),
        ({"texts": {"task.heading": "{numbre} {count}"}}, "has {count}, {numbre}"),
        ({"texts": {"check.missing": "Wrong"}}, "the fields {names}, and has none"),
        ({"texts": {"task": {"next": "Go"}}}, "Write each key in full"),
        ({"texts": {"task.next": ""}}, "'task.next' needs one text"),
        ({"texts": "ar.yaml"}, "ar.yaml, line 2: this survey has no text 'x'"),
        ({"texts": "fr.yaml"}, "fr.yaml does not exist"),
        ({"language": "Arabic language"}, "not a language's tag"),
        ({"consent": "consent from v2.txt"}, "consent from v2.txt does not exist"),
    ],
)
def test_a_bad_setting_stops_the_survey_from_starting(tmp_path, survey, message):
    (tmp_path / "ar.yaml").write_text("title: عنوان\nx: نص\n", encoding="utf-8")
    refusal = pytest.raises(PromptDialError, match=re.escape(message))
    with refusal, site_with(tmp_path, **survey):
        pass


@pytest.mark.parametrize(
    "consent",
    [
        "本研究自愿参加。联系lab@example.org",
        "本研究自愿参加，详见example.org",
        "Read https://example.org/terms.pdf",
    ],
)
def test_a_consent_that_ends_like_a_files_name_is_a_text(tmp_path, consent):
    with site_with(tmp_path, consent=consent) as (_, site):
        assert consent in site.test_client().get("/").text


def test_a_replaced_text_stays_text_and_is_the_consent_that_is_stored(tmp_path):
    texts = {
        "consent.no_ai": "Sans IA {{ 7 * 7 }} {0.__class__}",
        "task.heading": "<i>{number}/{count}",
    }
    with site_with(tmp_path, texts=texts) as (study, site):
        assert "&lt;i&gt;1/1</h1>" in agree(site.test_client()).text
    [(consent,)] = stored(study, "SELECT consent FROM participants")
    assert texts["consent.no_ai"] in consent


def test_writing_the_texts_replaces_no_file(tmp_path):
    study = write_study(tmp_path, tasks=[task("a")])
    before = study.read_text()
    assert (
        "Name a new file"
        in cli("collect", study, "--write-texts", study, expect=2).text
    )
    assert study.read_text() == before


def test_a_failure_gets_a_page_with_the_id_and_the_studys_words(tmp_path):
    with site_with(tmp_path, texts={"error.other": "Désolé"}) as (study, site):
        client = site.test_client()
        page = agree(client)
        change_store(study, "DROP TABLE drafts")
        failure = send(client, page, prompt="[TEXT]")
    [(person,)] = stored(study, "SELECT person FROM participants")
    assert failure.status_code == 503
    assert "Désolé" in failure.text
    assert person in failure.text
    assert stored(study, "SELECT * FROM prompts") == []


def test_one_form_sent_on_many_threads_is_one_person(tmp_path):
    with site_with(tmp_path) as (study, site):
        first = site.test_client()
        page = first.get("/")

        def tap(_):
            client = site.test_client()
            client.set_cookie(
                "promptdial_visit", first.get_cookie("promptdial_visit").value
            )
            return send(client, page, consent="yes", no_ai="yes").request.path

        with ThreadPoolExecutor(8) as pool:
            assert set(pool.map(tap, range(16))) == {"/task/1"}
    assert stored(study, "SELECT count(*) FROM participants") == [(1,)]


def test_a_dropout_gives_up_their_place_and_may_still_finish(tmp_path):
    with site_with(tmp_path, most_participants=1, questions={}) as (study, site):
        agree(site.test_client())
        slow = site.test_client()
        last_page = send(slow, agree(slow), prompt="[TEXT]")
        assert site.test_client().get("/").status_code == 403

        change_store(study, FIFTY_MINUTES_PASS)
        assert site.test_client().get("/").status_code == 200

        assert send(slow, last_page).request.path == "/done"
        change_store(study, FIFTY_MINUTES_PASS)
        assert "enough people" in site.test_client().get("/").text


def test_dropouts_cannot_fill_the_store(tmp_path, monkeypatch):
    monkeypatch.setattr(welcome, "_MOST_UNFINISHED", 3)
    with site_with(tmp_path) as (study, site):
        writer = site.test_client()
        send(writer, agree(writer), prompt="a draft")
        statuses = [agree(site.test_client()).status_code for _ in range(3)]
        assert statuses == [200, 200, 403]

        change_store(study, FIFTY_MINUTES_PASS)
        assert agree(site.test_client()).status_code == 200
        assert "a draft" in writer.get("/task/1").text
    assert stored(study, "SELECT count(*) FROM participants") == [(2,)]
    assert stored(study, "SELECT count(*) FROM visits") == [(2,)]
