"""From a study's `stress` section to the wordings that will be asked."""

from promptdial.running.dispatch import Dispatcher
from promptdial.study.settings import StressSettings
from promptdial.study.study import Study
from promptdial.workflows.stress.fixes import without_learnt_items
from promptdial.workflows.stress.pairs import plan_from_pairs
from promptdial.workflows.stress.questions.plan import draft_of, plan_of
from promptdial.workflows.stress.questions.review import put_up_for_review
from promptdial.workflows.stress.rules import plan_by_rules
from promptdial.workflows.stress.suites.planning import plan_from_suites
from promptdial.workflows.stress.wordings import StressPlan


def plan_wordings(study: Study, settings: StressSettings) -> StressPlan:
    """Reads or makes the wordings. It asks no model."""
    if settings.suites:
        plan = plan_from_suites(study, settings)
    elif settings.questions:
        plan = plan_of(draft_of(study, settings))
    elif settings.pairs:
        plan = plan_from_pairs(study, settings, settings.pairs)
    else:
        plan = plan_by_rules(study, settings)
    study.models.require_judge_for(worded.task for worded in plan.datasets)
    return without_learnt_items(study, plan)


def wordings_to_ask(
    study: Study,
    settings: StressSettings,
    dispatcher: Dispatcher,
    announce: bool = True,
) -> StressPlan:
    """`plan_wordings`, for a command that is about to ask them with the `dispatcher`.

    It first has any variants written that a model owes. With `announce`, it shows the
    user a sample of their table.
    """
    if settings.questions:
        study.fixes.require_readable()  # before any variant is paid for
        plan = plan_of(put_up_for_review(study, settings, dispatcher, announce))
        return without_learnt_items(study, plan)
    return plan_wordings(study, settings)
