"""Running `stress` as a command's options ask, and writing its page."""

from pathlib import Path

from promptdial.core.schema import checked
from promptdial.outputs.folder import OutputFolder
from promptdial.outputs.names import STRESS
from promptdial.outputs.verdicts import write_verdict
from promptdial.study.settings import StressSettings
from promptdial.study.study import Study
from promptdial.workflows.audit.latest_report import note_report
from promptdial.workflows.stress.page import STRESS_FILES, stress_files
from promptdial.workflows.stress.questions.plan import plan_of
from promptdial.workflows.stress.questions.review import put_up_for_review
from promptdial.workflows.stress.result import StressResult
from promptdial.workflows.stress.run import stress

# The keys that say how one source is read, and that mean something else for another.
_KEYS_OF_A_SOURCE = ("task", "variants", "wordings", "metric", "labels")


def with_options(
    settings: StressSettings,
    prompt: str | None,
    task: str | None,
    pairs: object,
    questions: object = None,
) -> StressSettings:
    """The study's `stress` section, with the keys that a command's options replace."""
    options = {"questions": questions, "pairs": pairs, "prompt": prompt or None}
    given = {key: value for key, value in options.items() if value is not None}
    keys = dict(settings)
    if given:
        keys |= dict.fromkeys(("suites", "questions", "pairs"))
    is_other_kind = ("questions" in given) != (settings.source == "questions")
    if given and settings.source and is_other_kind:
        keys |= dict.fromkeys(("prompt", *_KEYS_OF_A_SOURCE))
    if task:
        keys["task"] = task
    return checked(StressSettings, keys | given, "stress")


def save_variants(study: Study, settings: StressSettings, *, with_writer: bool) -> Path:
    """Writes the table of variants, and asks no model but, if told to, the writer."""
    if not settings.questions:
        raise study.error(
            "only an eval set has variants to review. Name one with --questions FILE."
        )
    with study.store.exclusively():
        dispatcher = study.dispatcher() if with_writer else None
        draft = put_up_for_review(study, settings, dispatcher)
    if not settings.writer and not draft.sheet.path.exists():
        plan_of(draft)  # it says why there is none
    return draft.sheet.path


def stress_and_save(
    study: Study,
    folder: OutputFolder,
    settings: StressSettings,
    *,
    fresh: bool = False,
) -> StressResult:
    """If writing would harm one of the user's files, it stops before paying."""
    folder.check_free(STRESS_FILES)
    result = stress(study, settings, fresh=fresh)
    save_stress(study, folder, result)
    return result


def save_stress(study: Study, folder: OutputFolder, result: StressResult) -> None:
    write_verdict(folder, STRESS, stress_files(result))
    note_report(study, folder.path / "stress.json", result.asked)
