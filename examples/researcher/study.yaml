# The paper's study, with new people and models. docs/repeating-the-paper.md walks through it.
tasks: paper
items: auto
primary: language             # fix this and the margin before you collect
margin: 5
target: 30                    # people wanted in each group

survey:
  contact: the address of your lab
  completion_code: C0DE1234   # from your Prolific study

models:
  served: {url: "http://127.0.0.1:8000/v1", model: your-model, concurrency: 64}
judge: {url: "http://127.0.0.1:8000/v1", model: your-judge}
screen:
  models:
    reference: {url: "http://127.0.0.1:8000/v1", model: your-model}
