"""Running `fix`, and writing its page."""

import shlex
from dataclasses import replace

from promptdial.outputs.folder import OutputFolder
from promptdial.outputs.names import FIX
from promptdial.outputs.verdicts import write_verdict
from promptdial.store.outputs import RESULTS
from promptdial.study.kinds import is_of_wordings
from promptdial.study.study import Study
from promptdial.workflows.fix.items.page import items_view
from promptdial.workflows.fix.items.run import fix_wordings
from promptdial.workflows.fix.page import people_view
from promptdial.workflows.fix.run import fix
from promptdial.workflows.fix.shipping import with_file
from promptdial.workflows.fix.view import FIX_FILES, FixView


def fix_and_save(
    study: Study,
    folder: OutputFolder,
    model_name: str | None,
    aim: str,
    *,
    fresh: bool = False,
) -> FixView:
    """If writing would harm one of the user's files, it stops before paying."""
    study.store.outputs.record(folder.check_free(FIX_FILES), RESULTS)
    if is_of_wordings(study):
        view = items_view(fix_wordings(study, model_name, aim, fresh=fresh))
    else:
        view = people_view(fix(study, model_name, aim, fresh=fresh))
    view = _with_options(view, model_name, aim)
    view = with_file(study, folder.path, view)
    write_verdict(folder, FIX, view.files())
    return view


def _with_options(view: FixView, model_name: str | None, aim: str) -> FixView:
    """Advice to run `fix` again keeps the options, or it would test something else."""
    model = ["--model", model_name] if model_name else []
    same_aim = ["--aim", aim] if aim != "auto" else []
    step = view.next_step.replace("`fix --", f"`{shlex.join(['fix', *model])} --")
    step = step.replace("`fix`", f"`{shlex.join(['fix', *model, *same_aim])}`")
    return replace(view, next_step=step)
