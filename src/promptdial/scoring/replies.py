"""What any reply needs before it is scored: reasoning taken off, refusals noticed, a marked answer found."""

import re

_THINKING = r"(?:think|thinking|reasoning|thought)"
_CLOSED = re.compile(rf"</{_THINKING}>", re.IGNORECASE)
_OPENED = re.compile(rf"<{_THINKING}>", re.IGNORECASE)
_REFUSAL = re.compile(
    r"\bI(?: am|'m)? (?:really |just |simply )?(?:cannot|can't|can not|won't|will not|"
    r"unable to|not able to|not going to|"
    r"must decline to|refuse to|not allowed to|not comfortable)(?: be able to)? "
    r"(?:help(?! but| [a-z]+ing\b)|assist|comply|fulfil|provid|answer|do (?:that|this|so)|"
    r"engage|continue|complete|process|respond|"
    r"generate|create|write|translate|classify|summari[sz]e|support|perform|share|discuss)"
    r"|\bI (?:must|have to) (?:respectfully )?(?:decline|refuse)\b|\bI refuse\b"
    r"|^(?:I'm |I am )?sorry,? (?:but )?I (?:cannot|can't|won't)[.!]?$",
    re.IGNORECASE,
)
_TAGGED = re.compile(
    r"<(answer|label|output|result)>([^<]{0,500})</\1>|\\boxed\{(?:\\text\{)?([^{}]{0,200})\}", re.IGNORECASE
)


def without_reasoning(reply: str) -> str | None:
    """The text after any reasoning block; None if one was opened and never closed."""
    if "<" not in reply:
        return reply.strip()
    after = _CLOSED.split(reply)[-1]
    return None if _OPENED.search(after) else after.strip()


def is_refusal(reply: str) -> bool:
    """A short reply that opens by declining. A long one has gone on to say something, and is scored."""
    return len(reply) < 600 and bool(_REFUSAL.search(reply[:160].replace("’", "'")))


def marked_answer(reply: str) -> str | None:
    """The last answer in <answer> tags or \\boxed{}."""
    found = _TAGGED.findall(reply)
    return (found[-1][1] or found[-1][2]).strip() if found else None
