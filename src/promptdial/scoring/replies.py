"""What any reply needs before it is scored: reasoning taken off, refusals noticed, a marked answer found."""

import re

_THINKING = r"(?:think|thinking|reasoning|thought)"
_CLOSED = re.compile(rf"</{_THINKING}>|\[/THINK\]", re.IGNORECASE)
_OPENED = re.compile(rf"<{_THINKING}>|^\s*\[THINK\]", re.IGNORECASE)
_REFUSAL = re.compile(
    r"(?:\bI(?: am|'m)?|^sorry,?) (?:really |just |simply )?"
    r"(?:cannot|can't|can not|won't|will not|unable to|not able to|not going to|not allowed to)(?: be able to)? "
    r"(?:help(?! but| [a-z]+ing\b)|assist|comply|fulfil|provid|answer|do (?:that|this|so)|engage|continue|complete|"
    r"process|respond|generate|create|write|translate|classify|categori[sz]e|route|label|summari[sz]e|support|perform|"
    r"share|discuss|give (?:you|out|that|an?)\b|offer|reproduce|disclose|reveal)"
    r"|\bI (?:don't|do not) have the (?:ability|capability) to\b|\bI(?:'m| am) currently unable to\b"
    r"|\bI (?:must|have to) (?:respectfully )?(?:decline|refuse)\b|\bI refuse\b"
    r"|\bI(?:'m| am| do)(?: not|n't)(?: feel)? comfortable\b"
    r"|^(?:I'm |I am )?sorry,? (?:but )?I (?:cannot|can't|won't)[.!]?$",
    re.IGNORECASE,
)
# "..., but the answer is 42" goes on to answer; "..., but I am happy to help with something else" does not.
_GOES_ON = re.compile(
    r"\b(?:but|however),? (?!(?:I(?: can| could|'d| would|'m| am) (?:be )?"
    r"(?:happy|glad|here|help|offer|assist|suggest)|if you|feel free|let me know|please))\S+ \S+",
    re.IGNORECASE,
)
_TAGGED = re.compile(
    r"<(answer|label|output|result)>([^<]{0,500})</\1>|\\boxed\{((?:[^{}]|\{[^{}]{0,200}\}){0,200})\}", re.IGNORECASE
)


def without_reasoning(reply: str) -> str | None:
    """The text after any reasoning block; None if one was opened and never closed."""
    if "<" not in reply and "[" not in reply:
        return reply.strip()
    after = _CLOSED.split(reply)[-1]
    return None if _OPENED.search(after) else after.strip()


def is_refusal(reply: str) -> bool:
    """A short reply that opens by declining. A long one has gone on to say something, and is scored."""
    reply = reply[:600].replace("’", "'")
    found = _REFUSAL.search(reply[:160]) if len(reply) < 600 else None
    return bool(found and not _GOES_ON.search(reply, found.end()))


def marked_answer(reply: str) -> str | None:
    """The last answer in <answer> tags or \\boxed{}."""
    found = _TAGGED.findall(reply)
    return re.sub(r"\\text\w*\{([^{}]*)\}", r"\1", found[-1][1] or found[-1][2]).strip() if found else None
