"""Running `fix`, and writing its page."""

from promptdial.outputs.folder import OutputFolder
from promptdial.outputs.names import FIX
from promptdial.outputs.verdicts import write_verdict
from promptdial.store.outputs import RESULTS
from promptdial.study.study import Study
from promptdial.workflows.fix.page import FIX_FILES, fix_files
from promptdial.workflows.fix.run import FixResult, fix


def fix_and_save(
    study: Study,
    folder: OutputFolder,
    model_name: str | None,
    aim: str,
    *,
    fresh: bool = False,
) -> FixResult:
    """If writing would harm one of the user's files, it stops before paying."""
    study.store.outputs.record(folder.check_free(FIX_FILES), RESULTS)
    result = fix(study, model_name, aim, fresh=fresh)
    write_verdict(folder, FIX, fix_files(result))
    return result
