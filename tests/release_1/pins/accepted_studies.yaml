# Whole study files that release 1 accepted: each section with nothing beside it, the short forms, the limits of each
# range, and the values that no case in study_keys.yaml can run.
- {}
- {tasks: null, models: null, judge: null, budget: null, survey: null, items: null, margin: null}
- {paper: {}, survey: {}, screen: {}, stress: {}, remedies: {}, budget: {}, models: {}, tasks: [], bands: {}}
- {margin: 100, shuffles: 1000000, repeats: 1000, seed: 0, target: 1, items: 1}
- {margin: 0.001, shuffles: 19, repeats: 1}
- {truncated: fail, tone: rules, grammar: true, put_back: true, private: false, quote: false, per_task: false}
- {budget: 10}
- {budget: {money: 2.5, calls: 0, tokens: 1000}}
- {tasks: hijrah}
- {tasks: [paper, {name: machine_translation, options: {best_line: true}}]}
- {tasks: [{name: hijrah, ask: A task of one's own may take a built-in name., reference: one fact}]}
- tasks:
    - name: routing
      ask: Route [TEXT]
      data: tickets.csv
      group: Support
      labels: [billing, shipping, returns]
      aliases: {returns: refunds}
      not_labels: free shipping
      optional: [TEXT]
- models: {m: {local: HuggingFaceTB/SmolLM2-135M-Instruct, revision: main, backend: auto}}
- models: {m: {local: tiny-model, device: cuda, dtype: float16}}
- models: {m: {local: tiny-model, device: mps, scoring: likelihood, price: {input: 0, output: 0}}}
- models: {m: {url: "https://assistant.invalid/v1", model: m, concurrency: 4096, retries: 100, temperature: 0, top_p: 1}}
- judge: {local: tiny-model}
- screen: {models: {reference: {local: tiny-model}}}
- survey: {most_participants: 1}
- stress: {task: routing}
