"""What a run says of calibration calls that gave no likelihoods."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from promptdial.core.errors import counted
from promptdial.running.scoring import BlockScores


def calibration_warnings(scored: Sequence[BlockScores], retry: str) -> list[str]:
    """A warning for each model that had some. `retry` names what asks them again."""
    unusable: dict[str, list[int]] = defaultdict(list)
    failed: Counter[str] = Counter()
    for scores in scored:
        model = scores.block.model.name
        for calibrated in scores.calibrated.values():
            failed[model] += calibrated.failed
            if calibrated.unusable:
                unusable[model].append(calibrated.unusable)

    warnings = []
    for model, by_prompt in unusable.items():
        warning = (
            f"{counted(sum(by_prompt), 'calibration call')} to {model} gave no "
            f"likelihoods, so the offsets of {counted(len(by_prompt), 'prompt')} rest "
            "on fewer items. A prompt with too few is read with no offsets."
        )
        if failed[model]:
            warning += f" {failed[model]:,} failed, and {retry} asks those again."
        warnings.append(warning)
    return warnings


def people_not_calibrated(scored: Sequence[BlockScores]) -> frozenset[str]:
    """Those who lost their calibration to faults that may not happen again."""
    return frozenset(
        person
        for scores in scored
        for person, calibrated in scores.calibrated.items()
        if calibrated.is_untried
    )
