"""Limits on input, set above what users really bring.

docs/tables.md lists them.
"""

FILE_BYTES = 512 * 2**20
# Of an Inspect log's samples together. They are unpacked one at a time.
UNPACKED_LOG_BYTES = 8 * 2**30
STUDY_BYTES = 2**20
FIX_BYTES = 32 * 2**20
YAML_TESTS_BYTES = 4 * 2**20
PROMPT_CHARACTERS = 100_000
QUESTIONS = 100_000
# With its variants, a question must fit in a spreadsheet's cell.
QUESTION_CHARACTERS = 20_000
SURVEY_ANSWER_CHARACTERS = 10_000
REPLY_BYTES = 8 * 2**20
NESTING = 64
COLUMNS = 5_000
GROUPS_PER_ATTRIBUTE = 40

# A smaller group is neither tested nor shown.
SMALLEST_GROUP = 5
# A smaller group gets a warning that its intervals are rough.
COMFORTABLE_GROUP = 15
