people.csv: {person: string, style: string}
scores.csv:
  person: string
  model: string
  task: string
  dataset: string
  metric: string
  score: number
  scale: string
