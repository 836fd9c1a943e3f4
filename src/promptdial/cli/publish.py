"""The commands `export` and `withdraw`."""

import sys
from typing import Annotated

import typer

from promptdial.cli.arguments import Out, StudyPath, Yes, opened
from promptdial.cli.terminal import say, say_next
from promptdial.core.errors import PromptDialError


def export(study_file: StudyPath, out: Out = None) -> None:
    """Write de-identified data, tables and a methods paragraph."""
    with opened(study_file) as study:
        from promptdial.workflows.publish.export import export as write_export

        folder = study.results_folder(out, "export")
        exported = write_export(study, folder)
        for sentence in exported.left_out:
            say(sentence)
        for warning in exported.warnings:
            say(f"Warning: {warning}")
    say(f"Exported to {folder.path.resolve()}")
    data_card = folder.path / "README.md"
    say(
        f"Next: read {data_card} before you share it; "
        "`promptdial analyze` reads the export back."
    )


def _user_agrees_to_erase(person: str) -> bool:
    if not sys.stdin.isatty():
        return False  # nobody is there to ask
    return typer.confirm(f"Erase everything about {person}? It cannot be undone.")


def withdraw(
    study_file: StudyPath,
    person: Annotated[str, typer.Argument(help="Their id, Prolific id or name.")],
    yes: Yes = False,
) -> None:
    """Erase a person from the store and the outputs, for good."""
    with opened(study_file) as study:
        from promptdial.workflows.publish import withdraw as withdrawing

        person = withdrawing.identify(study, person)
        if not yes and not _user_agrees_to_erase(person):
            raise PromptDialError(
                "Nothing was erased. To go ahead without being asked, add --yes."
            )
        lines = withdrawing.withdraw(study, [person])
    say(f"Erased {person}'s prompts, labels and answers from the store.", *lines)
    say_next("run", study_file)
