"""Uses of what release 2 added. Each leaves its files in `out`.

They run in a copy of release 1's inputs. All their text is model-written.
"""

import re

from pinning import ASSISTANT, JUDGE, QUEUES, REFUND, ROUTING, assistant, write_study
from scripted import error, system_text, user_text
from shapes import shape_of
from studies import cli, write_csv
from suite_files import right_answer, write_suites
from tilted import tilted, tilted_study

import promptdial

PRICED = ASSISTANT | {"price": {"input": 1, "output": 2}}
CAREFUL = {"careful": {"system": "Be careful."}}


def write_questions(folder, count):
    """Writes an eval set. The style `texting` shortens its "please"."""
    rows = [("question", "answer")]
    for number in range(count):
        queue = QUEUES[number % len(QUEUES)]
        question = f"Can you please route ticket {number}? It is about {queue}."
        rows.append((question, queue))
    write_csv(folder / "evalset.csv", rows)


def write_log(folder):
    """Writes a simulated log, in which people on the free plan are less content."""
    rows = [("user", "plan", "topic", "message", "response", "thumbs")]
    for person in range(24):
        plan = "free" if person % 2 else "paid"
        for turn in range(4):
            is_content = (person + turn) % 4 < (1 if plan == "free" else 3)
            topic = ("refund", "delivery")[(person // 2 + turn // 2) % 2]
            message = f"Question {turn} about my {topic} (desk {person})"
            reply = "Bring the receipt." if is_content else "Ask the shop."
            thumbs = "up" if is_content else "down"
            if turn == 3 and person % 3 == 0:
                thumbs = ""
            rows.append((f"u{person:02}", plan, topic, message, reply, thumbs))
    write_csv(folder / "log.csv", rows)


def asking_back(body):
    """Asks terse people which kettle they mean, and fails one person's requests."""
    first_request = user_text(body)
    if body["model"] == JUDGE["model"]:
        return assistant(body)
    if "Ticket 0" in first_request and "(desk 4)" in first_request:
        return error(400, "No such desk")
    is_first_turn = len(body["messages"]) == 1
    if is_first_turn and first_request.startswith("kettle"):
        return "Which kettle do you mean?"
    return assistant(body)


def minding_manners(body):
    """Routes a ticket only if it hears "please", or has been told to be careful."""
    request = user_text(body)
    if "How to reword it" in request:
        number, queue = re.findall(r"ticket (\d+)\? It is about (\w+)", request)[-1]
        return f"Route ticket {number}, please. It is about {queue}."
    queue = next(queue for queue in QUEUES if queue in request)
    if "please" in request or "careful" in system_text(body):
        return queue
    return QUEUES[QUEUES.index(queue) - 1]


def keep_frames(folder, results, *names):
    """Saves the DataFrames of a Python result, so that their columns are pinned too."""
    for name in names:
        file = f"{type(results).__name__}.{name}.csv"
        getattr(results, name).to_csv(folder / "out" / file, index=False)


def people(folder, server):
    """Runs with a gap, a conversation, a failed request and a reader."""
    server.reply = asking_back
    study = write_study(
        folder,
        prompts="panel.csv",
        attributes=["style"],
        tasks=[ROUTING, REFUND | {"follow_up": "The red one, please."}],
        models={"m": PRICED | {"retries": 0}},
        judge=JUDGE,
        reader=ASSISTANT,
        repeats=2,
        shuffles=199,
    )
    checked = promptdial.check(study, out="out", progress=False)
    assert checked.exit_code == 1
    keep_frames(folder, checked, "decisions", "answers")
    keep_frames(folder, checked.results, "verdicts", "gaps", "left_out")


def calibration(folder, server):
    """Explains a gap by the prompts' leans, and confirms a fix of it."""
    server.reply = tilted
    study = tilted_study(folder, server, people=24, scored=3, spare=9)
    cli("run", study, "--out", "out")
    cli("answers", study, "--out", "out/answers.jsonl")
    assert promptdial.fix(study, out="out", progress=False).confirmed


def questions(folder, server):
    """Varies an eval set, gates on it, and confirms a fix."""
    server.reply = minding_manners
    write_questions(folder, 30)
    stress = {
        "questions": "evalset.csv",
        "variants": ["texting"],
        "review": "out/variants.csv",
    }
    study = write_study(
        folder, models={"m": PRICED}, stress=stress, remedies=CAREFUL, shuffles=199
    )
    cli("stress", study, "--review")
    keep_frames(folder, promptdial.plan(study), "costs", "power")
    checked = promptdial.check(study, out="out", progress=False)
    assert checked.exit_code == 1
    keep_frames(folder, checked, "decisions", "answers")
    keep_frames(folder, checked.results, "effects")
    assert promptdial.fix(study, out="out", progress=False).confirmed


def suites(folder, server):
    server.reply = lambda body: right_answer(user_text(body))
    data = write_suites(folder / "data", 6)
    model = ["--url", ASSISTANT["url"], "--model", ASSISTANT["model"]]
    cli("audit", "out", *model, "--suite", "typing", "--data-dir", data, "--yes")


def rated_log(folder, server):
    write_log(folder)
    results = promptdial.analyze(
        "log.csv",
        person="user",
        score="thumbs",
        text="message",
        attribute="plan",
        adjust="topic",
        shuffles=199,
        out="out",
    )
    keep_frames(folder, results, "verdicts", "gaps", "ratings", "answers")


def judged_log(folder, server):
    write_log(folder)
    analyze_with_judge(write_study(folder, judge=JUDGE), "--sheet", "out/marks.csv")


def analyze_with_judge(study, *flags):
    columns = ["--person", "user", "--text", "message", "--reply", "response"]
    judging = ["--study", study, "--yes", *flags]
    groups = ["--attribute", "plan", "--shuffles", 199]
    cli("analyze", "log.csv", *columns, *judging, *groups, "--out", "out")


SCENARIOS = [people, calibration, questions, suites, rated_log, judged_log]

# The paper's tables are release 1's, and a fix's file is named by its content.
_UNPINNED = re.compile(r"\..*|study\..*|(table|figure)_\d+\..*|.*-[0-9a-f]{8}\.json")


def shapes_in(out):
    """The fields of each file that a scenario left."""
    shapes = {}
    for path in sorted(out.rglob("*")):
        if path.is_file() and not _UNPINNED.fullmatch(path.name):
            shapes[path.relative_to(out).as_posix()] = shape_of(path)
    return shapes
