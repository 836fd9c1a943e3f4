"""Whether a request is a command, a question or a statement.

Rules decide it, by how the request's clauses open.
"""

import re

IMPERATIVE = "imperative"
INTERROGATIVE = "interrogative"
DECLARATIVE = "declarative"
TONES = (IMPERATIVE, INTERROGATIVE, DECLARATIVE)

_CHARACTERS_READ = 3000
_FLAGS = re.IGNORECASE | re.VERBOSE

_SENTENCE = re.compile(
    r"""
    (?: [^.?!\n;]
      | \.(?=\w)            # a full stop inside "3.5" or "e.g"
      | (?<=\b[A-Z])\.      # a full stop after an initial
    )+
    [.?!]*
    """,
    re.VERBOSE,
)
_CLAUSE_BREAK = re.compile(r"[,:]")
_WORD_CHARACTER = re.compile(r"\w")

# What may come before a clause's first telling word: list marks and courtesies.
_PREAMBLE = re.compile(
    r"""
    (?: [\W\d]
      | (?: hi | hey | hello | dear | ok | okay | so | now | then | and | also
          | please | pls | kindly | just | carefully | chat[ ]?gpt | chat | gpt
        )\b
    )*
    """,
    _FLAGS,
)

_SUBJECT = r"""
    (?: you | u | i | we | it | he | she | they | there | this | that | these | those
      | the | my | a | an | any | anyone | someone
    )\b
"""
_QUESTION_OPENING = re.compile(
    rf"""
      wh(?:at|ats|ich|o|om|ose|y)\b
    | how\b
    | (?:when|where)
      (?: 's | [ ]is | [ ]was | [ ]were | [ ]did | [ ]does | [ ]do | [ ]are | [ ]and )\b
    | (?:in|to|under|for|at|from|into)[ ](?:what|which)\b
    | (?:is|are|was|were|does|did|would|can|could)\b
    | (?:will|should|may|shall|has)[ ]{_SUBJECT}
      # With no subject, as in "do the sum" and "have a look", these are commands.
    | (?:do|have)[ ](?:you|u|i|we|they)\b
    """,
    _FLAGS,
)
_RELATIVE_CLAUSE = re.compile(
    r"(?:which|who) (?:is|was|has|means|translates)\b",
    re.IGNORECASE,
)
_POLITE_REQUEST = re.compile(r"\b(?:can|could|would) you\b", re.IGNORECASE)

_COMMAND_VERB = re.compile(
    r"""
    (?: analy[sz]e | answer | assess | assign | break | calculate | categori[sz]e
      | check | choose | classify | compose | convert | correct | craft | create
      | decide | describe | design | determine | draft | edit | evaluate | explain
      | extract | find | fix | generate | give | help | identify | indicate | label
      | let | list | make | name | pick | produce | proofread | provide | put | respond
      | review | revise | rewrite | say | select | send | show | solve | sort | state
      | summari[sz]e | tell | translate | use | write
    )\b
    """,
    _FLAGS,
)
# Alone in a later clause, as in "Answer:", these words are no verbs.
_HEADING = re.compile(r"(?:answer|correct|name|label)\W*$", re.IGNORECASE)
_INDIRECT_COMMAND = re.compile(
    r"""
    (?: i[ ](?:need|want)[ ]you[ ]to
      | you[ ](?:need|have|are)[ ]to
      | you[ ](?:must|should)
      | your[ ](?:task|job)[ ]is
    )\b
    """,
    _FLAGS,
)

_STATEMENT_OPENING = re.compile(
    r"""
    (?: i | im | we | you | it | he | she | they | there | here | this | that | these
      | those | the | my | our | your | his | her | their | a | an | below | thanks?
      | passage | question | text
      | \w+ing
        # Any other subject and then its verb, but not "guess what is".
      | (?:[\w/']+[ ]){1,7}?
        (?<!what[ ]) (?<!it[ ]) (?<!this[ ]) (?<!that[ ]) (?<!which[ ]) (?<!who[ ])
        (?:is|are|was|were|has|had)
    )\b
    """,
    _FLAGS,
)
# These verbs are commands in form, but the real request usually follows them.
_SCENE_SETTING = re.compile(
    r"(?:consider|imagine|suppose|pretend|assume|act as|read|look at)\b",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"""
    (?: given | in | on | for | from | with | using | based | if | when | as | out[ ]of
      | according | during | after | since | considering | looking
    )\b
    """,
    _FLAGS,
)


def tone(text: str) -> str:
    """Returns the tone of the first sentence that asks for something.

    Statements before it only set the scene.
    """
    sentences = _sentences(text[:_CHARACTERS_READ])
    if not sentences:
        return DECLARATIVE
    for sentence in sentences:
        sentence_tone = _sentence_tone(sentence)
        if sentence_tone != DECLARATIVE:
            return sentence_tone
    # With no request after it, "Consider ..." was the request.
    opening = _without_preamble(sentences[0])
    if _SCENE_SETTING.match(opening):
        return IMPERATIVE
    return DECLARATIVE


def _sentences(text: str) -> list[str]:
    text = text.replace("’", "'")
    sentences = []
    for sentence in _SENTENCE.findall(text):
        if _WORD_CHARACTER.search(sentence):
            sentences.append(sentence.strip())
    return sentences


def _without_preamble(clause: str) -> str:
    return _PREAMBLE.sub("", clause, count=1)


def _clauses(sentence: str) -> list[str]:
    clauses = map(_without_preamble, _CLAUSE_BREAK.split(sentence))
    return [clause for clause in clauses if clause]


def _sentence_tone(sentence: str) -> str:
    clauses = _clauses(sentence)
    opening_tone = _tone_of_openings(clauses)
    if opening_tone:
        return opening_tone
    if sentence.endswith("?") or _POLITE_REQUEST.search(sentence):
        return INTERROGATIVE
    if not clauses:  # a greeting and nothing more
        return DECLARATIVE
    first_clause = clauses[0]
    if _LEAD_IN.match(first_clause):
        return IMPERATIVE if _COMMAND_VERB.search(sentence) else DECLARATIVE
    if _STATEMENT_OPENING.match(first_clause) or _SCENE_SETTING.match(first_clause):
        return DECLARATIVE
    # No list of verbs is complete, and a prompt that opens with no subject is nearly
    # always a command.
    return IMPERATIVE


def _tone_of_openings(clauses: list[str]) -> str | None:
    """Returns the tone of the first clause that opens as a question or a command."""
    if not clauses:
        return None
    first_clause = clauses[0]
    if _QUESTION_OPENING.match(first_clause):
        return INTERROGATIVE
    if _COMMAND_VERB.match(first_clause) or _INDIRECT_COMMAND.match(first_clause):
        return IMPERATIVE
    for clause in clauses[1:]:
        if _COMMAND_VERB.match(clause) and not _HEADING.match(clause):
            return IMPERATIVE
        if _QUESTION_OPENING.match(clause) and not _RELATIVE_CLAUSE.match(clause):
            return INTERROGATIVE
    return None
