# The guide docs/start-with-logs.md runs this study. Its first command,
# `promptdial analyze`, writes questions.csv from the log.
notice: An example. Its questions are simulated, and its assistants and judge are toys.
models:
  help_desk: {python: "assistant.py:reply"}
  forgiving: {python: "assistant.py:forgiving_reply"}
judge: {python: "assistant.py:judge"}
stress: {questions: questions.csv, variants: [typing]}
items: 120
