report.html: {}
results.json:
  format: number
  status: string
  margin: number
  headline: string
  verdicts: array
  gaps: array
  paper: object
  paper.flagged_share: any
  paper.chance_share: any
  paper.cells: array
  put_back: array
  item_sizing: array
  notes: array
  notes[]: string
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
  item_digests: object
  item_digests.routing: string
  item_digests.refund: string
