"""`import`: a file's people and prompts, into the store."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.core.machine import write_whole
from promptdial.core.records import POINTS, digest
from promptdial.importers import folders
from promptdial.importers.contribution import Contribution, extract, open_table
from promptdial.importers.groups import merged
from promptdial.importers.mapping import ColumnMapping, propose
from promptdial.study.roster import one_each
from promptdial.study.study import Study
from promptdial.tables.writing import frame_as_csv
from promptdial.tables.yaml_files import read_settings
from promptdial.text.validity import validity

_HEADER = "# How each column is read. Edit this and import again; delete it to get a new proposal.\n"


@dataclass
class Import:
    study: Study
    path: Path

    def __post_init__(self) -> None:
        self.source = Path(os.path.relpath(self.path.resolve(), self.study.base.resolve())).as_posix()
        context = self.study.import_context(standardise=True)
        table = open_table(self.path, context, "import")
        # Named after the columns too, so that another file of the same name is not read by this mapping.
        self.mapping_file = (
            self.study.base / f"{self.path.resolve().stem}.{digest(*sorted(table.columns))[:6]}.mapping.yaml"
        )
        mapping = (
            read_settings(self.mapping_file, ColumnMapping) if self.mapping_file.exists() else propose(table, context)
        )
        self.found: Contribution = extract(table, context, mapping)
        if not self.mapping_file.exists():
            write_whole(self.mapping_file, _HEADER + mapping.as_yaml())

    def _check_against_the_rest(self, found: Contribution) -> None:
        """What this same file gave before is replaced; anything else must agree with it."""
        study, stored = self.study, self.study.store.contributions
        people, written = study.named_files()
        one_each(
            [one for one in stored.prompts() if one.source != self.source]
            + (written.prompts if written else [])
            + found.prompts
        )
        merged(
            [one for one in stored.memberships() if one.source != self.source]
            + (people.memberships if people else [])
            + found.memberships
        )

    def commit(self) -> list[str]:
        """All or nothing. Returns what to tell the user."""
        store, found = self.study.store.contributions, self.found
        names = store.pseudonyms()
        everyone = {one.person for one in found.prompts} | {one.person for one in found.memberships}
        gone = {person for person in everyone if store.has_withdrawn(person)}
        found.prompts = one_each(
            replace(one, person=names.get(one.person, one.person)) for one in found.prompts if one.person not in gone
        )
        found.memberships = [
            one._replace(person=names.get(one.person, one.person))
            for one in found.memberships
            if one.person not in gone
        ]
        if not (found.prompts or found.memberships or gone or found.revoked or found.absent):
            raise PromptDialError(
                f"{self.path} gave no prompts and no labels. Name its columns in {self.mapping_file}."
            )
        self._check_against_the_rest(found)
        scores, misread = folders.authors_scores(self.path) if self.path.is_dir() else ([], 0)
        earlier = {one.person for one in store.prompts() if one.source == self.source}
        # With no ids, a row that was edited since the last download would otherwise count as a second person.
        replaced = earlier if earlier & everyone and not found.mapping.person else set()
        changed = store.replace_source(
            self.source,
            {names.get(person, person) for person in everyone | found.absent} | replaced,
            [replace(one, source=self.source) for one in found.prompts],
            [one._replace(source=self.source) for one in found.memberships if one.value],
            [row for row in scores if row[0] not in gone],
        )
        store.set_aside(*({names.get(person, person) for person in some} for some in (found.absent, found.vouched_for)))
        summary = f"{counted(len(everyone - gone), 'person')} and {counted(len(found.prompts), 'prompt')}"
        lines = [
            *found.notes,
            f"Imported {summary}." if changed else f"Nothing changed: {summary} were already imported.",
        ]
        lines += [f"Left out {counted(len(gone), 'person')} who withdrew."] * bool(gone)
        if scores:
            lines.append(f"Imported {counted(len(scores), 'score')}; {misread} lay off their scale and were left out.")
            lines.append(f"Their scores are in {write_imported_scores(self.study)}, for `promptdial analyze`.")
        return lines + self._about_prompts()

    def _about_prompts(self) -> list[str]:
        tasks, lines = self.study.tasks, []
        if others := sorted({one.task for one in self.found.prompts} - set(tasks)):
            lines.append(
                f"Kept, but not among the study's tasks: {listed(others)}. Add them, "
                "or map them under `tasks` in the mapping."
            )
        problems: dict[tuple[str, str], list[str]] = {}
        for prompt in (one for one in self.found.prompts if one.task in tasks):
            checked = validity(prompt, tasks[prompt.task])
            lines += [f"Repaired {old} to {new} ({prompt.person}, {prompt.task})." for old, new in checked.repairs]
            if checked.problem:
                problems.setdefault((prompt.task, checked.problem), []).append(prompt.person)
        return lines + [
            f"Held for review: {task}, by {listed(people)}: {why}." for (task, why), people in problems.items()
        ]


def write_imported_scores(study: Study) -> Path:
    """With a table of people beside it."""
    stored, folder = study.store.contributions, study.results_folder(None, "imported")
    scores = pd.DataFrame(stored.scores(), columns=["person", "model", "task", "dataset", "metric", "score"]).assign(
        scale=POINTS
    )
    people = pd.DataFrame(merged(stored.memberships())).rename_axis("person").reset_index()
    written = folder.write({"scores.csv": frame_as_csv(scores), "people.csv": frame_as_csv(people)})
    study.store.outputs.record(written, "results")
    return folder.path / "scores.csv"
