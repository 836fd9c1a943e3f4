"""What a run says of the requests that failed, and of doubtful `too_long` answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from promptdial.core.errors import counted
from promptdial.report.run_record import FailedRequests
from promptdial.running.scoring import BlockScores
from promptdial.workflows.audit.calibration_warnings import calibration_warnings

_MOST_ERRORS_TOLD = 3


def failed_requests(scored: Sequence[BlockScores]) -> list[FailedRequests]:
    """A record for each error of each model, with a model's commonest first."""
    by_model: dict[str, Counter[str]] = defaultdict(Counter)
    for scores in scored:
        by_model[scores.block.model.name] += scores.errors.counts

    records = []
    for model, counts in by_model.items():
        for error, requests in counts.most_common():
            records.append(FailedRequests(model, requests, error))
    return records


def failure_warnings(scored: Sequence[BlockScores], side_by_side: bool) -> list[str]:
    """A warning for each model that failed some requests, with its commonest errors."""
    # One side of a comparison is not asked again without the others.
    retry = "`--fresh`" if side_by_side else "the next run"
    afresh = "`--fresh`" if side_by_side else "`run --fresh`"
    by_model = defaultdict(list)
    for record in failed_requests(scored):
        by_model[record.model].append(record)

    warnings = []
    for model, records in by_model.items():
        requests = counted(sum(record.requests for record in records), "request")
        sentences = [
            f"{requests} to {model} failed while others were answered. "
            f"Each scores zero, and {retry} asks it again."
        ]
        for record in records[:_MOST_ERRORS_TOLD]:
            sentences.append(f"{record.requests:,} with: {record.error.rstrip('.')}.")
        warnings.append(" ".join(sentences))
    warnings += calibration_warnings(scored, retry)
    return warnings + _too_long_warnings(scored, afresh)


def _too_long_warnings(scored: Sequence[BlockScores], afresh: str) -> list[str]:
    odd: Counter[str] = Counter()
    for scores in scored:
        if scores.block.model.spec.can_drift:
            odd[scores.block.model.name] += scores.errors.oddly_too_long

    warnings = []
    for model, count in (+odd).items():
        warnings.append(
            f"{counted(count, 'answer')} of {model} counted as too long, though it "
            "answered longer prompts. A limit of the account or the server may have "
            f"been the cause: {afresh} asks again."
        )
    return warnings
