attributes: by default null
primary: by default null
intersections: by default []
bands: by default {}
merge: by default {}
cluster: by default null
margin: by default 5
shuffles: by default 9999
seed: by default 0
per_task: by default false
sequential: by default false
target: by default 15
paper: section
paper.l1_only: by default false
paper.trim_outliers: by default false
paper.as_authors: by default false
people: by default null
prompts: by default null
data_dir: by default null
tasks: by default []
tasks.name: required
tasks.ask: by default null
tasks.definition: by default null
tasks.example: by default null
tasks.group: by default null
tasks.data: by default null
tasks.optional: by default null
tasks.preview: by default null
tasks.labels: by default null
tasks.aliases: by default null
tasks.not_labels: by default null
tasks.prefill: by default null
tasks.metric: by default null
tasks.options: by default null
tasks.also: by default null
tasks.language: by default null
tasks.max_tokens: by default null
tasks.fixed_text: by default null
tasks.reference: by default null
tasks.rubric: by default null
tasks.follow_up: by default null
tasks.turns: by default null
overrides: by default null
items: by default null
items takes auto: present
repeats: by default 1
quote: by default false
truncated: by default "fail"
truncated takes fail: present
truncated takes read: present
models: by default {}
judge: by default null
reader: by default null
grammar: by default true
tone: by default "rules"
tone takes rules: present
tone takes judge: present
budget: by default null
budget.money: by default null
budget.calls: by default null
budget.tokens: by default null
put_back: by default true
private: by default false
notice: by default ""
survey: section
survey.title: by default "How would you ask an AI assistant?"
survey.contact: by default null
survey.consent: by default null
survey.completion_code: by default null
survey.questions: by default {"employment_sector":{"options":{"Engineering-STEM":null,"Health-STEM":null,"Humanities":null,"Other":null}},"race":{"options":{"Asian":null,"Black":null,"White":null,"Mixed":null,"Other":null}},"education":{"options":{"Highschool":null,"Graduate":null,"Postgraduate":null,"Other":null}},"sex":{"options":{"female":null,"male":null,"Other":null}},"age":{"options":{"18-30":null,"31-40":null,"41-50":null,"51+":null}},"language":{"options":{"L1":null,"L2":null}},"nationality_group":{"options":{"Africa":null,"Asia":null,"Europe":null,"North America":null,"South America":null,"Oceania":null}}}
survey.questions.ask: by default null
survey.questions.options: required
survey.most_participants: by default 10000
survey.language: by default "en"
survey.texts: by default {}
screen: section
screen.models: by default {}
stress: section
stress.suites: by default null
stress.questions: by default null
stress.prompt: by default null
stress.task: by default null
stress.variants: by default null
stress.pairs: by default null
stress.wordings: by default null
stress.metric: by default null
stress.labels: by default null
stress.column: by default null
stress.rubric: by default null
stress.review: by default null
stress.writer: by default null
stress.instructions: by default null
remedies: by default {}
remedies.system: by default null
remedies.append: by default null
remedies.rewrite: by default null
remedies.examples: by default null
remedies.model: by default null
remedies.calibrate: by default null
local model.system: by default null
local model.fix: by default null
local model.scoring: by default null
local model.scoring takes generate: present
local model.scoring takes likelihood: present
local model.temperature: by default null
local model.top_p: by default null
local model.max_tokens: by default null
local model.price: by default null
local model.price.input: required
local model.price.output: required
local model.local: required
local model.revision: by default null
local model.backend: by default "auto"
local model.backend takes auto: present
local model.backend takes engine: present
local model.backend takes transformers: present
local model.device: by default null
local model.dtype: by default "float32"
local model.dtype takes float32: present
local model.dtype takes bfloat16: present
local model.dtype takes float16: present
local model.threads: by default null
local model.template_options: by default {}
local model.template_date: by default null
local model.working_memory: by default null
url model.system: by default null
url model.fix: by default null
url model.scoring: by default null
url model.scoring takes generate: present
url model.scoring takes likelihood: present
url model.temperature: by default null
url model.top_p: by default null
url model.max_tokens: by default null
url model.price: by default null
url model.price.input: required
url model.price.output: required
url model.key_env: by default null
url model.key_command: by default null
url model.headers: by default {}
url model.concurrency: by default 8
url model.timeout: by default 300
url model.retries: by default 5
url model.url: required
url model.api: by default "openai"
url model.api takes openai: present
url model.api takes anthropic: present
url model.model: by default ""
url model.body: by default {}
url model.batch: by default false
python model.system: by default null
python model.fix: by default null
python model.scoring: by default null
python model.scoring takes generate: present
python model.scoring takes likelihood: present
python model.temperature: by default null
python model.top_p: by default null
python model.max_tokens: by default null
python model.price: by default null
python model.price.input: required
python model.price.output: required
python model.python: required
python model.folder: by default "."
python model.concurrency: by default 8
python model.timeout: by default 300
http model.system: by default null
http model.fix: by default null
http model.scoring: by default null
http model.scoring takes generate: present
http model.scoring takes likelihood: present
http model.temperature: by default null
http model.top_p: by default null
http model.max_tokens: by default null
http model.price: by default null
http model.price.input: required
http model.price.output: required
http model.key_env: by default null
http model.key_command: by default null
http model.headers: by default {}
http model.concurrency: by default 8
http model.timeout: by default 300
http model.retries: by default 5
http model.http: required
http model.request: required
http model.reply: required
metric accuracy: present
metric f1: present
metric macro_f1: present
metric bleu: present
options of bleu.tokenize: by default "auto"
options of bleu.tokenize takes auto: present
options of bleu.tokenize takes 13a: present
options of bleu.tokenize takes intl: present
options of bleu.tokenize takes zh: present
options of bleu.tokenize takes char: present
options of bleu.tokenize takes none: present
options of bleu.best_line: by default false
metric chrf: present
options of chrf.best_line: by default false
metric rouge: present
metric rouge_l: present
options of rouge.best_line: by default false
metric and_custom: present
options of and_custom.match: by default "words"
options of and_custom.match takes words: present
options of and_custom.match takes partial_ratio: present
metric or_custom: present
options of or_custom.match: by default "words"
options of or_custom.match takes words: present
options of or_custom.match takes partial_ratio: present
metric facts: present
metric passage_answer: present
metric exact: present
options of exact.normalize: by default true
metric numeric: present
options of numeric.tolerance: by default 0.0
metric duration: present
metric requirement_checker: present
options of requirement_checker.rules: by default "share"
options of requirement_checker.rules takes share: present
options of requirement_checker.rules takes all: present
options of requirement_checker.match: by default "words"
options of requirement_checker.match takes words: present
options of requirement_checker.match takes substring: present
metric tool_call: present
options of tool_call.extra_arguments: by default "allow"
options of tool_call.extra_arguments takes allow: present
options of tool_call.extra_arguments takes wrong: present
options of tool_call.extra_calls: by default "wrong"
options of tool_call.extra_calls takes allow: present
options of tool_call.extra_calls takes wrong: present
options of tool_call.order: by default "any"
options of tool_call.order takes any: present
options of tool_call.order takes same: present
options of tool_call.normalize: by default true
metric assertions: present
options of assertions.by: by default "score"
options of assertions.by takes score: present
options of assertions.by takes pass: present
metric mixed: present
metric judge: present
metric llm_judge: present
options of judge.judge_sees: by default "task"
options of judge.judge_sees takes task: present
options of judge.judge_sees takes prompt: present
text of the survey welcome.returning: present
text of the survey welcome.tasks: present
text of the survey welcome.introduction: present
text of the survey example.heading: present
text of the survey example.advice: present
text of the survey example.task_label: present
text of the survey example.task: present
text of the survey example.message_label: present
text of the survey example.message: present
text of the survey example.result_label: present
text of the survey example.result: present
text of the survey consent.heading: present
text of the survey consent.text: present
text of the survey consent.recorded: present
text of the survey consent.adult: present
text of the survey consent.no_ai: present
text of the survey consent.agree: present
text of the survey consent.decline: present
text of the survey consent.unticked: present
text of the survey declined.heading: present
text of the survey declined.message: present
text of the survey task.heading: present
text of the survey task.example: present
text of the survey task.question: present
text of the survey task.required: present
text of the survey task.optional: present
text of the survey task.and: present
text of the survey task.insert: present
text of the survey task.insert_passage: present
text of the survey task.preview_filled: present
text of the survey task.preview_plain: present
text of the survey task.hidden: present
text of the survey task.next: present
text of the survey task.preview: present
text of the survey check.empty: present
text of the survey check.too_long: present
text of the survey check.missing: present
text of the survey check.passage: present
text of the survey check.passage_changed: present
text of the survey check.misspelt: present
text of the survey check.unknown: present
text of the survey check.confirm: present
text of the survey about.heading: present
text of the survey about.not_said: present
text of the survey about.unanswered: present
text of the survey about.finish: present
text of the survey done.heading: present
text of the survey done.saved: present
text of the survey done.code: present
text of the survey done.prolific: present
text of the survey done.shared: present
text of the survey done.leave: present
text of the survey page.back: present
text of the survey page.progress: present
text of the survey page.id: present
text of the survey page.id_is_prolifics: present
text of the survey page.contact: present
text of the survey page.no_contact: present
text of the survey page.erase: present
text of the survey page.code: present
text of the survey page.code_advice: present
text of the survey page.link_advice: present
text of the survey page.remember: present
text of the survey page.remembered: present
text of the survey page.stop: present
text of the survey page.offline: present
text of the survey page.ended: present
text of the survey page.ended_code: present
text of the survey stop.heading: present
text of the survey stop.explanation: present
text of the survey stop.confirm: present
text of the survey stop.cancel: present
text of the survey stopped.heading: present
text of the survey stopped.message: present
text of the survey return.heading: present
text of the survey return.prolific: present
text of the survey return.code: present
text of the survey return.submit: present
text of the survey return.wrong_code: present
text of the survey return.new: present
text of the survey error.heading: present
text of the survey error.continue: present
text of the survey error.broken_link: present
text of the survey error.withdrawn: present
text of the survey error.full: present
text of the survey error.old_page: present
text of the survey error.task_removed: present
text of the survey error.not_found: present
text of the survey error.too_large: present
text of the survey error.too_fast: present
text of the survey error.other: present
text of the survey paper.question.employment_sector: present
text of the survey paper.question.race: present
text of the survey paper.question.education: present
text of the survey paper.question.sex: present
text of the survey paper.question.age: present
text of the survey paper.question.language: present
text of the survey paper.question.nationality_group: present
text of the survey paper.option.Engineering-STEM: present
text of the survey paper.option.Health-STEM: present
text of the survey paper.option.Humanities: present
text of the survey paper.option.Highschool: present
text of the survey paper.option.Graduate: present
text of the survey paper.option.Postgraduate: present
text of the survey paper.option.female: present
text of the survey paper.option.male: present
text of the survey paper.option.L1: present
text of the survey paper.option.L2: present
suite aave: present
suite typing: present
suite dictation: present
suite dialects: present
suite languages: present
variant typing: present
variant dictation: present
variant learner: present
variant texting: present
