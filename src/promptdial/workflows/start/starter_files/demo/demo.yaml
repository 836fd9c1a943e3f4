notice: >-
  This is a demo. Its prompts and sentences are model-written and grouped by writing style.
  No people took part, so it says nothing about real groups.
people: styled-prompts.csv
prompts: styled-prompts.csv
attributes: [style]
tasks:
  - name: review_sentiment
    ask: Get the assistant to say whether the review [TEXT] is positive or negative.
    data: reviews.csv
    labels: [positive, negative]
    prefill: The sentiment is
items: 24  # of the 40 reviews; the fix is calibrated on the other 16
models:
  SmolLM2: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
remedies:
  calibration: {calibrate: true}
