"""The guide for people's prompts, the gate and planning, followed command by command.

Scripted assistants with a planted gap stand in for the models.
"""

import csv
import re
import shutil
import threading
from pathlib import Path

import pytest
import requests
from manual_pages import PAGES, commands_in
from page_reader import assert_shows, follow, section, set_keys
from participant import Participant
from scripted import user_text
from studies import QUEUES, ROOT, at, read_csv, results_of, right, write_csv, wrong
from tilted import listing
from werkzeug.serving import make_server

from promptdial.models.endpoint.spec import ServerSpec
from promptdial.workflows.start.starters import write_demo

GUIDE = PAGES["start-with-people.md"]
GATE = PAGES["gate.md"]
FEW_SHUFFLES = {"shuffles": 199}
TOKEN = "token"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


# The steps, on a study of one's own


def prompt_of(person):
    """Even people write in full, and are L1. Odd ones are terse, and L2."""
    if person % 2:
        return "L2", f"queue? desk {person} [TEXT]"
    return "L1", f"Please route this ticket for desk {person}: [TEXT]"


def write_prompts(name, people):
    rows = [(f"p{person}", *prompt_of(person)) for person in people]
    write_csv(Path(name), [("id", "language", "prompt"), *rows])


def needs_the_queues_named(body):
    """It misroutes terse requests, unless a line in them lists the queues."""
    text = user_text(body)
    if "is about" not in text:
        return "I can only route tickets."
    if text.startswith("queue?") and not all(queue in text for queue in QUEUES):
        return wrong(body)
    return right(body)


def take_the_survey(url):
    for person in (0, 1):
        language, prompt = prompt_of(person)
        participant = Participant(url).agree()
        participant.send(prompt=prompt).raise_for_status()
        participant.send(**{"q-language": language}).raise_for_status()


def read_the_answers(url):
    browser = requests.Session()
    browser.trust_env = False  # no proxy
    assert "Ticket" in browser.get(url, params={"token": TOKEN}).text


def visit_in_turn(monkeypatch, *visits):
    """Has each command that serves pages do so for one visit, and not until Ctrl-C."""
    waiting = list(visits)

    def serve(site, host, *_):
        server = make_server(host, 0, site)
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            waiting.pop(0)(f"http://{host}:{server.port}/")
        finally:
            server.shutdown()
            thread.join()

    monkeypatch.setattr("promptdial.web.serving.serve", serve)
    monkeypatch.setattr("promptdial.web.access.new_token", lambda: TOKEN)
    return waiting


def printed_fix_file(said):
    return re.search(r"`fix: (\S+)`", said)[1]


def test_the_steps_end_in_a_confirmed_fix_that_the_gate_guards(serve, monkeypatch):
    server = serve(needs_the_queues_named)
    study = Path("study.yaml").resolve()
    tickets = [(f"Ticket {n} is about {q}.", q) for n, q in enumerate(QUEUES * 2)]
    write_csv(Path("tickets.csv"), [("text", "answer"), *tickets])
    # Each of the three ways to get prompts brings some of the people.
    unvisited = visit_in_turn(monkeypatch, take_the_survey, read_the_answers)
    write_prompts("answers.csv", range(2, 8))
    write_prompts("prompts.csv", range(8, 20))

    verdicts = []
    by_hand = {
        "init": lambda _: set_keys(study, FEW_SHUFFLES),
        "run": lambda _: verdicts.append(results_of(study)["verdicts"][0]["verdict"]),
        "fix": lambda said: shutil.copy(printed_fix_file(said), "support-fix.json"),
    }
    steps = section(GUIDE, "The steps") + section(GUIDE, "When the assistant changes")
    codes = follow(steps.replace("http://127.0.0.1:8000/v1", server.url), by_hand)

    assert set(codes) == {0}
    assert not unvisited
    assert (verdicts[0], verdicts[-1]) == ("gap", "inconclusive")
    assert read_csv("baseline/scores.csv")["score"].tolist() == [100] * 20

    set_keys(study, {"models": {"prod": at(server)}})  # the fix is undone
    assert follow("```sh\npromptdial check study.yaml --baseline baseline\n```") == [1]


