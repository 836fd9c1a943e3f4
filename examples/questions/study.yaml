# 1. promptdial stress study.yaml   finds that typing slips cost help_desk many answers
# 2. promptdial fix study.yaml      confirms that switching to `forgiving` mends that
# 3. Name the fix: under help_desk, add the `fix:` line that step 2 prints
# 4. promptdial check study.yaml    passes, where before step 3 it fails
notice: An example. Its questions are model-written, and its assistants are toys.
models:
  help_desk:
    python: "assistant.py:reply"
  forgiving:
    python: "assistant.py:forgiving_reply"
stress: {questions: questions.csv}
