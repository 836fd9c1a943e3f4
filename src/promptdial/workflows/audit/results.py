"""The one result object of the public API."""

import html
import os
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from promptdial.analysis.findings import Findings
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.verdicts import Verdict
from promptdial.outputs.folder import OutputFolder
from promptdial.report.outputs import GAP_FIELDS, VERDICT_FIELDS, results_files, verdict_records
from promptdial.report.pages import audit_page, headline
from promptdial.report.run_record import RunRecord


def recorded_settings(options: AnalysisOptions) -> dict[str, Any]:
    versions = {
        name: version(name) for name in ("promptdial", "numpy", "scipy", "onnxruntime", "tokenizers", "sacrebleu")
    }
    return options.model_dump(include=set(AnalysisOptions.model_fields)) | {"versions": versions}


class Results:
    """What `run` and `analyze` return. Scores are points from 0 to 100."""

    def __init__(
        self,
        scores: pd.DataFrame,
        findings: Findings | None,
        record: RunRecord,
        verdicts: list[Verdict] | None = None,
        inputs: list[Path] | None = None,
    ) -> None:
        self._scores, self._findings, self._account = scores, findings, record
        self._verdicts = findings.verdicts if findings else verdicts or []
        self._inputs = inputs or []

    @property
    def status(self) -> Literal["complete", "incomplete"]:
        """An incomplete run has no verdicts; running it again resumes it."""
        return "incomplete" if self._account.stopped else "complete"

    @property
    def headline(self) -> str:
        """The most serious verdict, as a sentence."""
        return headline(self._findings, self._account)

    @property
    def verdicts(self) -> pd.DataFrame:
        """A row per model and attribute, with the fields of results.json."""
        return pd.DataFrame(verdict_records(self._verdicts), columns=VERDICT_FIELDS)

    @property
    def gaps(self) -> pd.DataFrame:
        """A row per model and pair of groups, with the fields of results.json."""
        return pd.DataFrame([asdict(gap) for gap in self._findings.gaps] if self._findings else [], columns=GAP_FIELDS)

    @property
    def scores(self) -> pd.DataFrame:
        """A row per person, model and dataset, as in scores.csv."""
        return self._scores.copy()

    @property
    def notes(self) -> list[str]:
        """Why a run stopped, warnings, and choices made in reading the input."""
        return [*filter(None, [self._account.stopped]), *self._account.warnings, *self._account.notes]

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write report.html, results.json, scores.csv and the tables. Returns the files written.

        Raises `PromptDialError`, and writes nothing, if that would replace a file of your own or one that you edited.
        """
        return save_results(self, OutputFolder(Path(folder)))

    def __repr__(self) -> str:
        return f"<Results: {self.headline}>"

    def _repr_html_(self) -> str:
        page = html.escape(audit_page(self._findings, self._account))
        return (
            '<iframe sandbox title="PromptDial report" style="width:100%;height:720px;border:0" '
            f'srcdoc="{page}"></iframe>'
        )


def save_results(results: Results, folder: OutputFolder) -> list[Path]:
    """A table that the results were read from stays as it is, even where it has the name of an output."""
    files = results_files(results._scores, results._findings, results._verdicts, results._account)
    inputs = {path.resolve() for path in results._inputs}
    spared = {name for name in files if name.endswith(".csv") and (folder.path / name).resolve() in inputs}
    return folder.write({name: text for name, text in files.items() if name not in spared})
