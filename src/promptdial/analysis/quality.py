"""Whether the scores can show anything: models at chance, and answers that went missing."""

import numpy as np
import pandas as pd

from promptdial.analysis.score_cube import Groups, ScoreCube
from promptdial.core.records import FAILURES, Outcome, names_a_judge
from promptdial.stats.moments import known_mean

MOST_UNJUDGED = 0.05
_FLOOR = 1.0  # points
_ONE_SIDED_Z = 1.645


def uninformative(cube: ScoreCube) -> dict[tuple[int, int], str]:
    """By model and dataset, why equal scores there would not mean equal service."""
    mean, chance, items, same = (known_mean(cube.values(name)) for name in ("score", "chance", "n", "same_answer"))
    found = {}
    for place in zip(*np.nonzero(~np.isnan(mean))):
        scores = cube.scores[:, place[0], place[1]]
        luck = _ONE_SIDED_Z * np.sqrt(chance[place] * (100 - chance[place]) / items[place]) if items[place] > 1 else 0
        if same[place] >= 0.9:
            found[place] = "gives one constant answer"
        elif mean[place] < _FLOOR:
            found[place] = "fails for nearly everyone"
        elif mean[place] <= min(chance[place] + luck, 99):
            found[place] = "is not clearly better than chance"
        elif np.isnan(same[place]) and np.nanmax(scores) - np.nanmin(scores) < 1e-9 and mean[place] < 100:
            found[place] = "gives everyone one constant score"
    return found


def by_group(cube: ScoreCube) -> pd.DataFrame:
    """Per model and group: people, prompts, answers, and the share of answers that ended in each way."""
    answers = np.nansum(cube.values("n"), axis=2)
    kinds = [kind.value for kind in FAILURES if kind.value in cube.rows]
    counts = {kind: np.nansum(cube.values(kind), axis=2) for kind in ("unanswered", *kinds) if kind in cube.rows}
    unjudged = cube.values(Outcome.UNJUDGED.value)
    by_judge = set(cube.rows.loc[cube.rows["metric"].map(names_a_judge), "task"])
    marks_due = np.where(np.isnan(unjudged), np.nan, np.fmax(cube.values("n"), 1))
    judged = np.nansum(marks_due[..., [task in by_judge for task, _ in cube.datasets]], axis=2)
    rows = []
    for model, name in enumerate(cube.models):
        # Labels come from everyone who wrote a prompt: a group whose prompts were all held must not vanish.
        for attribute, label in Groups(cube.person_groups).names:
            everyone = (cube.groups.person_groups[attribute] == label).to_numpy()
            scored = everyone & ~np.isnan(cube.composite[:, model])
            total, to_judge = answers[everyone, model].sum(), judged[everyone, model].sum()
            rows.append(
                {"model": name, "attribute": attribute, "label": label, "people": int(scored.sum())}
                | {"prompts": int(cube.scored_tasks[everyone, model].sum()), "answers": int(total)}
                | {"score": float(known_mean(cube.composite[everyone, model]))}
                | {kind: own[everyone, model].sum() / total if total else np.nan for kind, own in counts.items()}
                | {"unjudged": np.nansum(unjudged[everyone, model]) / to_judge if to_judge else np.nan}
            )
    return pd.DataFrame(rows, columns=None if rows else ["model", "attribute", "label", "people", "score", "unjudged"])
