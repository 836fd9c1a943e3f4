"""`fix`: each remedy as a variant of the study."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from promptdial.core.errors import suggest
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import Prompt, Task
from promptdial.remedies.rewrite import rewritten
from promptdial.running.block_scores import BlockScores, run_blocks
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.grid import Block
from promptdial.running.spending import Spend
from promptdial.study.settings import Remedy
from promptdial.study.study import Study
from promptdial.workflows.audit import describing
from promptdial.workflows.audit.run import Audit, cube_of
from promptdial.workflows.fix.effects import Effect, Goal, choose, choose_goal, halves
from promptdial.workflows.fix.page import Cost, FixReport, Trial

_TOLERANT = (
    "People word the same request in many ways: briefly or at length, formally or not, and with slips of spelling or "
    "grammar. Work out what is wanted, and give everyone the same careful, direct answer."
)
_USUAL_FORMAT = "default"


def _default_remedies(study: Study, baseline: ConfiguredModel) -> dict[str, Remedy]:
    return {
        "system prompt": Remedy(system="\n\n".join(filter(None, [baseline.system, _TOLERANT]))),
        "format line": Remedy(append=_USUAL_FORMAT),
        "rewrite": Remedy(rewrite=baseline.name),
    } | {f"model {name}": Remedy(model=name) for name in study.settings.models if name != baseline.name}


def _format_line(line: str, task: Task) -> str:
    if line != _USUAL_FORMAT:
        return line
    return (
        f"Answer with exactly one of: {', '.join(task.labels)}."
        if task.labels
        else "Give only what is asked for, with no introduction."
    )


def _cost(tallies: Sequence[BlockScores], rewriting: Spend) -> Cost:
    spend = Spend()
    for tally in tallies:
        spend.add(tally.spend)
    parts = [part for part in (spend, rewriting) if part.calls]
    money = sum(1000 * part.money / part.calls for part in parts) if tallies[0].block.caller.spec.price else None
    return Cost(sum(1000 * (part.tokens_in + part.tokens_out) / part.calls for part in parts), money)


class _Trials:
    def __init__(self, audit: Audit, baseline: ConfiguredModel) -> None:
        self.audit, self.study, self.baseline = audit, audit.study, baseline
        self.blocks = [block for block in audit.blocks if block.caller.name == baseline.name]

    def callers(self, name: str, remedy: Remedy) -> tuple[ConfiguredModel, ConfiguredModel | None]:
        """The model under the remedy, and the one that rewrites for it."""
        study = self.study
        caller = replace(study.caller(remedy.model) if remedy.model else self.baseline, name=name)
        caller = replace(caller, system=study.text_or_file(remedy.system)) if remedy.system else caller
        by_judge = remedy.rewrite == "judge" and study.judge
        return caller, study.judge if by_judge else study.caller(remedy.rewrite) if remedy.rewrite else None

    def _blocks_for(self, people: list[str]) -> list[Block]:
        chosen = set(people)
        return [
            replace(block, prompts=own)
            for block in self.blocks
            if (own := tuple(one for one in block.prompts if one.person in chosen))
        ]

    def scores(self, people: list[str], name: str = "", remedy: Remedy | None = None) -> tuple[pd.Series, Cost]:
        blocks, dispatcher, rewriting = self._blocks_for(people), self.audit.dispatcher, Spend()
        if remedy:
            (caller, writer), better = self.callers(name, remedy), dict[Prompt, Prompt]()
            if writer:
                prompts = list(dict.fromkeys(prompt for block in blocks for prompt in block.prompts))
                better, rewriting = rewritten(prompts, self.study.tasks, writer, dispatcher)
                self.audit.record.warnings.append(
                    f"'{name}': {len(better)} of {len(prompts)} rewrites were usable; the rest ran as written."
                )
            for place, block in enumerate(blocks):
                ending = f"\n\n{_format_line(remedy.append, block.task)}" if remedy.append else ""
                changed = tuple(replace(one, text=better.get(one, one).text + ending) for one in block.prompts)
                blocks[place] = replace(block, caller=caller, prompts=changed)
        tallies = run_blocks(blocks, dispatcher, self.study.judge)
        cube = cube_of(tallies, self.audit.roster.person_groups)
        return pd.Series(cube.composite[:, 0], cube.people), _cost(tallies, rewriting)

    def trial(self, people: list[str], name: str, remedy: Remedy, goal: Goal | None) -> Trial:
        (before, cost_before), (after, cost) = self.scores(people), self.scores(people, name, remedy)
        return Trial(
            Effect(before, after, self.audit.roster.person_groups, goal, self.audit.options), cost_before, cost
        )


def fix(study: Study, model: str | None, aim: str) -> FixReport:
    """`aim` is "gap", "spread", or "auto" for the gap if the first half shows one."""
    audit = Audit(study, study.dispatcher())
    callers = {caller.name: caller for caller in audit.callers}
    if model and model not in callers:
        raise study.error(f"there is no model '{model}'. {suggest(model, callers)}")
    baseline, labels = callers[model] if model else audit.callers[0], audit.roster.person_groups
    people = sorted({prompt.person for prompt in audit.roster.usable})
    if len(people) < 2 * SMALLEST_GROUP:
        raise study.error(
            f"`fix` needs {2 * SMALLEST_GROUP} people or more, to choose on half and confirm on the rest. Try `stress`."
        )
    if study.settings.items == "auto":
        audit.tallies()
    trials, remedies = _Trials(audit, baseline), study.settings.remedies or _default_remedies(study, baseline)
    for name, remedy in remedies.items():
        trials.callers(name, remedy)  # a wrong name or file stops it before anything is spent

    first, held_out = halves(people, labels, audit.options)
    goal = (
        None
        if aim == "spread"
        else choose_goal(trials.scores(first)[0].dropna(), labels, audit.options.primary, aim == "gap")
    )
    tried = {name: trials.trial(first, name, remedy, goal) for name, remedy in remedies.items()}
    chosen = choose({name: trial.effect for name, trial in tried.items()})
    confirming = trials.trial(held_out, chosen, remedies[chosen], goal) if chosen else None
    audit.record.models = describing.describe_models(study, audit.callers)
    described = {name: remedy.model_dump(exclude_none=True) for name, remedy in remedies.items()}
    for parts in (parts for parts in described.values() if "append" in parts):
        parts["append"] = " / ".join(
            dict.fromkeys(_format_line(parts["append"], block.task) for block in trials.blocks)
        )
    return FixReport(baseline.name, goal, described, tried, chosen, confirming, audit.record)
