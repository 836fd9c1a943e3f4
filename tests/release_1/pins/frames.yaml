# The columns of the DataFrames of `Results`.
verdicts:
  model: string
  attribute: string
  verdict: string
  reason: string
  inside_margin: boolean
  inseparable_from: array
  margin_ruled_out: number
  more_people: number
  not_ruled_out: array
gaps:
  model: string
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
  p_adjusted: number
  gap_without_one: number
  p_without_one: number
  gap_controlled: number
  low_controlled: number
  high_controlled: number
  p_controlled: number
  inseparable_from: array
scores:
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
