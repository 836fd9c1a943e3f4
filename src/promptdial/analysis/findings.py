"""The whole analysis of one table of scores."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pandas as pd
from threadpoolctl import threadpool_limits

from promptdial.analysis import quality
from promptdial.analysis.by_dataset import compare_by_dataset
from promptdial.analysis.confounding import control_for_others, overlap
from promptdial.analysis.explanation import Explanation, PromptRows, associations, explain
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.overall import Comparison, Gap, compare_overall
from promptdial.analysis.paper import PaperResults, paper_procedure
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.sensitivity import sensitivity
from promptdial.analysis.verdicts import Verdict, decide
from promptdial.analysis.wording import Wording, analyse_wording

_GAPS_EXPLAINED = 6


@dataclass
class Findings:
    cube: ScoreCube
    options: AnalysisOptions
    verdicts: list[Verdict]
    comparisons: list[Comparison]
    dataset_gaps: pd.DataFrame
    by_group: pd.DataFrame
    overlap: pd.DataFrame = field(default_factory=pd.DataFrame)
    sensitivity: pd.DataFrame = field(default_factory=pd.DataFrame)
    paper: PaperResults | None = None
    wording: Wording | None = None
    associations: pd.DataFrame = field(default_factory=pd.DataFrame)
    explanations: list[Explanation] = field(default_factory=list)

    @property
    def gaps(self) -> list[Gap]:
        return [one.gap for one in self.comparisons]

    @property
    def ranked(self) -> list[Verdict]:
        """The primary attribute first, then the most serious."""
        return sorted(self.verdicts, key=lambda one: (one.attribute != self.options.primary, one.urgency))

    def widest(self, verdict: Verdict) -> Comparison | None:
        """The comparison that a verdict speaks of: the widest significant one, or else the widest."""
        own = [
            one for one in self.comparisons if (one.gap.model, one.gap.attribute) == (verdict.model, verdict.attribute)
        ]
        return max(own, key=lambda one: (one.gap.significant, abs(one.gap.gap)), default=None)


def find_verdicts(cube: ScoreCube, options: AnalysisOptions) -> Findings:
    comparisons = compare_overall(cube, options)
    control_for_others(cube, comparisons, options)
    cells, by_group = compare_by_dataset(cube, comparisons, options), quality.by_group(cube)
    return Findings(cube, options, decide(cube, comparisons, cells, by_group, options), comparisons, cells, by_group)


def find_everything(
    cube: ScoreCube, options: AnalysisOptions, task_groups: Mapping[str, str], features: pd.DataFrame | None = None
) -> Findings:
    # The shuffles are mostly elementwise, so a second core is of more use to a second job than to the products.
    with threadpool_limits(1), ThreadPoolExecutor(1) as pool:
        paper = pool.submit(paper_procedure, cube, task_groups, options)
        findings = find_verdicts(cube, options)
        findings.paper = paper.result()
    findings.overlap, findings.sensitivity = overlap(cube.groups), sensitivity(cube)
    rows = {}
    if features is not None and (wording := analyse_wording(cube, features, options)):
        findings.wording = wording
        rows = {name: PromptRows(cube, model, features, wording.kept) for model, name in enumerate(cube.models)}
        findings.associations = pd.DataFrame([found for name, own in rows.items() for found in associations(own, name)])
    leading = [findings.widest(one) for one in findings.ranked if one.verdict == "gap"] or [
        *map(findings.widest, findings.ranked[:1])
    ]
    findings.explanations = [explain(cube, one, rows.get(one.gap.model)) for one in leading[:_GAPS_EXPLAINED] if one]
    return findings
