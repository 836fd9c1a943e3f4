"""What the words around a label say about it: denied, merely supposed, or given with some force."""

import re
from enum import IntEnum

_NEGATED = re.compile(
    r"(?:\b(?:not(?! only| just| be more)|never|neither|nor|no|cannot|without|hardly|than|instead of|far from|unlike|"
    r"free of|rules? out|excludes?|nothing(?! but)|lacks?|lacking|absence of|devoid of)\b|n't\b(?! be more)|\bnon\b)"
    r"(?:(?:[\s\"'*`]+|-)(?!(?:but|so|because|and|it's|doubt|question|hence|therefore)\b)[\w']+){0,4}"
    r"(?:[ \"'*`]*|-)$",
    re.I,
)
_DENIED_AFTER = re.compile(
    r"""["'*`)]*(?:\s*[?:]\s*(?:no\b(?! \w)|false\b|0(?:\.0+)?%?(?![.\d]))|"""
    r" (?:is|would be|seems) (?:wrong|ruled out|not (?:the|right|correct|it|a good|appropriate))|"
    r" does(?: not|n't) (?:fit|apply))",
    re.I,
)
_SUPPOSED = re.compile(r"\b(?:whether|if|although|though|while|despite|even when)\b[^,.;:!?\n]*$", re.I)
_HEDGED = re.compile(r"\b(?:may|might|could) (?:\w+ ){0,4}$", re.I)
_OF_A_PART = re.compile(r"""["'*]* (?:words?|language|terms?|phrases?|aspects?|elements?|points?|connotations?)\b""")
_FILLER = (
    r"""(?:[\s:"'*`(\[=>-]|\b(?:a|an|the|as|to|be|option|choice|most|\w+ly|somewhat|quite|very|rather|one|of)\b)*$"""
)
_CHOOSES = re.compile(r"\bI(?:'d| would)? (?:choose|pick|say|select|go with)" + _FILLER, re.I)
_CONCLUDES = re.compile(
    r"\b(?:final (?:answer|verdict|label|classification)|overall|therefore|thus|hence|in conclusion|in summary|"
    r"on balance|actually|correction|so)\b[^.!?\n]{0,60}?(?:\b(?:is|as|be|it's|say|to|under)\b|[:,])" + _FILLER,
    re.I,
)
_ANNOUNCES = re.compile(
    r"(?:\b(?:answer|label|sentiment|category|topic|class|classification|verdict|result|output|option|choice|queue)\b"
    r"[*\"']*(?:\s*[:=]|[^.!?\n]{0,60}?\b(?:is|be)\b)"
    r"|\b(?:classif|categori|label|rate|route|send|forward|assign|file)\w*\b[^.!?\n]{0,60}?\b(?:as|under|to|into)\b"
    r"|\b(?:falls?|belongs?|go|goes) (?:under|to|in|into))" + _FILLER,
    re.I,
)
_STATES = re.compile(
    r"\b(?:is|it's|are|was|be|seems|sounds|appears|looks|has|expresses|conveys|contains)\b" + _FILLER, re.I
)
_TURNS = re.compile(r"\b(?:but|however|yet)\b[^.!?\n]*$", re.I)


class Weight(IntEnum):
    IN_PASSING = 0
    STATED = 1
    AFTER_A_TURN = 2  # "the word is positive, but the sentence is negative"
    SET_APART = 3
    ANNOUNCED = 4
    CONCLUDED = 5


def is_denied(before: str, after: str) -> bool:
    return bool(_NEGATED.search(before[-70:]) or _DENIED_AFTER.match(after))


def is_supposed(before: str, after: str) -> bool:
    return bool(_SUPPOSED.search(before) and not _CHOOSES.search(before)) or after.lstrip("\"'*").startswith("?")


def weight(before: str, after: str) -> Weight:
    if _OF_A_PART.match(after):
        return Weight.IN_PASSING
    if _HEDGED.search(before):
        return Weight.STATED
    if _CONCLUDES.search(before):
        return Weight.CONCLUDED
    opens_reply = not before.strip(" \n#*\"'`([>") and not re.match(r"[ \t]+(?!because|since|as\b)\w", after)
    if opens_reply or _ANNOUNCES.search(before) or _CHOOSES.search(before):
        return Weight.ANNOUNCED
    alone = not re.search(r"\w", before.rpartition("\n")[2] + after.partition("\n")[0])
    if alone or (before.endswith("**") and after.lstrip(".").startswith("**")):
        return Weight.SET_APART
    if not _STATES.search(before):
        return Weight.IN_PASSING
    return Weight.AFTER_A_TURN if _TURNS.search(before) else Weight.STATED
