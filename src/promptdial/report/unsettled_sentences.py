"""What is said of replies whose scores are in doubt."""

from promptdial.analysis.reading_review import ReadingDoubt
from promptdial.analysis.unsettled import TaskAddition, Unsettled
from promptdial.core.errors import joined
from promptdial.core.scores import ServerLimit
from promptdial.report.names import plain_name
from promptdial.report.text_tables import percent
from promptdial.text.language import language_name

_ADDITIONS = {
    TaskAddition.ALIASES: "`aliases` in {languages} for the labels",
    TaskAddition.WORDINGS: "each fact's wording in {languages} after ` / `",
    TaskAddition.REFERENCES: "references that are worded as they are, in {languages}",
}

_WHAT_A_LIMIT_DID = {
    ServerLimit.PROMPT_CUT: "answer prompts that the server cut short",
    ServerLimit.LABELS_UNLISTED: "have no label among their likeliest tokens",
    ServerLimit.LENGTH: "are errors that any request of their length gets",
    ServerLimit.READER_FAILED: "need the reader, whose requests about them failed",
}
REMEDIES_FOR_LIMITS = {
    ServerLimit.PROMPT_CUT: (
        "Give the server a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH), "
        "and ask again with `--fresh`."
    ),
    ServerLimit.LABELS_UNLISTED: (
        "Set the model's `scoring: generate` or, if the task is your own, "
        "give it a `prefill` that a label follows naturally."
    ),
    ServerLimit.LENGTH: (
        "Raise the limit that the error names, or `timeout`, and run again."
    ),
    ServerLimit.READER_FAILED: "Mend the reader's error, and run again.",
}


def unsettled_sentence(replies: Unsettled, whose: str, consequence: str) -> str:
    """Says how many of `whose` are unsettled, what follows from it, and the remedy."""
    if replies.limit:
        return (
            f"{percent(replies.share)} of {whose} {_WHAT_A_LIMIT_DID[replies.limit]}, "
            f"{consequence}. {REMEDIES_FOR_LIMITS[replies.limit]}"
        )
    return (
        f"{percent(replies.share)} of {whose} are in {language_names(replies)} "
        f"and could not be read for sure, {consequence}. {remedy_sentence(replies)}"
    )


def reading_doubt_sentence(doubt: ReadingDoubt) -> str:
    whose = f"the replies to {doubt.group}"
    if doubt.dataset:
        whose += f" on {plain_name(doubt.dataset)}"
    if doubt.withheld:
        consequence = "so the gap may not be real"
    else:
        consequence = f"which could move the gap by up to {doubt.points:.1f} points"
    return unsettled_sentence(doubt.replies, whose, consequence)


def remedy_sentence(replies: Unsettled) -> str:
    additions = []
    for remedy, words in _ADDITIONS.items():
        if remedy in replies.remedies:
            additions.append(words.format(languages=language_names(replies)))
    if not additions:
        return "Name a `reader` model that reads them."
    return f"Add {joined(additions, 'and')}, or name a `reader` model that reads them."


def language_names(replies: Unsettled) -> str:
    return joined([language_name(code) for code in replies.languages], "or")
