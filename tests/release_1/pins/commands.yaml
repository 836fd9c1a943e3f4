# The commands of release 1, each with its arguments and flags.

demo:
  argument 1: {type: path, default: promptdial-demo}
  --out: {type: path, default: null}
  --model: {type: text, default: null}
  --items: {type: integer, least: 1, default: null}

init:
  argument 1: {type: path, default: study.yaml}
  --redial: {type: switch, default: false}
  --data-dir: {type: path, default: null}

plan:
  argument 1: {type: path, required: true}
  --people: {type: integer, least: 2, default: null}
  --sd: {type: number, least: 0, default: null}

collect:
  argument 1: {type: path, required: true}
  --host: {type: text, default: 127.0.0.1}
  --port: {type: integer, least: 0, most: 65535, default: 8080}
  --https: {type: switch, default: false}

import:
  argument 1: {type: path, required: true}
  argument 2: {type: path, required: true}
  --dry-run: {type: switch, default: false}
  --yes: {type: switch, short: -y, default: false}

screen:
  argument 1: {type: path, required: true}
  --yes: {type: switch, short: -y, default: false}

review:
  argument 1: {type: path, required: true}
  --port: {type: integer, least: 0, most: 65535, default: 8081}
  --reviewer: {type: text, default: null}
  --sheet: {type: path, default: null}
  --read: {type: path, default: null}
  --samples: {type: switch, negative: --no-samples, default: true}
  --yes: {type: switch, short: -y, default: false}

status:
  argument 1: {type: path, required: true}
  --target: {type: integer, least: 1, default: null}

withdraw:
  argument 1: {type: path, required: true}
  argument 2: {type: text, required: true}
  --yes: {type: switch, short: -y, default: false}

run:
  argument 1: {type: path, required: true}
  --out: {type: path, default: null}
  --yes: {type: switch, short: -y, default: false}
  --private: {type: switch, default: false}
  --ray: {type: text, default: null}
  --wait: {type: switch, default: false}

analyze:
  argument 1: {type: path, required: true}
  --people: {type: path, default: null}
  --prompts: {type: path, default: null}
  --out: {type: path, default: null}
  --margin: {type: number, default: 5}
  --shuffles: {type: integer, default: 9999}
  --seed: {type: integer, default: 0}
  --attribute: {type: text, repeats: true, default: null}
  --primary: {type: text, default: null}
  --intersect: {type: text, repeats: true, default: null}
  --per-task: {type: switch, default: false}
  --scale: {type: number, values: 2, default: null}
  --metric: {type: text, repeats: true, default: null}
  --columns: {type: choice, choices: [tasks, models], default: tasks}
  --person-field: {type: text, default: null}
  --task-pattern: {type: text, default: null}
  --l1-only: {type: switch, default: false}
  --trim-outliers: {type: switch, default: false}

judge-check:
  argument 1: {type: path, required: true}
  --sheet: {type: path, default: null}
  --read: {type: path, default: null}

stress:
  argument 1: {type: path, required: true}
  --prompt: {type: text, default: null}
  --task: {type: text, default: null}
  --pairs: {type: path, default: null}
  --out: {type: path, default: null}
  --yes: {type: switch, short: -y, default: false}

fix:
  argument 1: {type: path, required: true}
  --model: {type: text, default: null}
  --aim: {type: choice, choices: [auto, gap, spread], default: auto}
  --out: {type: path, default: null}
  --yes: {type: switch, short: -y, default: false}

check:
  argument 1: {type: path, required: true}
  --baseline: {type: path, default: null}
  --junit: {type: path, default: null}
  --markdown: {type: path, default: null}
  --out: {type: path, default: null}
  --yes: {type: switch, short: -y, default: false}

export:
  argument 1: {type: path, required: true}
  --out: {type: path, default: null}
