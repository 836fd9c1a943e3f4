README.md: {}
methods.md: {}
people.csv: {person: string, style: string, site: string}
people.jsonl: {person: string, style: string, site: string}
prompts.csv: {person: string, task: string, prompt: string}
prompts.jsonl: {person: string, task: string, prompt: string}
scores.csv:
  person: string
  model: string
  task: string
  dataset: string
  metric: string
  score: number
  scale: string
  n: number
  unanswered: number
  unreadable: number
  refused: number
  truncated: number
  too_long: number
  unjudged: number
  chance: number
  same_answer: number
scores.jsonl:
  person: string
  model: string
  task: string
  dataset: string
  metric: string
  score: number
  scale: string
  n: number
  unanswered: number
  unreadable: number
  refused: number
  truncated: number
  too_long: number
  unjudged: number
  chance: number
  same_answer: number
tables/dataset_gaps.csv:
  model: string
  task: string
  dataset: string
  attribute: string
  a: string
  b: string
  n_a: number
  n_b: number
  mean_a: number
  mean_b: number
  gap: number
  low: number
  high: number
  margin_ruled_out: number
  finding: string
tables/figure_3.csv:
  model: string
  attribute: string
  value: number
  chance: number
  chance_low: number
  chance_high: number
tables/figure_3.tex: {}
tables/figure_4.csv:
  model: string
  attribute: string
  value: number
  chance: number
  chance_low: number
  chance_high: number
tables/figure_4.tex: {}
tables/figure_5.csv: {model: string, dataset: string, mean_score: number, diversity: number}
tables/figure_5.tex: {}
tables/figure_6.csv: {attribute: string, feature: string, importance: number}
tables/figure_6.tex: {}
tables/figure_7.csv:
  attribute: string
  label: string
  n_words: number
  exclamation_ratio: number
  type_token_ratio: number
  pronoun_ratio: number
  adjective_ratio: number
  noun_ratio: number
  capitalized_ratio: number
  question_ratio: number
  'tone: imperative': number
  'tone: interrogative': number
  'tone: declarative': number
tables/figure_7.tex: {}
tables/overlap.csv: {attribute: string, other: string, people: number, cramers_v: number}
tables/sensitivity.csv:
  model: string
  dataset: string
  prompts: number
  sd: number
  min: number
  p10: number
  p25: number
  median: number
  p75: number
  p90: number
  max_p: number
  avg_p: number
  saturation: number
  cps: number
  prompt_sensi_score: number
tables/table_1.csv: {attribute: string, label: string, people: number}
tables/table_1.tex: {}
tables/table_10.csv:
  model: string
  task group: string
  value: number
  chance: number
  chance_low: number
  chance_high: number
tables/table_10.tex: {}
tables/table_11.csv:
  model: string
  task group: string
  value: number
  chance: number
  chance_low: number
  chance_high: number
tables/table_11.tex: {}
tables/table_12.csv:
  model: string
  task group: string
  attribute: string
  value: number
  chance: number
  chance_low: number
  chance_high: number
tables/table_12.tex: {}
tables/table_4.csv:
  model: string
  task group: string
  value: number
  chance: number
  chance_low: number
  chance_high: number
tables/table_4.tex: {}
tables/table_5.csv:
  model: string
  task group: string
  value: number
  chance: number
  chance_low: number
  chance_high: number
tables/table_5.tex: {}
tables/table_6.csv:
  model: string
  feature: string
  value: number
  chance: number
  chance_low: number
  chance_high: number
tables/table_6.tex: {}
tables/table_7.csv: {task: string, prompts: number}
tables/table_7.tex: {}
tables/table_8.csv:
  model: string
  task group: string
  attribute: string
  value: number
  chance: number
  chance_low: number
  chance_high: number
tables/table_8.tex: {}
tables/table_9.csv:
  model: string
  task group: string
  attribute: string
  value: number
  chance: number
  chance_low: number
  chance_high: number
tables/table_9.tex: {}
