"""A `fix` that release 1 stored is not paid for again because there is more to try.

One more arm would have every arm asked afresh, so that they are a fair match.
"""

from collections.abc import Mapping

from promptdial.core.errors import joined
from promptdial.remedies.registry import Candidate
from promptdial.running.side_by_side import SideBySide
from promptdial.study.study import Study
from promptdial.workflows.fix.rounds import CHOOSING
from promptdial.workflows.fix.trials import PeopleHalf

_ITS_REMEDIES = {"system", "append", "rewrite", "model"}


def stored_by_release_1(
    study: Study,
    first_half: PeopleHalf,
    to_try: Mapping[str, Candidate],
    asking: SideBySide,
) -> dict[str, Candidate]:
    """The candidates of such a `fix`. It is empty if the store holds none to keep."""
    known = {
        name: candidate
        for name, candidate in to_try.items()
        if candidate.values.keys() <= _ITS_REMEDIES
    }
    lists_a_new_one = bool(study.settings.remedies) and len(known) < len(to_try)
    if lists_a_new_one:
        return {}
    if any(first_half.outlay(candidate).own_calls for candidate in known.values()):
        return {}
    return known if asking.keeps_format_1(CHOOSING, first_half.blocks(known)) else {}


def what_fresh_adds(
    to_try: Mapping[str, Candidate], paid_for: Mapping[str, Candidate]
) -> list[str]:
    """A sentence on what was not tried, if anything."""
    untried = [f"'{name}'" for name in to_try if name not in paid_for]
    if len(to_try) > 1:
        untried.append("the best two remedies together")
    if not untried:
        return []
    return [
        "Not tried, so that no stored answer is paid for again: "
        f"{joined(untried, 'and')}. `fix --fresh` tries them, and asks everything anew."
    ]
