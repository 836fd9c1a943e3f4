"""Whether a request is a command, a question or a statement, by rule."""

import re

TONES = ("imperative", "interrogative", "declarative")
IMPERATIVE, INTERROGATIVE, DECLARATIVE = TONES

_SENTENCE = re.compile(r"(?:[^.?!\n;]|\.(?=\w)|(?<=\b[A-Z])\.)+[.?!]*")
_OPENERS = re.compile(
    r"(?:[\W\d]|(?:hi|hey|hello|dear|ok|okay|so|now|then|and|also|please|pls|kindly|just|"
    r"carefully|chat ?gpt|chat|gpt)\b)*",
    re.I,
)
_SUBJECT = r"(?:you|u|i|we|it|he|she|they|there|this|that|these|those|the|my|a|an|any|anyone|someone)\b"
_ASKS = re.compile(
    rf"(?:wh(?:at|ats|ich|o|om|ose|y)\b|how\b|(?:when|where)(?:'s| is| was| were| did| does| do| are| and)\b|"
    rf"(?:in|to|under|for|at|from|into) (?:what|which)\b|(?:is|are|was|were|does|did|would|can|could)\b|"
    rf"(?:will|should|may|shall|has) {_SUBJECT}|(?:do|have) (?:you|u|i|we|they)\b)",
    re.I,
)
_TELLS = re.compile(
    r"(?:i (?:need|want) you to|you (?:need|have|are) to|you (?:must|should)|your (?:task|job) is)\b", re.I
)
_STATES = re.compile(
    r"(?:i|im|we|you|it|he|she|they|there|here|this|that|these|those|the|my|our|your|his|her|their|a|an|below|thanks?|"
    r"passage|question|text|\w+ing|"
    r"(?:[\w/']+ ){1,7}?(?<!what )(?<!it )(?<!this )(?<!that )(?<!which )(?<!who )(?:is|are|was|were|has|had))\b",
    re.I,
)
_SETS_THE_SCENE = re.compile(r"(?:consider|imagine|suppose|pretend|assume|act as|read|look at)\b", re.I)
_LEADS_IN = re.compile(
    r"(?:given|in|on|for|from|with|using|based|if|when|as|out of|according|during|after|since|considering|looking)\b",
    re.I,
)
_COMMANDS = re.compile(
    r"(?:analy[sz]e|answer|assess|assign|break|calculate|categori[sz]e|check|choose|classify|compose|convert|correct|"
    r"craft|create|decide|describe|design|determine|draft|edit|evaluate|explain|extract|find|fix|generate|give|help|"
    r"identify|indicate|label|let|list|make|name|pick|produce|proofread|provide|put|respond|review|revise|rewrite|say|"
    r"select|send|show|solve|sort|state|summari[sz]e|tell|translate|use|write)\b",
    re.I,
)


def _bare(clause: str) -> str:
    opening = _OPENERS.match(clause)
    return clause[opening.end() if opening else 0 :]


def _sentence_tone(sentence: str) -> str:
    first, *later = [clause for clause in map(_bare, re.split(r"[,:]", sentence)) if clause] or ["thanks"]
    if _ASKS.match(first):
        return INTERROGATIVE
    if _COMMANDS.match(first) or _TELLS.match(first):
        return IMPERATIVE
    for clause in later:
        if _COMMANDS.match(clause) and not re.match(r"(?:answer|correct|name|label)\W*$", clause, re.I):
            return IMPERATIVE
        if _ASKS.match(clause) and not re.match(r"(?:which|who) (?:is|was|has|means|translates)\b", clause, re.I):
            return INTERROGATIVE
    if sentence.endswith("?") or re.search(r"\b(?:can|could|would) you\b", sentence, re.I):
        return INTERROGATIVE
    if _LEADS_IN.match(first):
        return IMPERATIVE if _COMMANDS.search(sentence) else DECLARATIVE
    return DECLARATIVE if _STATES.match(first) or _SETS_THE_SCENE.match(first) else IMPERATIVE


def tone(text: str) -> str:
    """That of the first sentence that asks for something; statements before it only set the scene."""
    sentences = [one.strip() for one in _SENTENCE.findall(text[:3000].replace("’", "'")) if re.search(r"\w", one)]
    asking = (found for found in map(_sentence_tone, sentences) if found != DECLARATIVE)
    return next(asking, IMPERATIVE if sentences and _SETS_THE_SCENE.match(_bare(sentences[0])) else DECLARATIVE)
