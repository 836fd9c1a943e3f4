CheckResults: class
CheckResults.results: attribute
CheckResults.exit_code: attribute
CheckResults.passed: attribute
CheckResults.decisions: attribute
CheckResults.answers: attribute
CheckResults.assert_passed requires: []
Fix: class
Fix.model: attribute
Fix.digest: attribute
Fix.messages requires:
- text
Fix.messages(text) place: 1
Fix.messages(values) place: 2
Fix.messages(values) default: None
Fix.messages(task) default: None
Fix.messages(dataset) default: None
Fix.messages(words) default: None
Fix.label requires:
- text
Fix.label(text) place: 1
Fix.label(values) place: 2
Fix.label(values) default: None
Fix.label(task) default: None
Fix.label(dataset) default: None
Fix.label(words) default: None
FixResults: class
FixResults.notes: attribute
FixResults.headline: attribute
FixResults.chosen: attribute
FixResults.confirmed: attribute
FixResults.file: attribute
FixResults.remedies: attribute
Plan: class
Plan.notes: attribute
Plan.calls: attribute
Plan.money: attribute
Plan.costs: attribute
Plan.power: attribute
PromptDialError: class
PromptDialError.exit_code: attribute
Results: class
Results.status: attribute
Results.headline: attribute
Results.verdicts: attribute
Results.gaps: attribute
Results.ratings: attribute
Results.scores: attribute
Results.answers: attribute
Results.notes: attribute
Results.left_out: attribute
Results.save requires:
- folder
Results.save(folder) place: 1
StressResults: class
StressResults.notes: attribute
StressResults.headline: attribute
StressResults.finding: attribute
StressResults.effects: attribute
StressResults.answers: attribute
analyze requires:
- scores
analyze(scores) place: 1
analyze(people) place: 2
analyze(people) default: None
analyze(margin) default: '5'
analyze(shuffles) default: '9999'
analyze(seed) default: '0'
analyze(attributes) default: None
analyze(primary) default: None
analyze(per_task) default: 'False'
analyze(prompts) default: None
analyze(scale) default: None
analyze(metric) default: None
analyze(columns) default: "'tasks'"
analyze(columns) takes tasks: present
analyze(columns) takes models: present
analyze(person_field) default: None
analyze(task_pattern) default: None
analyze(attribute) default: None
analyze(intersect) default: None
analyze(intersections) default: None
analyze(bands) default: None
analyze(merge) default: None
analyze(l1_only) default: 'False'
analyze(trim_outliers) default: 'False'
analyze(as_authors) default: 'False'
analyze(cluster) default: None
analyze(sequential) default: 'False'
analyze(target) default: None
analyze(paper) default: None
analyze(unrated) default: None
analyze(person) default: None
analyze(score) default: None
analyze(text) default: None
analyze(adjust) default: None
analyze(reply) default: None
analyze(study) default: None
analyze(rubric) default: None
analyze(sample) default: None
analyze(sheet) default: None
analyze(read) default: None
analyze(save_answers) default: None
analyze(save_questions) default: None
analyze(out) default: None
check requires:
- study
check(study) place: 1
check(baseline) default: None
check(accept) default: None
check(accept) takes typical: present
check(junit) default: None
check(markdown) default: None
check(fresh) default: 'False'
check(out) default: None
check(progress) default: 'True'
fix requires:
- study
fix(study) place: 1
fix(model) default: None
fix(aim) default: "'auto'"
fix(aim) takes auto: present
fix(aim) takes gap: present
fix(aim) takes spread: present
fix(fresh) default: 'False'
fix(out) default: None
fix(progress) default: 'True'
load_fix requires:
- path
load_fix(path) place: 1
load_fix(rewrite) default: None
load_fix(logprobs) default: None
plan requires:
- study
plan(study) place: 1
plan(people) default: None
plan(sd) default: None
plan(out) default: None
review_variants requires:
- study
review_variants(study) place: 1
review_variants(questions) default: None
review_variants(prompt) default: None
review_variants(task) default: None
review_variants(with_writer) default: 'False'
review_variants(out) default: None
review_variants(progress) default: 'True'
run requires:
- path
run(path) place: 1
run(fresh) default: 'False'
run(out) default: None
run(progress) default: 'True'
stress requires:
- study
stress(study) place: 1
stress(prompt) default: None
stress(task) default: None
stress(pairs) default: None
stress(questions) default: None
stress(fresh) default: 'False'
stress(out) default: None
stress(progress) default: 'True'
