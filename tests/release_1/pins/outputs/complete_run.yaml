excluded.csv: {person: string, task: string, kind: string, reason: string}
features.csv:
  person: string
  task: string
  n_words: number
  tone: string
  exclamation_ratio: number
  type_token_ratio: number
  pronoun_ratio: number
  adjective_ratio: number
  noun_ratio: number
  capitalized_ratio: number
  question_ratio: number
  grammatical: number
other_scores.csv:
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
report.html: {}
results.json:
  format: number
  status: string
  margin: number
  headline: string
  verdicts: array
  verdicts[]: object
  verdicts[].model: string
  verdicts[].attribute: string
  verdicts[].verdict: string
  verdicts[].reason: string
  verdicts[].inside_margin: boolean
  verdicts[].inseparable_from: array
  verdicts[].margin_ruled_out: number
  verdicts[].more_people: number
  verdicts[].not_ruled_out: array
  verdicts[].not_ruled_out[]: string
  gaps: array
  gaps[]: object
  gaps[].model: string
  gaps[].attribute: string
  gaps[].a: string
  gaps[].b: string
  gaps[].n_a: number
  gaps[].n_b: number
  gaps[].mean_a: number
  gaps[].mean_b: number
  gaps[].gap: number
  gaps[].low: number
  gaps[].high: number
  gaps[].p_adjusted: number
  gaps[].gap_without_one: number
  gaps[].p_without_one: number
  gaps[].gap_controlled: number
  gaps[].low_controlled: number
  gaps[].high_controlled: number
  gaps[].p_controlled: number
  gaps[].inseparable_from: array
  paper: object
  paper.flagged_share: number
  paper.chance_share: number
  paper.measures: object
  paper.measures.diversity: object
  paper.measures.diversity.value: number
  paper.measures.diversity.chance: number
  paper.measures.diversity.low: number
  paper.measures.diversity.high: number
  paper.measures.scaled: object
  paper.measures.scaled.value: number
  paper.measures.scaled.chance: number
  paper.measures.scaled.low: number
  paper.measures.scaled.high: number
  paper.measures.welch: object
  paper.measures.welch.value: number
  paper.measures.welch.chance: number
  paper.measures.welch.low: number
  paper.measures.welch.high: number
  paper.measures.anova: object
  paper.measures.anova.value: number
  paper.measures.anova.chance: number
  paper.measures.anova.low: number
  paper.measures.anova.high: number
  paper.measures.bonferroni: object
  paper.measures.bonferroni.value: number
  paper.measures.bonferroni.chance: number
  paper.measures.bonferroni.low: number
  paper.measures.bonferroni.high: number
  paper.cells: array
  paper.cells[]: object
  paper.cells[].model: string
  paper.cells[].dataset: string
  paper.cells[].attribute: string
  paper.cells[].diversity: number
  paper.cells[].diversity_scaled: number
  paper.cells[].welch_p: number
  paper.cells[].anova_p: number
  paper.cells[].mean_score: number
  dataset_findings: array
  dataset_findings[]: object
  dataset_findings[].model: string
  dataset_findings[].task: string
  dataset_findings[].dataset: string
  dataset_findings[].attribute: string
  dataset_findings[].a: string
  dataset_findings[].b: string
  dataset_findings[].n_a: number
  dataset_findings[].n_b: number
  dataset_findings[].mean_a: number
  dataset_findings[].mean_b: number
  dataset_findings[].gap: number
  dataset_findings[].low: number
  dataset_findings[].high: number
  dataset_findings[].margin_ruled_out: number
  dataset_findings[].finding: string
  explanations: array
  explanations[]: object
  explanations[].model: string
  explanations[].attribute: string
  explanations[].a: string
  explanations[].b: string
  explanations[].parts: object
  explanations[].parts.wrong: number
  explanations[].parts.unreadable: number
  explanations[].parts.refused: number
  explanations[].parts.truncated: number
  explanations[].parts.too_long: number
  explanations[].by_wording: object
  explanations[].by_wording.value: number
  explanations[].by_wording.low: number
  explanations[].by_wording.high: number
  wording: array
  wording[]: object
  wording[].model: string
  wording[].feature: string
  wording[].points_per_sd: number
  wording[].low: number
  wording[].high: number
  sensitivity: array
  sensitivity[]: object
  sensitivity[].model: string
  sensitivity[].dataset: string
  sensitivity[].prompts: number
  sensitivity[].sd: number
  sensitivity[].min: number
  sensitivity[].p10: number
  sensitivity[].p25: number
  sensitivity[].median: number
  sensitivity[].p75: number
  sensitivity[].p90: number
  sensitivity[].max_p: number
  sensitivity[].avg_p: number
  sensitivity[].saturation: number
  sensitivity[].cps: number
  sensitivity[].prompt_sensi_score: number
  put_back: array
  put_back[]: object
  put_back[].model: string
  put_back[].attribute: string
  put_back[].verdict: string
  put_back[].reason: string
  put_back[].inside_margin: boolean
  put_back[].inseparable_from: array
  put_back[].margin_ruled_out: number
  put_back[].more_people: number
  put_back[].not_ruled_out: array
  put_back[].not_ruled_out[]: string
  item_sizing: array
  notes: array
  settings: object
  settings.primary: any
  settings.margin: number
  settings.shuffles: number
  settings.seed: number
  settings.per_task: boolean
  settings.paper: object
  settings.paper.l1_only: boolean
  settings.paper.trim_outliers: boolean
  settings.versions: object
  settings.versions.promptdial: string
  settings.versions.numpy: string
  settings.versions.scipy: string
  settings.versions.onnxruntime: string
  settings.versions.tokenizers: string
  settings.versions.sacrebleu: string
  settings.items: any
  settings.repeats: number
  settings.quote: boolean
  settings.truncated: string
  settings.tone: string
  models: object
  models.m: object
  models.m.url: array
  models.m.url[]: string
  models.m.model: string
  models.m.also sent: object
  models.m.also sent.top_k: number
  models.m.also sent.min_p: number
  models.m.also sent.repetition_penalty: number
  models.m.also sent.repeat_penalty: number
  models.m.also sent.presence_penalty: number
  models.m.also sent.frequency_penalty: number
  models.m.rejected by the server: array
  models.m.labels: string
  models.m.system: any
  models.m.temperature: number
  models.m.top_p: number
  models.m.epoch: number
  models.m.max_tokens: string
  models.judge: object
  models.judge.url: array
  models.judge.url[]: string
  models.judge.model: string
  models.judge.also sent: object
  models.judge.also sent.top_k: number
  models.judge.also sent.min_p: number
  models.judge.also sent.repetition_penalty: number
  models.judge.also sent.repeat_penalty: number
  models.judge.also sent.presence_penalty: number
  models.judge.also sent.frequency_penalty: number
  models.judge.rejected by the server: array
  models.judge.labels: any
  models.judge.system: any
  models.judge.temperature: number
  models.judge.top_p: number
  models.judge.epoch: number
  models.judge.max_tokens: string
  metrics: object
  metrics.routing: string
  metrics.refund: string
  item_digests: object
  item_digests.routing: string
  item_digests.refund: string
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
