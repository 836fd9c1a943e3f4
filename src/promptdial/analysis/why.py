"""Why people's scores differ: a tilt towards a label, and the items that hold a gap.

It makes no call, and no verdict rests on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from promptdial.analysis.gap_items import GapItems, gap_items
from promptdial.analysis.label_leans import LabelLeans, label_leans
from promptdial.analysis.score_cube import ScoreCube
from promptdial.analysis.stated_gap import StatedGap
from promptdial.analysis.tilt_parts import GapTilt, ModelTilt, gap_tilt, model_tilt
from promptdial.analysis.untilted import Untilted


@dataclass(frozen=True, eq=False)
class WhyGap:
    """What lies behind one gap."""

    stated: StatedGap
    tilt: GapTilt
    leans: list[LabelLeans]
    items: GapItems | None


@dataclass(frozen=True, eq=False)
class Why:
    """The tilt of each model, and what lies behind each gap that is explained."""

    models: list[ModelTilt] = field(default_factory=list)
    gaps: list[WhyGap] = field(default_factory=list)


def find_why(cube: ScoreCube, gaps: Sequence[StatedGap], seed: int) -> Why:
    untilted = {}
    models = []
    for model, name in enumerate(cube.models):
        untilted[name] = Untilted.of(cube, model, seed)
        models.append(model_tilt(cube, model, untilted[name], seed))

    behind_gaps = [
        WhyGap(
            stated=stated,
            tilt=gap_tilt(cube, stated, untilted[stated.model]),
            leans=label_leans(cube, stated),
            items=gap_items(cube, stated, seed),
        )
        for stated in gaps
    ]
    return Why(models, behind_gaps)
