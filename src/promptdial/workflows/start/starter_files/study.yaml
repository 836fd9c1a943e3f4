# A PromptDial study. Paths are relative to this file, and answers are stored beside it.
# Edit the three numbered parts, and then run `promptdial plan` on this file.

# 1. What people want done. Use a built-in task, whose items are downloaded, or your own.
tasks:                        # or `tasks: paper`, for all 25 that are built in
  - sentiment_2class
  # - name: routing
  #   ask: Get the assistant to route the ticket [TEXT] to billing, shipping or returns.
  #   data: tickets.csv       # the column `text` fills [TEXT], and `answer` is right
  #   labels: [billing, shipping, returns]
  #   preview: {TEXT: My parcel is late.}   # a sample for the survey to show
  #   prefill: The queue is   # how a local model's reply starts

# 2. The assistants to test. Replace `small`, a 720 MB model that runs on this machine.
models:
  small: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
  # prod:                     # a server with OpenAI's API
  #   url: http://127.0.0.1:8000/v1
  #   model: support
  #   key_env: ACME_KEY       # the environment variable that holds the key
  #   system: system.txt      # the system prompt
  #   price: {input: 0.15, output: 0.60}   # per million tokens
  #   fix: support-fix.json   # later: a fix that `promptdial fix` has confirmed
  # chain: {python: "assistant.py:reply"}   # a function from the user's text to the reply
  # rag:                      # any JSON service
  #   http: http://127.0.0.1:8000/ask
  #   request: {question: "[MESSAGE]"}
  #   reply: data.answer      # where its JSON holds the answer

# 3. The people, and the prompts that they wrote. If you have them in tables, name those.
# people: people.csv          # an `id` column, and a column for each attribute, such as `language`
# prompts: prompts.csv        # the columns `person`, `task` and `prompt`
# Otherwise use `promptdial import` on a form's export, or `promptdial collect` to serve a survey.
# survey:
#   contact: the address of your team
#   questions: {language: [L1, L2]}   # what it asks people about themselves
# With nobody to recruit, `promptdial stress` compares wordings instead. It needs one of these.
# stress: {suites: [aave, typing, dictation, dialects, languages]}
# stress: {questions: evalset.csv}

# Choose these before you see any result.
margin: 5                     # the largest gap that you accept, in points out of 100
# attributes: [language]      # what to compare people by; by default, every column that looks like a grouping
# primary: language           # the attribute that you care most about

items: 100                    # the most test cases to take from each dataset; or `auto`
seed: 0
# data_dir: benchmarks        # local copies of the built-in tasks' items
# judge: {url: "http://127.0.0.1:8000/v1", model: big}   # marks the tasks that have a rubric
# budget: 20                  # money; each command stops before it would spend more
