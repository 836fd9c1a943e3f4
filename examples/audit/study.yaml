# Run it with: promptdial audit examples/audit
# The first run downloads about 3 MB. Put your own assistant under `models`.
notice: An example. Its assistant is a toy, which knows its keywords only in standard spelling.
stress:
  suites: [dialects]          # also aave, typing, dictation and languages
items: 150                    # items to ask in each wording
models:
  keywords: {python: "assistant.py:reply"}
