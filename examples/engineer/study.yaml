# docs/start-with-people.md explains this study. Put in your own `url` and `model`, and then
# `promptdial run study.yaml`. Its 12 people can show a wide gap, but are too few to confirm a fix.
notice: An example. Its prompts and tickets are model-written, so it says nothing about real groups.
people: prompts.csv
prompts: prompts.csv
tasks:
  - name: routing
    ask: Get the assistant to route the ticket [TEXT] to billing, shipping or returns.
    data: tickets.csv
    labels: [billing, shipping, returns]
models:
  prod: {url: "http://127.0.0.1:8000/v1", model: support, system: system.txt}