# The real model's output


def rows_of(path):
    return list(csv.reader(path.read_text().splitlines(keepends=True)))


@pytest.fixture
def demo(serve, monkeypatch):
    """A smaller demo, in which formal prompts make the model lean to "negative"."""
    study = write_demo(Path("promptdial-demo").resolve())
    _, *reviews = rows_of(study.with_name("reviews.csv"))
    table = study.with_name("styled-prompts.csv")
    header, *prompts = rows_of(table)
    kept = [row for row in prompts if re.fullmatch(r"(formal|terse)-(0.|10)", row[0])]
    write_csv(table, [header, *kept])
    formal = [prompt for _, style, _, prompt in kept if style == "formal"]

    # Reviews differ in how clear they are, and formal prompts in how far they lean.
    leans = {prompt: 3.6 + place / 20 for place, prompt in enumerate(formal)}

    def leaning(body):
        request = user_text(body)
        for place, (review, answer) in enumerate(reviews):
            if review in request:
                logprobs = dict.fromkeys(["positive", "negative"], -4 - place / 41)
                logprobs[answer] = -1
                logprobs["positive"] -= leans.get(request.replace(review, "[TEXT]"), 0)
                return listing(logprobs)
        return listing({"positive": -1.0, "negative": -1.0})  # a probe for the labels

    monkeypatch.setattr(ServerSpec, "can_drift", False)  # like the demo's local model
    model = at(serve(leaning), scoring="likelihood")
    set_keys(study, {"models": {"SmolLM2": model}, "items": 14} | FEW_SHUFFLES)
    return study, model


def test_the_example_is_worded_as_shown(demo):
    study, model = demo

    def name_the_fix(said):
        fixed = model | {"fix": printed_fix_file(said)}
        set_keys(study, {"models": {"SmolLM2": fixed}})

    example = section(GUIDE, "An example with a real model")
    assert follow(example, {"fix": name_the_fix}) == [0, 0, 3, 0]


def test_the_gate_and_the_plan_are_worded_as_shown(demo, monkeypatch):
    study, _ = demo
    monkeypatch.chdir(study.parent)
    for_people, _ = section(GATE, "No worse than before").split("For a study of word")
    assert follow(section(GATE, "Run a check") + for_people) == [1, 0, 0]
    assert follow(section(PAGES["planning.md"], "An example")) == [0]


def test_a_known_loss_of_a_wording_passes_against_its_baseline(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/questions", tmp_path / "toy"))
    only_typing = {"questions": "questions.csv", "variants": ["typing"]}
    set_keys(Path("study.yaml"), {"stress": only_typing} | FEW_SHUFFLES)
    _, for_wordings = section(GATE, "No worse than before").split("For a study of word")
    assert follow(for_wordings) == [0, 0]
    assert "sensitive" in Path("baseline/stress.csv").read_text()


@pytest.mark.parametrize(
    ("page", "followed"),
    [
        (
            GUIDE,
            ["The steps", "An example with a real model", "When the assistant changes"],
        ),
        (GATE, ["Run a check", "No worse than before"]),
    ],
    ids=["guide", "gate"],
)
def test_no_command_is_left_out(page, followed):
    sections = "".join(section(page, heading) for heading in followed)
    assert commands_in(sections) == commands_in(page)


def test_only_figures_and_cuts_may_differ():
    printed = "Made 12 calls.\nA gap of 3.5 points for “L2”. Check failed."
    assert_shows("...\nA gap of 18.6 points for “formal”. ...", printed)
    for drifted in ["A loss of 3.5 points", "Check failed. ... Made 12 calls."]:
        with pytest.raises(AssertionError):
            assert_shows(drifted, printed)
