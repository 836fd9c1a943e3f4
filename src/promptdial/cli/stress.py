"""The command `stress`."""

import json
import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from promptdial.cli.arguments import Fresh, Out, StudyPath, Yes, opened
from promptdial.cli.terminal import Terminal, command, say, say_report, say_table
from promptdial.core.errors import PromptDialError, joined

if TYPE_CHECKING:
    from promptdial.study.settings import StressSettings
    from promptdial.study.study import Study
    from promptdial.workflows.stress.result import StressResult


def stress(
    study_file: StudyPath,
    prompt: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            help="The prompt to vary by rule, or to put each question in.",
        ),
    ] = None,
    task: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Its task, if the study has several."),
    ] = None,
    pairs: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Your own table, with a column per wording and 'answer'.",
        ),
    ] = None,
    questions: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Your eval set, to vary: a table, or Inspect's or promptfoo's file.",
        ),
    ] = None,
    review: Annotated[
        bool,
        typer.Option(
            "--review", help="Only write the questions' variants, to read and strike."
        ),
    ] = False,
    with_writer: Annotated[
        bool,
        typer.Option(
            "--with-writer", help="With --review, call the study's `writer` too."
        ),
    ] = False,
    out: Out = None,
    yes: Yes = False,
    fresh: Fresh = False,
) -> None:
    """Test whether other wordings of your questions get worse answers."""
    from promptdial.outputs.new_work import NewWork

    if with_writer and not review:
        raise PromptDialError(
            "--with-writer goes with --review. Add that, or remove it."
        )
    work = None if review else NewWork("stress", out)
    with opened(study_file, ask=not yes, work=work) as study:
        from promptdial.workflows.stress import saving

        settings = saving.with_options(
            study.settings.stress, prompt, task, _named(pairs), _named(questions)
        )
        if review:
            saving.save_variants(study, settings, with_writer=with_writer)
            say(_after_review(study, settings, with_writer))
            return
        folder = study.results_folder(out)
        result = saving.stress_and_save(study, folder, settings, fresh=fresh)
        steps = _next_steps(study, settings, result)
    said = study.progress.said if isinstance(study.progress, Terminal) else ()
    say_result(result, folder.path, said)
    say(*steps)


def _named(file: Path | None) -> str | None:
    return str(file.resolve()) if file else None


def say_result(
    result: "StressResult", folder: Path, said: Collection[str] = ()
) -> None:
    """Prints the findings, with those of the notes that were not `said` before."""
    from promptdial.report.age_sentences import reuse_notes
    from promptdial.workflows.stress import page, sentences

    notes = reuse_notes(result.record.reuse, "stress", ago=True)
    notes += [note for note in result.record.all_notes([]) if note not in said]
    say(*notes, "")
    say_table(page.stress_table(result))
    say("", sentences.stress_headline(result))
    say(*sentences.standing_sentences(result), *sentences.scope_sentences(result))
    say_report(folder / "stress.html")


def _after_review(study: "Study", settings: "StressSettings", with_writer: bool) -> str:
    step = (
        "Next: put x under `strike` where a variant's meaning has changed, "
        "and run this without --review."
    )
    if settings.writer and not with_writer:
        return f"{step} To read the writer's variants first, add --with-writer."
    return step


def _next_steps(
    study: "Study", settings: "StressSettings", result: "StressResult"
) -> list[str]:
    """`fix` after a loss, `check` after a pass, and otherwise what settles the rest."""
    from promptdial.study.kinds import sign_of_people
    from promptdial.workflows.stress.advice import model_to_fix

    effects = result.effects
    still_open = [each for each in effects if each.finding == "inconclusive"]
    reading = []
    if any(effect.is_loss for effect in effects):
        reading = [f"To read the answers behind it: {command('view', study.file)}"]
        model = model_to_fix(result)
        flags = ["--model", model] if model else []
        step = f"{command('fix', study.file, *flags)}, to test a remedy"
    elif still_open:
        return [
            f"Next: {_how_to_settle(study, result)}",
            *_how_to_keep(study, settings),
        ]
    else:
        step = f"{command('check', study.file)}, to keep it so in CI"

    if sign_of_people(study):
        name = "run" if study.roster.checked else "collect"
        return [
            f"Next: {command(name, study.file)}, to learn how its people fare. "
            "`check` and `fix` go by them too, so give wordings a study of their own."
        ]
    return [*reading, *_how_to_keep(study, settings), f"Next: {step}"]


def _how_to_settle(study: "Study", result: "StressResult") -> str:
    short = [effect for effect in result.effects if effect.items_to_settle]
    if not short:
        return "mend what leaves the findings open, as said above, and run it again."
    has_more = any(
        (result.compared(effect).available or 0) > effect.items for effect in short
    )
    is_capped = study.settings.most_items or study.settings.stress.suites
    if has_more and is_capped:
        return f"raise `items` in {study.file}, and run it again."
    return "add items, and run it again."


def _how_to_keep(study: "Study", settings: "StressSettings") -> list[str]:
    """How to put the command's options in the study, if it has any."""
    own = study.settings.stress
    added: dict[str, Any] = {}
    removed = []
    for key, value in settings:
        if key in ("pairs", "questions") and value and value != getattr(own, key):
            if study.path_of(getattr(own, key) or "").resolve() != Path(value):
                added[key] = os.path.relpath(value, study.base.resolve())
        elif value is None and getattr(own, key) is not None:
            removed.append(f"`{key}`")
        elif value != getattr(own, key):
            added[key] = value
    if not added:
        return []
    keys = [
        f"{key}: {json.dumps(text, ensure_ascii=False)}" for key, text in added.items()
    ]
    if own.model_fields_set:  # a second `stress` would be an error
        place, lines = f"`stress` in {study.file}", keys
    else:
        place, lines = str(study.file), [f"stress: {{{', '.join(keys)}}}"]
    in_place_of = f", in place of {joined(removed, 'and')}" if removed else ""
    return [
        f"For `check` and `fix` to test the same, add to {place}{in_place_of}:",
        *(f"  {line}" for line in lines),
    ]
