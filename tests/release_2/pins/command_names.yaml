promptdial requires: []
promptdial --version: switch, by default False
audit requires:
- argument 1
audit argument 1: value, by default None
audit --url: value, by default None
audit --model: value, by default None
audit --key-env: value, by default None
audit --local: value, by default None
audit --python: value, by default None
audit --suite: repeated value, by default None
audit --items: value, by default None
audit --data-dir: value, by default None
audit --yes: switch, by default False
audit -y: switch, by default False
audit --fresh: switch, by default False
demo requires: []
demo argument 1: value, by default promptdial-demo
demo --out: value, by default None
demo --model: value, by default None
demo --items: value, by default None
init requires: []
init argument 1: value, by default study.yaml
init --redial: switch, by default False
init --data-dir: value, by default None
plan requires:
- argument 1
plan argument 1: value, by default None
plan --people: value, by default None
plan --sd: value, by default None
collect requires:
- argument 1
collect argument 1: value, by default None
collect --host: value, by default 127.0.0.1
collect --port: value, by default 8080
collect --https: switch, by default False
collect --write-texts: value, by default None
import requires:
- argument 1
- argument 2
import argument 1: value, by default None
import argument 2: value, by default None
import --dry-run: switch, by default False
import --yes: switch, by default False
import -y: switch, by default False
screen requires:
- argument 1
screen argument 1: value, by default None
screen --yes: switch, by default False
screen -y: switch, by default False
review requires:
- argument 1
review argument 1: value, by default None
review --port: value, by default 8081
review --reviewer: value, by default None
review --sheet: value, by default None
review --read: value, by default None
review --samples: switch, by default True
review --no-samples: switch, by default True
review --yes: switch, by default False
review -y: switch, by default False
status requires:
- argument 1
status argument 1: value, by default None
status --target: value, by default None
withdraw requires:
- argument 1
- argument 2
withdraw argument 1: value, by default None
withdraw argument 2: value, by default None
withdraw --yes: switch, by default False
withdraw -y: switch, by default False
run requires:
- argument 1
run argument 1: value, by default None
run --out: value, by default None
run --yes: switch, by default False
run -y: switch, by default False
run --private: switch, by default False
run --ray: value, by default None
run --wait: switch, by default False
run --fresh: switch, by default False
view requires:
- argument 1
view argument 1: value, by default None
view --port: value, by default 8082
analyze requires:
- argument 1
analyze argument 1: value, by default None
analyze --person: value, by default None
analyze --score: value, by default None
analyze --attribute: repeated value, by default None
analyze --adjust: repeated value, by default None
analyze --text: value, by default None
analyze --save-answers: value, by default None
analyze --save-questions: value, by default None
analyze --people: value, by default None
analyze --prompts: value, by default None
analyze --out: value, by default None
analyze --margin: value, by default 5
analyze --scale: value, by default None
analyze --unrated: repeated value, by default None
analyze --reply: value, by default None
analyze --study: value, by default None
analyze --rubric: value, by default None
analyze --sample: value, by default None
analyze --sheet: value, by default None
analyze --read: value, by default None
analyze --yes: switch, by default False
analyze -y: switch, by default False
analyze --primary: value, by default None
analyze --intersect: repeated value, by default None
analyze --merge: repeated value, by default None
analyze --per-task: switch, by default False
analyze --cluster: value, by default None
analyze --sequential: switch, by default False
analyze --target: value, by default None
analyze --shuffles: value, by default 9999
analyze --seed: value, by default 0
analyze --metric: repeated value, by default None
analyze --columns takes tasks: present
analyze --columns takes models: present
analyze --columns: value, by default tasks
analyze --person-field: value, by default None
analyze --task-pattern: value, by default None
analyze --l1-only: switch, by default False
analyze --trim-outliers: switch, by default False
analyze --as-authors: switch, by default False
answers requires:
- argument 1
- --out
answers argument 1: value, by default None
answers --out: value, by default None
judge-check requires:
- argument 1
judge-check argument 1: value, by default None
judge-check --sheet: value, by default None
judge-check --read: value, by default None
judge-check --task: repeated value, by default None
stress requires:
- argument 1
stress argument 1: value, by default None
stress --prompt: value, by default None
stress --task: value, by default None
stress --pairs: value, by default None
stress --questions: value, by default None
stress --review: switch, by default False
stress --with-writer: switch, by default False
stress --out: value, by default None
stress --yes: switch, by default False
stress -y: switch, by default False
stress --fresh: switch, by default False
fix requires:
- argument 1
fix argument 1: value, by default None
fix --model: value, by default None
fix --aim takes auto: present
fix --aim takes gap: present
fix --aim takes spread: present
fix --aim: value, by default auto
fix --out: value, by default None
fix --yes: switch, by default False
fix -y: switch, by default False
fix --fresh: switch, by default False
check requires:
- argument 1
check argument 1: value, by default None
check --baseline: value, by default None
check --junit: value, by default None
check --markdown: value, by default None
check --accept takes typical: present
check --accept: value, by default None
check --out: value, by default None
check --yes: switch, by default False
check -y: switch, by default False
check --fresh: switch, by default False
export requires:
- argument 1
export argument 1: value, by default None
export --out: value, by default None
