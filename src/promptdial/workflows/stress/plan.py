"""`plan` for a study of wordings: what it will cost, and what it could show."""

from collections.abc import Sequence
from dataclasses import replace

from promptdial.report.text_tables import TextTable
from promptdial.running.comparison_epochs import ComparisonEpochs
from promptdial.running.dispatch import Dispatcher
from promptdial.running.forecast import forecasts
from promptdial.running.grid import Block, all_requests, by_model, distinct
from promptdial.running.interleaving import across_prompts
from promptdial.running.scoring import check_metrics
from promptdial.running.side_by_side import SideBySide
from promptdial.running.spending import Spend
from promptdial.study.kinds import is_of_wordings
from promptdial.study.study import Study
from promptdial.workflows.audit.cost_tables import (
    cost_table,
    count_text,
    money_text,
    notes_on_estimates,
    notes_on_models,
    request_text,
)
from promptdial.workflows.audit.fix_checks import fix_warnings
from promptdial.workflows.audit.fix_costs import fix_forecasts
from promptdial.workflows.audit.plan import Plan, make_plan
from promptdial.workflows.stress.blocks import blocks_of
from promptdial.workflows.stress.fixes import as_next_asked
from promptdial.workflows.stress.plan_flips import expected_flips
from promptdial.workflows.stress.plan_tables import passes_table, power_table
from promptdial.workflows.stress.run import STAGE
from promptdial.workflows.stress.sources import plan_wordings
from promptdial.workflows.stress.wordings import COMPARISON, WordedDataset, wording_of

_WORDING_COLUMNS = [
    "dataset",
    "wording",
    "items",
    "calls",
    "still to make",
    "tokens in",
    "money, at most",
]


def plan_either_kind(study: Study, people: int | None, sd: float | None) -> Plan:
    """Whoever gives `people` or `sd` is planning to recruit, whatever the study."""
    if not is_of_wordings(study):
        return make_plan(study, people, sd)
    if people is None and sd is None:
        return _plan_of_wordings(study)
    if not study.tasks:
        raise study.error(
            "--people and --sd plan for people, and it lists no `tasks` for them. "
            "Leave them out to plan its wordings, whose size is set by `items`."
        )
    return make_plan(study, people, sd)


def _plan_of_wordings(study: Study) -> Plan:
    """The figures are for the next `stress`. No call is made."""
    offline = study.dispatcher(offline=True)
    wordings = plan_wordings(study, study.settings.stress)
    blocks = []
    for model in study.models.all_under_test(probe=False):
        blocks += blocks_of(study, model, wordings.datasets)
    check_metrics(blocks)

    epochs = ComparisonEpochs(study.store, COMPARISON)
    asking = SideBySide(offline, study.models.judge, epochs, across_prompts)
    blocks, judge = asking.as_next_asked(STAGE, blocks)
    model_forecasts = forecasts(blocks, judge, 0, offline)
    fixing = as_next_asked(study, wordings.datasets)
    model_forecasts += fix_forecasts(fixing, blocks, offline)
    flips = expected_flips(study, wordings.datasets, blocks, judge, offline)

    notes = [*wordings.notes, *wordings.account.lines(), *notes_on_estimates(blocks)]
    notes += notes_on_models(model_forecasts)
    notes += fix_warnings(study, blocks)
    notes += _notes_on_asking_afresh(blocks)
    if study.tasks:
        notes.append(
            "With no prompts, this plans the wordings in `stress`. "
            "To plan for people, add --people N."
        )
    return Plan(
        next_command="stress",
        notes=notes,
        calls=sum(forecast.due.calls for forecast in model_forecasts),
        money=sum(forecast.due.money for forecast in model_forecasts),
        costs=cost_table(model_forecasts),
        costs_by_wording=_costs_by_wording(blocks, offline),
        power=power_table(flips, study.settings.margin),
        passes=passes_table(flips, study.settings.margin),
        examples=_examples(wordings.datasets, blocks),
    )


def _notes_on_asking_afresh(blocks: Sequence[Block]) -> list[str]:
    notes = []
    for model, model_blocks in by_model(blocks):
        if not model.spec.can_drift:
            continue
        requests = list(distinct(all_requests(model_blocks)))
        calls = len(requests)
        cost = ""
        if model.spec.price:
            money = sum(Spend.at_most(model, request).money for request in requests)
            cost = f", for at most {money_text(money)}"
        # `fix` asks one half with no remedy, and the other with and without one.
        notes.append(
            f"As {model.name} can change, each `check` or `stress --fresh` makes all "
            f"{count_text(calls)} calls to it again{cost}. `fix` makes up to about "
            f"{count_text(1.5 * calls)}, and {count_text(calls / 2)} more "
            f"for each remedy. Trying the best two together adds {count_text(calls)}. "
            "A `rewrite`, which is a default, adds up to "
            f"{count_text(calls)} calls to its writer."
        )
    return notes


def _costs_by_wording(blocks: Sequence[Block], offline: Dispatcher) -> TextTable:
    parts: dict[tuple[str, str], list[Block]] = {}
    for block in blocks:
        for prompt in block.prompts:
            key = (block.dataset.name, wording_of(prompt))
            parts.setdefault(key, []).append(replace(block, prompts=(prompt,)))

    rows = []
    counted: set[bytes] = set()
    for (dataset, wording), of_each_model in parts.items():
        due = Spend()
        counted_before = len(counted)
        for block in of_each_model:
            requests = distinct(all_requests([block]))
            own = [request for request in requests if request.key not in counted]
            counted.update(request.key for request in own)
            due.add(offline.estimate(block.model, own))
        is_priced = any(block.model.spec.price for block in of_each_model)
        items = len(of_each_model[0].dataset.items)
        counts = (items, len(counted) - counted_before, due.calls, due.tokens_in)
        money = money_text(due.money) if is_priced else "no price"
        rows.append([dataset, wording, *map(count_text, counts), money])
    note = (
        "These are the first requests to all the models under test. "
        "One that several rows share is counted in the first."
    )
    return TextTable("Costs by wording", _WORDING_COLUMNS, rows, note, names=2)


def _examples(
    datasets: Sequence[WordedDataset], blocks: Sequence[Block]
) -> dict[str, str]:
    """One item's request in a standard, and in a wording that is compared with it."""
    for worded in datasets:
        for wording in worded.wordings:
            items = worded.items_of(wording)
            if not (wording.standard and items):
                continue
            examples = {}
            for name in (wording.standard, wording.name):
                block, prompt = next(
                    (block, prompt)
                    for block in blocks
                    if block.dataset.name == worded.dataset.name
                    for prompt in block.prompts
                    if wording_of(prompt) == name
                )
                request = block.request(prompt, items[0])
                examples[f"One filled request, in '{name}'"] = request_text(request)
            return examples
    return {}
