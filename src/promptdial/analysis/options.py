"""The choices behind an analysis. All are fixed before anyone looks at the scores."""

from typing import Self

from pydantic import Field, model_validator

from promptdial.core.limits import COMFORTABLE_GROUP
from promptdial.core.schema import Strict
from promptdial.stats.sequential import ONE_LOOK, Looks

_FEWEST_SHUFFLES = 19
_MOST_SHUFFLES = 1_000_000
# With many fewer, no p could reach a verdict's limits, and no gap would be found.
_FEWEST_SHUFFLES_OF_A_VERDICT = 199
# A sequential study can hardly pass with fewer people a group, so it plans for these.
_FEWEST_PLANNED = 100


class PaperOptions(Strict):
    """Variations of the paper's procedure.

    They change the paper's tables, and never a verdict.
    """

    # Keep only first-language speakers, for the attributes where the paper does.
    l1_only: bool = False
    trim_outliers: bool = False
    # Follow the authors' code where it differs from their text.
    as_authors: bool = False

    @model_validator(mode="after")
    def _the_authors_restrict_and_trim(self) -> Self:
        if self.as_authors:
            for step in {"l1_only", "trim_outliers"} - self.model_fields_set:
                setattr(self, step, True)
        return self


class AnalysisOptions(Strict):
    """What counts as a gap, and how it is tested."""

    # The widest acceptable gap, in points.
    margin: float = Field(default=5, gt=0, le=100)
    shuffles: int = Field(default=9999, ge=_FEWEST_SHUFFLES, le=_MOST_SHUFFLES)
    seed: int = Field(default=0, ge=0)
    # The attribute that matters most. It is corrected for fewer comparisons.
    primary: str | None = None
    # Whether every task must be inside the margin, as well as their average.
    per_task: bool = False
    # Whether the verdict must stay valid however often it is read as people are added.
    sequential: bool = False
    # The people wanted in each group.
    target: int = Field(default=COMFORTABLE_GROUP, ge=1)
    paper: PaperOptions = PaperOptions()

    @property
    def shuffles_of_verdict(self) -> int:
        return max(self.shuffles, _FEWEST_SHUFFLES_OF_A_VERDICT)

    @property
    def looks(self) -> Looks:
        if not self.sequential:
            return ONE_LOOK
        return Looks(planned=max(self.target, _FEWEST_PLANNED))
