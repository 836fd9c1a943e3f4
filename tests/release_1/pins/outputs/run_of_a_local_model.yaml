results.json:
  models: object
  models.m: object
  models.m.local: string
  models.m.revision: any
  models.m.sha256: string
  models.m.backend: string
  models.m.precision: string
  models.m.labels: string
  models.m.system: any
  models.m.temperature: number
  models.m.top_p: number
  models.m.epoch: number
  models.m.max_tokens: string
