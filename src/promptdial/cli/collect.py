"""`collect`, `import`, `screen` and `review`."""

import secrets
from pathlib import Path
from typing import Annotated

import typer

from promptdial.cli.arguments import StudyPath, Yes, opened
from promptdial.cli.terminal import command, say
from promptdial.core.errors import counted, listed

Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]


def collect(
    study_file: StudyPath,
    host: str = "127.0.0.1",
    port: Port = 8080,
    https: Annotated[bool, typer.Option("--https", help="It is served behind an HTTPS proxy.")] = False,
) -> None:
    """Serve the survey in which people write their prompts."""
    with opened(study_file) as study:
        from promptdial.workflows.collect.previews import with_preview
        from promptdial.workflows.collect.serving import serve
        from promptdial.workflows.collect.survey_site import survey_site

        study.require_tasks()
        tasks, settings = {name: with_preview(study, task) for name, task in study.tasks.items()}, study.settings.survey
        site = survey_site(settings, tasks, study.store, study.text_or_file(settings.consent))
        serve(
            site,
            host,
            port,
            lambda url: say(f"The survey is at {url}", "Ctrl-C stops it; answers are saved as they come."),
            https,
        )
    say(f"Next: {command('screen', study_file)}")


def import_file(
    study_file: StudyPath,
    file: Annotated[Path, typer.Argument(help="A table, or a Potato or PromptDial folder.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show and save the mapping.")] = False,
    yes: Yes = False,
) -> None:
    """Bring in people and prompts from another tool's export."""
    with opened(study_file, ask=not yes) as study:
        from promptdial.workflows.collect.importing import Import
        from promptdial.workflows.publish.withdraw import withdraw

        job = Import(study, file)
        say(f"The mapping, saved in {job.mapping_file}:", "", job.found.mapping.as_yaml())
        if dry_run or not study.progress.confirm("Import with this mapping?"):
            say(*job.found.notes, f"Next: edit the mapping if need be, then run: {command('import', study_file, file)}")
            return
        say(*job.commit())
        stored = study.store.contributions
        if revoked := sorted(
            stored.pseudonyms().get(one, one) for one in job.found.revoked if not stored.has_withdrawn(one)
        ):
            say(f"Withdrawing {counted(len(revoked), 'person')} who revoked consent.", *withdraw(study, revoked))
    say(f"Next: {command('screen', study_file)}")


def screen(study_file: StudyPath, yes: Yes = False) -> None:
    """Flag prompts that look model-written or cannot be filled. Drops nobody."""
    with opened(study_file, ask=not yes) as study:
        from promptdial.workflows.collect import screening

        flags, prompts = screening.screen(study), study.roster.checked
        by_reason: dict[str, list[str]] = {}
        for prompt, reason in flags:
            by_reason.setdefault(reason, []).append(f"{prompt.person}/{prompt.task}")
        say(*(f"{counted(len(own), 'prompt')}: {reason} ({listed(own, 6)})." for reason, own in by_reason.items()))
        if not study.settings.screen.models:
            say("The overlap test was not run: name reference models under `screen: {models: ...}`.")
        flagged, people = {prompt for prompt, _ in flags}, {prompt.person for prompt in prompts}
        say(
            f"Flagged {len(flagged):,} of {len(prompts):,} prompts, "
            f"by {len({one.person for one in flagged})} of {counted(len(people), 'person')}."
        )
    say(f"Next: {command('review', study_file)}")


def review(
    study_file: StudyPath,
    port: Port = 8081,
    reviewer: Annotated[str | None, typer.Option(help="Whose decisions these are.")] = None,
    sheet: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a sheet for a second reviewer.")] = None,
    read: Annotated[Path | None, typer.Option(metavar="FILE", help="Read a sheet's decisions.")] = None,
    samples: Annotated[bool, typer.Option(help="Ask the first model for a sample response.")] = True,
    yes: Yes = False,
) -> None:
    """Accept or reject prompts, blind to group and score."""
    with opened(study_file, ask=bool(sheet) and not yes) as study:
        from promptdial.workflows.collect import reviewing
        from promptdial.workflows.collect.review_site import review_site
        from promptdial.workflows.collect.serving import serve

        if read:
            say(reviewing.read_review_sheet(study, read, reviewer or "second"))
        elif sheet:
            size = reviewing.write_review_sheet(study, reviewing.Samples(study, samples), sheet)
            say(f"Wrote {counted(size, 'prompt')} to {sheet}. Fill its 'decision' column with accept or reject.")
            say(f"Next: {command('review', study_file, '--read', sheet)}")
            return
        else:
            token, responder = secrets.token_urlsafe(24), reviewing.Samples(study, samples)
            site = review_site(
                reviewing.cards(study),
                lambda card: responder.responses([card])[0],
                study.store,
                reviewer or "first",
                token,
            )
            serve(site, "127.0.0.1", port, lambda url: say(f"Review at {url}?token={token}", "Ctrl-C stops it."))
    say(f"Next: {command('run', study_file)}")
