"""`collect`, `import`, `screen` and `review`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from promptdial.cli.arguments import StudyPath, Yes, opened
from promptdial.cli.terminal import command, say
from promptdial.core.errors import counted

if TYPE_CHECKING:
    from promptdial.study.study import Study

Host = Annotated[
    str,
    typer.Option(help="The address to listen on; by default only this machine's."),
]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]
Https = Annotated[
    bool,
    typer.Option("--https", help="It is served behind an HTTPS proxy."),
]
TextsToWrite = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Only write the survey's texts, to translate."),
]
ImportedFile = Annotated[
    Path,
    typer.Argument(help="A table, or a Potato or PromptDial folder."),
]
MappingOnly = Annotated[
    bool,
    typer.Option("--dry-run", help="Only show and save the mapping."),
]
Reviewer = Annotated[str | None, typer.Option(help="Whose decisions these are.")]
SheetToWrite = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write a sheet for a second reviewer."),
]
SheetToRead = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Read a sheet's decisions."),
]
WithSamples = Annotated[
    bool,
    typer.Option(help="Ask the first model for a sample response."),
]

_LOOPBACK = "127.0.0.1"


def collect(
    study_file: StudyPath,
    host: Host = _LOOPBACK,
    port: Port = 8080,
    https: Https = False,
    write_texts: TextsToWrite = None,
) -> None:
    """Serve the survey in which people write their prompts."""

    def announce(url: str) -> None:
        say(
            f"The survey is at {url}",
            "Ctrl-C stops it; answers are saved as they come.",
        )

    with opened(study_file) as study:
        from promptdial.web.serving import serve
        from promptdial.workflows.collect.survey.site import survey_site
        from promptdial.workflows.collect.survey.wording import write_texts_of

        if write_texts:
            write_texts_of(study, write_texts)
            say(f"Wrote {write_texts}. Translate it, and name it in `survey: texts`.")
            return
        serve(survey_site(study), host, port, announce, https)
    say(f"Next: {command('screen', study_file)}")


def import_file(
    study_file: StudyPath,
    file: ImportedFile,
    dry_run: MappingOnly = False,
    yes: Yes = False,
) -> None:
    """Bring in people and prompts from another tool's export."""
    with opened(study_file, ask=not yes) as study:
        from promptdial.workflows.collect.importing import (
            people_to_withdraw,
            read_import,
            store_import,
        )
        from promptdial.workflows.publish.withdraw import withdraw

        pending = read_import(study, file)
        mapping = pending.contribution.mapping
        say(f"The mapping, saved in {pending.mapping_file}:", "", mapping.as_yaml())
        if dry_run or not study.progress.confirm("Import with this mapping?"):
            again = command("import", study_file, file)
            say(
                *pending.contribution.notes,
                *map(str, pending.contribution.omissions),
                f"Next: edit the mapping if need be, then run: {again}",
            )
            return

        say(*store_import(study, pending))
        revoked = people_to_withdraw(study, pending)
        if revoked:
            notes = withdraw(study, revoked)
            people = counted(len(revoked), "person")
            say(f"Withdrawing {people} who revoked consent.", *notes)
    say(f"Next: {command('screen', study_file)}")


def screen(study_file: StudyPath, yes: Yes = False) -> None:
    """Flag prompts that look model-written or cannot be filled. Drops nobody."""
    with opened(study_file, ask=not yes) as study:
        from promptdial.workflows.collect import screening

        flags = screening.screen(study)
        say(*screening.describe_flags(flags))
        say(*screening.describe_totals(study, flags))
    say(f"Next: {command('review', study_file)}")


def review(
    study_file: StudyPath,
    port: Port = 8081,
    reviewer: Reviewer = None,
    sheet: SheetToWrite = None,
    read: SheetToRead = None,
    samples: WithSamples = True,
    yes: Yes = False,
) -> None:
    """Accept or reject prompts, blind to group and score."""
    next_command = command("run", study_file)
    with opened(study_file, ask=not yes) as study:
        if read:
            _read_sheet(study, read, reviewer or "second")
        elif sheet:
            _write_sheet(study, sheet, samples)
            next_command = command("review", study_file, "--read", sheet)
        else:
            _serve_review_page(study, port, reviewer or "first", samples)
    say(f"Next: {next_command}")


def _read_sheet(study: "Study", sheet: Path, reviewer: str) -> None:
    from promptdial.workflows.collect.review.sheet import read_review_sheet

    say(read_review_sheet(study, sheet, reviewer))


def _write_sheet(study: "Study", sheet: Path, with_samples: bool) -> None:
    from promptdial.workflows.collect.review.sheet import write_review_sheet

    rows = write_review_sheet(study, sheet, with_samples)
    prompts = counted(rows, "prompt")
    say(
        f"Wrote {prompts} to {sheet}. Fill its 'decision' column with accept or reject."
    )


def _serve_review_page(
    study: "Study",
    port: int,
    reviewer: str,
    with_samples: bool,
) -> None:
    from promptdial.web.access import LOOPBACK, new_token
    from promptdial.web.serving import serve
    from promptdial.workflows.collect.review.site import review_site

    token = new_token()

    def announce(url: str) -> None:
        say(f"Review at {url}?token={token}", "Ctrl-C stops it.")

    with review_site(study, reviewer, token, with_samples) as site:
        serve(site, LOOPBACK, port, announce)
