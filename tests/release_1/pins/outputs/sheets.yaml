marks.csv:
  id: string
  task: string
  criteria: string
  reference: string
  response: string
  score: any
marks.xlsx:
  id: string
  task: string
  criteria: string
  reference: string
  response: string
  score: any
review.csv:
  id: string
  task: string
  prompt: string
  response: string
  flags: any
  decision: any
  reason: any
review.xlsx:
  id: string
  task: string
  prompt: string
  response: string
  flags: any
  decision: any
  reason: any
