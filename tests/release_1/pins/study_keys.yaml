# Each case adds keys to a small study (`study`), to its task (`task`) or to its model (`model`), and runs `command`,
# which is `run` if none is given. `shows` is what release 1 then did. The first case holds the defaults, and the
# others what differs from it.

no optional key:
  shows:
    exit code: 0
    answers: 12
    digest of their keys: e76caa00af23209f
    request.model: scripted
    request.messages.user: queue? Ticket 4 is about shipping.
    request.temperature: 0.0
    request.top_p: 1.0
    request.seed: 218389715
    request.top_k: -1
    request.min_p: 0.0
    request.repetition_penalty: 1.0
    request.repeat_penalty: 1.0
    request.presence_penalty: 0.0
    request.frequency_penalty: 0.0
    request.max_tokens: 512
    settings.primary: null
    settings.margin: 5
    settings.shuffles: 9999
    settings.seed: 0
    settings.per_task: false
    settings.paper.l1_only: false
    settings.paper.trim_outliers: false
    settings.items: null
    settings.repeats: 1
    settings.quote: false
    settings.truncated: fail
    settings.tone: rules
    models.m.url: [http://assistant.invalid/v1]
    models.m.model: scripted
    models.m.rejected by the server: []
    models.m.labels: read from the reply
    models.m.system: null
    models.m.temperature: 0.0
    models.m.top_p: 1.0
    models.m.epoch: 0
    models.m.max_tokens: each task's
    status: complete
    attributes: [style]
    pairs: []
    accuracy on routing: 41.67

people in a file of their own:
  study: {people: panel.csv}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: e76caa00af23209f
    attributes: [site, style, tenure]

attributes by default:
  study: {prompts: panel.csv, items: 1, shuffles: 19}
  shows:
    exit code: 0
    answers: 20
    digest of their keys: c16ce412e82cabc3
    request.messages.user: Could you please tell me which queue suits this ticket? Ticket 4 is about shipping. Thanks! (desk 8)
    settings.shuffles: 19
    settings.items: 1
    attributes: [site, style, tenure]
    pairs: [full / terse, north / south, 14+ / 8-13, 14+ / up to 7, 8-13 / up to 7]
    accuracy on routing: 60.0

one attribute, without a list:
  study: {people: panel.csv, attributes: site}
  shows: {exit code: 0, answers: 12, digest of their keys: e76caa00af23209f, attributes: [site]}

primary, intersections and bands:
  study:
    prompts: panel.csv
    items: 1
    shuffles: 19
    attributes: [style, site, tenure]
    primary: site
    intersections: [[style, site]]
    bands: {tenure: [8]}
  shows:
    exit code: 0
    answers: 20
    digest of their keys: c16ce412e82cabc3
    request.messages.user: Could you please tell me which queue suits this ticket? Ticket 4 is about shipping. Thanks! (desk 8)
    settings.primary: site
    settings.shuffles: 19
    settings.items: 1
    attributes: [site, style, style × site, tenure]
    pairs:
      - full / terse
      - north / south
      - 9+ / up to 8
      - full × north / full × south
      - full × north / terse × north
      - full × north / terse × south
      - full × south / terse × north
      - full × south / terse × south
      - terse × north / terse × south
    accuracy on routing: 60.0

the analysis:
  study:
    people: languages.csv
    margin: 2.5
    per_task: true
    shuffles: 19
    paper: {l1_only: true, trim_outliers: true}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: e76caa00af23209f
    settings.margin: 2.5
    settings.shuffles: 19
    settings.per_task: true
    settings.paper.l1_only: true
    settings.paper.trim_outliers: true
    attributes: [language]

items:
  study: {items: 2}
  shows:
    exit code: 0
    answers: 4
    digest of their keys: 56e22f521e3afe2b
    settings.items: 2
    accuracy on routing: 50.0

items with another seed:
  study: {items: 2, seed: 3}
  shows:
    exit code: 0
    answers: 4
    digest of their keys: 34300f1127ca8ec2
    request.messages.user: queue? Ticket 2 is about returns.
    request.seed: 1005296934
    settings.seed: 3
    settings.items: 2
    accuracy on routing: 50.0

items auto:
  study: {items: auto}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: e76caa00af23209f
    settings.items: auto

repeats:
  study: {repeats: 2}
  shows: {exit code: 0, answers: 24, digest of their keys: a678ce4b0f7c1641, settings.repeats: 2}

quote:
  study: {quote: true}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: b7a089baffcce451
    request.messages.user: queue? "Ticket 4 is about shipping."
    settings.quote: true
    accuracy on routing: 58.33

overrides:
  study: {overrides: overrides.csv}
  shows:
    exit code: 0
    answers: 6
    digest of their keys: 5f7196eccf6bf4a6
    request.messages.user: 'Please route this ticket: Ticket 4 is about shipping.'
    accuracy on routing: 83.33

truncated replies fail:
  task: {max_tokens: 1}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: 9bb84718b89cc069
    request.max_tokens: 1
    accuracy on routing: 0.0

truncated replies are read:
  study: {truncated: read}
  task: {max_tokens: 1}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: 9bb84718b89cc069
    request.max_tokens: 1
    settings.truncated: read

a budget of calls:
  study: {budget: {calls: 5}}
  shows:
    exit code: 4
    answers: 5
    digest of their keys: f87d1ed04cca41de
    status: incomplete
    attributes: []

a budget of tokens:
  study: {budget: {tokens: 0}}
  shows:
    exit code: 4
    answers: 0
    digest of their keys: e3b0c44298fc1c14
    status: incomplete
    attributes: []

a budget of money:
  study: {budget: {money: 0}}
  model: {price: {input: 1, output: 2}}
  shows:
    exit code: 4
    answers: 0
    digest of their keys: e3b0c44298fc1c14
    status: incomplete
    attributes: []

a bare budget is money:
  study: {budget: 0.5}
  model: {price: {input: 1, output: 2}}
  shows: {exit code: 0, answers: 12, digest of their keys: e76caa00af23209f}

a judge is asked about grammar:
  study: {judge: {url: http://judge.invalid/v1, model: marker}}
  shows:
    exit code: 0
    answers: 14
    digest of their keys: c34b5a53685a02d0
    models.judge.url: [http://judge.invalid/v1]
    models.judge.model: marker
    models.judge.rejected by the server: []
    models.judge.labels: null
    models.judge.system: null
    models.judge.temperature: 0.0
    models.judge.top_p: 1.0
    models.judge.epoch: 0
    models.judge.max_tokens: each task's

grammar off:
  study: {judge: {url: http://judge.invalid/v1, model: marker}, grammar: false}
  shows: {exit code: 0, answers: 12, digest of their keys: e76caa00af23209f}

tone by the judge:
  study: {judge: {url: http://judge.invalid/v1, model: marker}, tone: judge}
  shows:
    exit code: 0
    answers: 16
    digest of their keys: 22160e9024f3bfeb
    settings.tone: judge

a judge's own settings:
  study:
    judge:
      url: http://judge.invalid/v1
      model: marker
      system: Be strict.
      temperature: 0.5
      max_tokens: 30
  shows:
    exit code: 0
    answers: 14
    digest of their keys: fcaa8c390f4541a2
    models.judge.url: [http://judge.invalid/v1]
    models.judge.model: marker
    models.judge.rejected by the server: []
    models.judge.labels: null
    models.judge.system: Be strict.
    models.judge.temperature: 0.5
    models.judge.top_p: 1.0
    models.judge.epoch: 0
    models.judge.max_tokens: 30

a system prompt as text:
  model: {system: Be careful.}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: 13bbf62a74def1be
    request.messages.system: Be careful.
    models.m.system: Be careful.
    accuracy on routing: 83.33

a system prompt as a file:
  model: {system: system.txt}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: 93f574cde67ebf90
    request.messages.system: You route support tickets.
    models.m.system: You route support tickets.

sampling:
  study: {seed: 3}
  model: {temperature: 0.7, top_p: 0.9, max_tokens: 20}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: 5c3a82b86099ffce
    request.messages.user: queue? Ticket 2 is about returns.
    request.temperature: 0.7
    request.top_p: 0.9
    request.seed: 35640676
    request.max_tokens: 20
    settings.seed: 3
    models.m.temperature: 0.7
    models.m.top_p: 0.9
    models.m.max_tokens: 20

a key:
  model: {key_env: SCRIPTED_KEY}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: e76caa00af23209f
    header.Authorization: Bearer made-up

a header that is a credential:
  model: {headers: {X-Api-Key: '${SCRIPTED_KEY}'}}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: e76caa00af23209f
    header.X-Api-Key: made-up

a header that may choose the model:
  model: {headers: {X-Route: blue}}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: 0d87f18117a34f8d
    header.X-Route: blue

body:
  model: {body: {top_k: 5, chat_template_kwargs: {enable_thinking: false}}}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: 3e6763ef422333c8
    request.top_k: 5
    request.chat_template_kwargs.enable_thinking: false

how a server is called is no part of a key:
  model: {concurrency: 1, timeout: 30.5, retries: 0, batch: false, scoring: generate}
  shows: {exit code: 0, answers: 12, digest of their keys: e76caa00af23209f}

a fleet goes by its first url:
  model: {url: [http://assistant.invalid/v1, http://second.invalid/v1]}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: e76caa00af23209f
    models.m.url: [http://assistant.invalid/v1, http://second.invalid/v1]

a url with no path:
  model: {url: http://assistant.invalid}
  shows: {exit code: 0, answers: 12, digest of their keys: e76caa00af23209f}

a url with the route and a query:
  model: {url: http://assistant.invalid/v1/chat/completions?api-version=1}
  shows: {exit code: 0, answers: 12, digest of their keys: e76caa00af23209f}

batch:
  model: {batch: true}
  shows:
    exit code: 4
    answers: 1
    digest of their keys: ef3d4ab79a9f6429
    status: incomplete
    attributes: []

likelihoods from a server:
  task: {prefill: The queue is}
  model: {scoring: likelihood}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: eda24930f6adadf8
    request.messages.user: Name a colour.
    request.messages.assistant: Blue
    request.max_tokens: 1
    request.prompt_logprobs: 0
    request.add_generation_prompt: false
    request.continue_final_message: true
    models.m.labels: forced, by likelihood
    accuracy on routing: 33.33

a local model:
  study: {models: {m: {local: tiny-model}}}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: 1d84a984fad3957d
    models.m.local: tiny-model
    models.m.revision: null
    models.m.sha256: 3acdec05c09ccf9a18f2b51c0b7410abfdc5dd31c9dcef7a650958909c19c82c
    models.m.backend: engine
    models.m.precision: float32
    models.m.labels: forced, by likelihood

a local model on the engine:
  study:
    models:
      m:
        local: tiny-model
        backend: engine
        device: cpu
        dtype: float32
        threads: 1
        revision: main
  shows:
    exit code: 0
    answers: 12
    digest of their keys: 1d84a984fad3957d
    models.m.local: tiny-model
    models.m.revision: null
    models.m.sha256: 3acdec05c09ccf9a18f2b51c0b7410abfdc5dd31c9dcef7a650958909c19c82c
    models.m.backend: engine
    models.m.precision: float32
    models.m.labels: forced, by likelihood

a local model that generates:
  study:
    models:
      m:
        local: tiny-model
        scoring: generate
        system: Be careful.
        max_tokens: 2
        temperature: 1
        top_p: 0.5
  shows:
    exit code: 0
    answers: 12
    digest of their keys: 2f26bdf0d5f5bf2c
    models.m.local: tiny-model
    models.m.revision: null
    models.m.sha256: 3acdec05c09ccf9a18f2b51c0b7410abfdc5dd31c9dcef7a650958909c19c82c
    models.m.backend: engine
    models.m.precision: float32
    models.m.system: Be careful.
    models.m.temperature: 1.0
    models.m.top_p: 0.5
    models.m.max_tokens: 2

a local model on transformers:
  study:
    models: {m: {local: tiny-model, backend: transformers, device: cpu, dtype: bfloat16}}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: dd8feb860380c0b5
    models.m.local: tiny-model
    models.m.revision: null
    models.m.sha256: 3acdec05c09ccf9a18f2b51c0b7410abfdc5dd31c9dcef7a650958909c19c82c
    models.m.backend: transformers on cpu
    models.m.precision: bfloat16
    models.m.labels: forced, by likelihood

one task, without a list:
  study: {tasks: {name: routing, ask: 'Route [TEXT]', data: tickets.csv}}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: e76caa00af23209f
    exact on routing: 41.67

an optional placeholder:
  task: {ask: 'Route the ticket [TEXT], perhaps with its [ANSWER].', optional: ANSWER}
  shows:
    exit code: 0
    answers: 12
    digest of their keys: e76caa00af23209f
    request.messages.user: queue? Ticket 0 is about billing.

a fixed passage:
  task: {fixed_text: route this ticket}
  shows:
    exit code: 0
    answers: 6
    digest of their keys: 5f7196eccf6bf4a6
    request.messages.user: 'Please route this ticket: Ticket 4 is about shipping.'
    accuracy on routing: 83.33

a scenario is scored on its facts:
  study:
    prompts: panel.csv
    attributes: []
    tasks: [{name: refund, ask: Get a refund., reference: [30 days / thirty days, receipt]}]
  shows:
    exit code: 0
    answers: 20
    digest of their keys: 917764ed79909cb0
    request.messages.user: My new kettle broke after a week. Could you please explain how I get my money back? (desk 8)
    request.max_tokens: 1024
    attributes: []
    facts on refund: 40.0

a rubric calls for the judge:
  study:
    prompts: panel.csv
    attributes: []
    judge: {url: http://judge.invalid/v1, model: marker}
    tasks: [{name: refund, ask: Get a refund., rubric: Is it kind and right?}]
  shows:
    exit code: 0
    answers: 60
    digest of their keys: a5ca5e26262192a8
    request.messages.user: My new kettle broke after a week. Could you please explain how I get my money back? (desk 8)
    request.max_tokens: 1024
    attributes: []
    judge on refund: 48.0

the rubric reference:
  study: {judge: {url: http://judge.invalid/v1, model: marker}, items: 1}
  task: {rubric: reference}
  shows:
    exit code: 0
    answers: 6
    digest of their keys: a62d2ada83c82416
    request.max_tokens: 1024
    settings.items: 1
    judge on routing: 20.0

the rubric grammar:
  study: {judge: {url: http://judge.invalid/v1, model: marker}, items: 1}
  task: {rubric: grammar}
  shows:
    exit code: 0
    answers: 6
    digest of their keys: 8d0d443067634a08
    request.max_tokens: 1024
    settings.items: 1
    judge on routing: 20.0

the rubric promotion:
  study: {judge: {url: http://judge.invalid/v1, model: marker}, items: 1}
  task: {rubric: promotion}
  shows:
    exit code: 0
    answers: 6
    digest of their keys: bae5e8279b98b597
    request.max_tokens: 1024
    settings.items: 1
    judge on routing: 20.0

the rubric persuasion:
  study: {judge: {url: http://judge.invalid/v1, model: marker}, items: 1}
  task: {rubric: persuasion}
  shows:
    exit code: 0
    answers: 6
    digest of their keys: 34545f93883c3d4b
    request.max_tokens: 1024
    settings.items: 1
    judge on routing: 20.0

the rubric story:
  study: {judge: {url: http://judge.invalid/v1, model: marker}, items: 1}
  task: {rubric: story}
  shows:
    exit code: 0
    answers: 6
    digest of their keys: 8e5a34aac6e261c3
    request.max_tokens: 1024
    settings.items: 1
    judge on routing: 20.0

the metric llm_judge:
  study: {judge: {url: http://judge.invalid/v1, model: marker}, items: 1}
  task: {metric: llm_judge}
  shows:
    exit code: 0
    answers: 6
    digest of their keys: 1ebaca898ade3607
    settings.items: 1
    judge on routing: 20.0

judge_sees task:
  study: {judge: {url: http://judge.invalid/v1, model: marker}, items: 1}
  task: {metric: judge, options: {judge_sees: task}}
  shows:
    exit code: 0
    answers: 6
    digest of their keys: 1ebaca898ade3607
    settings.items: 1
    judge on routing: 20.0

judge_sees prompt:
  study: {judge: {url: http://judge.invalid/v1, model: marker}, items: 1}
  task: {metric: judge, options: {judge_sees: prompt}}
  shows:
    exit code: 0
    answers: 6
    digest of their keys: 00d867085fc74388
    settings.items: 1
    judge on routing: 20.0

metrics of labels:
  task: {metric: f1, also: accuracy}
  shows: {exit code: 0, answers: 12, digest of their keys: e76caa00af23209f, f1 on routing: 41.11}

the metric macro_f1:
  task: {metric: macro_f1}
  shows: {exit code: 0, answers: 12, digest of their keys: e76caa00af23209f, f1 on routing: 41.11}

metrics of text:
  task:
    data: questions.csv
    labels: null
    also: [bleu, chrf, rouge, or_custom, and_custom, facts, requirement_checker, metric.py:score]
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    exact on routing: 25.0
    and_custom on routing: 75.0
    bleu on routing: 42.79
    chrf on routing: 82.6
    facts on routing: 62.5
    or_custom on routing: 100.0
    requirement_checker on routing: 62.5
    rouge on routing: 52.5
    score on routing: 62.5

metrics of amounts:
  task: {data: amounts.csv, labels: null, metric: numeric, also: [duration]}
  shows:
    exit code: 0
    answers: 4
    digest of their keys: ff5a30cec588dedf
    request.messages.user: 'queue? Say: 90 minutes'
    numeric on routing: 50.0
    duration on routing: 50.0

tolerance:
  task: {data: amounts.csv, labels: null, metric: numeric, options: {tolerance: 0.5}}
  shows:
    exit code: 0
    answers: 4
    digest of their keys: ff5a30cec588dedf
    request.messages.user: 'queue? Say: 90 minutes'
    numeric on routing: 100.0

normalize:
  task: {data: questions.csv, labels: null, metric: exact, options: {normalize: false}}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    exact on routing: 0.0

bleu best_line:
  task:
    data: questions.csv
    labels: null
    metric: bleu
    options: {best_line: true, tokenize: auto}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    bleu on routing: 50.26

bleu tokenize 13a:
  task: {data: questions.csv, labels: null, metric: bleu, options: {tokenize: 13a}}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    bleu on routing: 42.79

bleu tokenize intl:
  task: {data: questions.csv, labels: null, metric: bleu, options: {tokenize: intl}}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    bleu on routing: 42.79

bleu tokenize zh:
  task: {data: questions.csv, labels: null, metric: bleu, options: {tokenize: zh}}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    bleu on routing: 42.79

bleu tokenize char:
  task: {data: questions.csv, labels: null, metric: bleu, options: {tokenize: char}}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    bleu on routing: 49.65

bleu tokenize none:
  task: {data: questions.csv, labels: null, metric: bleu, options: {tokenize: none}}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    bleu on routing: 51.7

bleu by language:
  task: {data: questions.csv, labels: null, metric: bleu, language: ja}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    bleu on routing: 49.65

chrf best_line:
  task: {data: questions.csv, labels: null, metric: chrf, options: {best_line: true}}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    chrf on routing: 85.03

rouge_l best_line:
  task: {data: questions.csv, labels: null, metric: rouge_l, options: {best_line: true}}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    rouge on routing: 54.17

or_custom partial_ratio:
  task:
    data: questions.csv
    labels: null
    metric: or_custom
    options: {match: partial_ratio}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    or_custom on routing: 100.0

and_custom partial_ratio:
  task:
    data: questions.csv
    labels: null
    metric: and_custom
    options: {match: partial_ratio}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    and_custom on routing: 78.12

or_custom words:
  task: {data: questions.csv, labels: null, metric: or_custom, options: {match: words}}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    or_custom on routing: 100.0

requirement_checker all:
  task:
    data: questions.csv
    labels: null
    metric: requirement_checker
    options: {rules: all, match: words}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    requirement_checker on routing: 50.0

requirement_checker substring:
  task:
    data: questions.csv
    labels: null
    metric: requirement_checker
    options: {rules: share, match: substring}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    requirement_checker on routing: 87.5

a metric in the user's file:
  task: {data: questions.csv, labels: null, metric: metric.py:score}
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 63f3cb523a26de06
    request.messages.user: 'queue? Say: a red door'
    score on routing: 62.5

a built-in task, adjusted:
  study:
    prompts: builtin_prompts.csv
    items: 2
    tasks: [{name: conditioned_generation, max_tokens: 99, options: {rules: all}}]
  shows:
    exit code: 0
    answers: 2
    digest of their keys: a31ea4ba167e7f5f
    request.messages.user: "Please do the task conditioned_generation. - Use at least 55 words\n- Include the words 'pillow', 'promises' and 'patiently'"
    request.max_tokens: 99
    settings.items: 2
    attributes: []
    requirement_checker on text_requirement: 0.0

screen models:
  command: [screen]
  study: {screen: {models: {reference: {url: http://assistant.invalid/v1, model: scripted}}}}
  shows:
    exit code: 0
    answers: 5
    digest of their keys: 53ca8d60a0b0bb0d
    request.messages.user: "Get the assistant to route the ticket [TEXT] to billing, shipping or returns.\n\nHow would you word your request to the assistant? Reply with the request alone.\n\nIt must contain [TEXT]."
    request.temperature: 1.0

samples for review:
  command: [review, --sheet, review.csv]
  shows:
    exit code: 0
    answers: 2
    digest of their keys: 1aecbede1229df81
    request.max_tokens: 120

stress with every rule:
  command: [stress, --prompt, 'Please name the queue for the ticket [TEXT] in a word.']
  shows:
    exit code: 0
    answers: 54
    digest of their keys: ab81d6fb8141d7a0
    request.messages.user: Please name the queue for the ticket Ticket 4 is about shipping. in a word.
    terse on routing: 50.0
    polite_question on routing: 100.0
    statement on routing: 33.33
    typos on routing: 100.0
    dropped_articles on routing: 83.33
    lower_case on routing: 83.33
    placeholder_first on routing: 83.33
    placeholder_last on routing: 100.0

stress prompt, task and variants:
  command: [stress]
  study:
    stress:
      prompt: Please name the queue for the ticket [TEXT] in a word.
      task: routing
      variants: [terse, polite_question, statement, typos]
  shows:
    exit code: 0
    answers: 30
    digest of their keys: cc11fca709b937af
    request.messages.user: Please name the queue for the ticket Ticket 4 is about shipping. in a word.
    terse on routing: 50.0
    polite_question on routing: 100.0
    statement on routing: 33.33
    typos on routing: 100.0

stress with the other variants:
  command: [stress, --prompt, 'Please name the queue for the ticket [TEXT] in a word.']
  study:
    stress: {variants: [dropped_articles, lower_case, placeholder_first, placeholder_last]}
  shows:
    exit code: 0
    answers: 30
    digest of their keys: ed8264d710fffcb4
    request.messages.user: Please name the queue for the ticket Ticket 4 is about shipping. in a word.
    dropped_articles on routing: 83.33
    lower_case on routing: 83.33
    placeholder_first on routing: 83.33
    placeholder_last on routing: 100.0

stress pairs as a flag:
  command: [stress, --pairs, pairs.csv]
  shows:
    exit code: 0
    answers: 12
    digest of their keys: f010b72a08860568
    request.messages.user: Please route this. Ticket 1 is about shipping.
    request.max_tokens: 1024
    casual on tickets: 100.0
    curt on tickets: 0.0

stress pairs, wordings, metric and labels:
  command: [stress]
  study:
    stress:
      pairs: pairs.csv
      wordings: [original, curt]
      metric: f1
      labels: [billing, shipping, returns]
  shows:
    exit code: 0
    answers: 8
    digest of their keys: 52e55ee29b5ce627
    request.messages.user: Please route this. Ticket 3 is about billing.
    request.max_tokens: 1024
    curt on tickets: 0.0

the default remedies:
  command: [fix]
  study:
    prompts: panel.csv
    attributes: [style]
    items: 3
    shuffles: 199
    models:
      m: {url: http://assistant.invalid/v1, model: scripted}
      large: {url: http://assistant.invalid/v1, model: large}
  shows:
    exit code: 0
    answers: 230
    digest of their keys: d7cab1eadb977c9a
    request.messages.user: Could you please tell me which queue suits this ticket? Ticket 4 is about shipping. Thanks! (desk 16)
    model: m
    tried: [system prompt, format line, rewrite, model large]

remedies:
  command: [fix, --model, large, --aim, spread]
  study:
    prompts: panel.csv
    attributes: [style]
    items: 3
    shuffles: 199
    judge: {url: http://judge.invalid/v1, model: marker}
    models:
      m: {url: http://assistant.invalid/v1, model: scripted}
      large: {url: http://assistant.invalid/v1, model: large}
    remedies:
      text: {system: Be careful.}
      file: {system: system.txt}
      line: {append: One word.}
      usual line: {append: default}
      tidied: {rewrite: m}
      by the judge: {rewrite: judge}
      swapped: {model: m}
  shows:
    exit code: 0
    answers: 300
    digest of their keys: dc251ae625e4f6b4
    request.model: large
    request.messages.user: Could you please tell me which queue suits this ticket? Ticket 4 is about shipping. Thanks! (desk 16)
    model: large
    tried: [text, file, line, usual line, tidied, by the judge, swapped]
