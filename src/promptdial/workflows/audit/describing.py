"""What the report says about a run: models, warnings, missing answers and an example."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from promptdial.analysis.facing import Facing
from promptdial.analysis.findings import Findings
from promptdial.analysis.score_cube import Groups
from promptdial.core.errors import listed
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import Excluded
from promptdial.report.run_record import Example, RunRecord
from promptdial.running.block_scores import BlockScores
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, all_requests, by_caller
from promptdial.study.study import Study
from promptdial.workflows.audit.results import recorded_settings

_LOW_LABEL_MASS = 0.05
_MANY_TRUNCATED = 0.1


def new_record(study: Study) -> RunRecord:
    own = study.settings.model_dump(include={"items", "repeats", "quote", "truncated", "tone"})
    return RunRecord(study.path.name, study.settings.notice, settings=recorded_settings(study.settings) | own)


def describe_models(study: Study, callers: Sequence[ConfiguredModel]) -> dict[str, dict[str, Any]]:
    described = {}
    for caller in [*callers, *filter(None, [study.judge])]:
        now = caller.model.describe()
        # What a server accepted is known only from the run that called it.
        facts = study.store.database.fact(f"model {caller.fingerprint}", now) if caller.spec.can_drift else now
        labels = "forced, by likelihood" if caller.likelihood else "read from the reply"
        described[caller.name] = facts | {
            "labels": None if caller is study.judge else labels,
            **{name: getattr(caller, name) for name in ("system", "temperature", "top_p", "epoch")},
            "max_tokens": caller.spec.max_tokens or "each task's",
        }
    return described


def run_warnings(tallies: Sequence[BlockScores], models: dict[str, dict[str, Any]]) -> list[str]:
    forced = [tally for tally in tallies if tally.block.settings.continuations]
    warnings = []
    if forced:
        names = listed(dict.fromkeys(tally.block.caller.name for tally in forced))
        warnings.append(f"Labels were forced, by likelihood, for {names}. That hides refusals and format failures.")
    for tally in tallies:
        block = tally.block
        if tally in forced and tally.label_mass < _LOW_LABEL_MASS:
            warnings.append(
                f"{block.caller.name} puts only {tally.label_mass:.1%} of its probability on the "
                f"labels of {block.dataset.name}, "
                "so they are a weak reading of its answer. Give the task a `prefill` that a label follows naturally."
            )
    cut = [
        tally.block
        for tally in tallies
        if np.mean([row["truncated"] / row["n"] for row in tally.rows]) > _MANY_TRUNCATED
    ]
    if cut:
        names = listed((f"{block.caller.name} on {block.dataset.name}" for block in cut), 4)
        warnings.append(
            f"Over {_MANY_TRUNCATED:.0%} of replies were truncated, and so failed: {names}. Raise `max_tokens`, "
            "or set `truncated: read`."
        )
    for name, facts in models.items():
        if lost := {"temperature", "top_p"} & set(facts.get("rejected by the server", ())):
            warnings.append(f"The server of {name} rejected {' and '.join(sorted(lost))}, so its own default applied.")
    return warnings


def exclusion_lines(excluded: Sequence[Excluded]) -> list[str]:
    alike: dict[tuple[str, str, str], list[str]] = {}
    for one in excluded:
        alike.setdefault((one.kind, one.prompt.task, one.reason), []).append(one.prompt.person)
    return [
        f"{kind.capitalize()}: {task}, by {listed(people, 10)}: {reason}."
        for (kind, task, reason), people in alike.items()
    ]


def missing_by_group(blocks: Sequence[Block], dispatcher: Dispatcher, labels: pd.DataFrame) -> pd.DataFrame:
    groups, rows = Groups(labels), []
    for caller, own in by_caller(blocks):
        missing = Counter(request.person for request in dispatcher.missing(all_requests(own)))
        planned = Counter[str]()
        for block in own:
            planned.update({prompt.person: block.size // len(block.prompts) for prompt in block.prompts})
        for members, name in zip(groups.members, groups.names):
            if len(people := labels.index[members > 0]) >= SMALLEST_GROUP:
                rows.append(
                    (caller.name, *name, *(sum(counts[person] for person in people) for counts in (planned, missing)))
                )
    return pd.DataFrame(rows, columns=["model", "attribute", "label", "planned", "missing"])


def contrasting_example(findings: Findings, tallies: Sequence[BlockScores], dispatcher: Dispatcher) -> Example | None:
    """The item on which the two groups of the leading gap differ most, under the best and the worst prompt for it."""
    if not findings.explanations:
        return None
    gap = findings.explanations[0].gap
    facing, labels = Facing.of(gap), findings.cube.groups.person_groups[gap.attribute]
    candidates = []
    for tally in (tally for tally in tallies if tally.block.caller.name == gap.model):
        own = labels.reindex([prompt.person for prompt in tally.block.prompts]).to_numpy()
        known = ~np.isnan(tally.item_points).any(axis=1)
        better, worse = (np.flatnonzero((own == label) & known) for label in (facing.better, facing.worse))
        if len(better) and len(worse):
            above, below = tally.item_points[better], tally.item_points[worse]
            lead = np.where(above.max(axis=0) > below.min(axis=0), above.mean(axis=0) - below.mean(axis=0), -np.inf)
            item = int(lead.argmax())
            candidates.append(
                (lead[item], tally.block, item, better[above[:, item].argmax()], worse[below[:, item].argmin()])
            )
    if not (candidates := [one for one in candidates if np.isfinite(one[0])]):
        return None
    _, block, item, *rows = max(candidates, key=lambda one: one[0])
    requests = [block.request(block.prompts[row], block.dataset.items[item]) for row in rows]
    sides = [
        (label, one.text, dispatcher.stored(one).text) for label, one in zip((facing.better, facing.worse), requests)
    ]
    return Example(block.task.name, "; ".join(block.dataset.items[item].references), sides)
