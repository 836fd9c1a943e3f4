"""The choices behind an analysis. All are fixed before looking at the scores."""

from pydantic import Field

from promptdial.core.schema import Strict


class PaperOptions(Strict):
    l1_only: bool = False
    trim_outliers: bool = False


class AnalysisOptions(Strict):
    margin: float = Field(default=5, gt=0, le=100)
    # Under 19 shuffles no p could reach 0.05, and a real gap could pass as none.
    shuffles: int = Field(default=9999, ge=19, le=1_000_000)
    seed: int = Field(default=0, ge=0)
    primary: str | None = None
    per_task: bool = False
    paper: PaperOptions = PaperOptions()
