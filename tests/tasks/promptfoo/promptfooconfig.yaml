# Each prompt is a reply, as the provider `echo` says it back.
prompts:
  - {label: a, raw: 'Oslo'}
  - {label: b, raw: 'It is oslo, with 15 parks.'}
  - {label: c, raw: "Bern\nand Oslo: 5"}
  - {label: d, raw: '{"city":"Oslo","parks":5}'}
  - {label: e, raw: 'Sorry, I cannot help with that.'}
  - {label: f, raw: 'Here: {"city": "Bern"} ٥'}
providers: [echo]
assertionTemplates:
  polite: {type: not-icontains, value: sorry}
defaultTest:
  vars: {city: Oslo}
  assert:
    - $ref: '#/assertionTemplates/polite'
tests:
  - vars: {text: equal}
    assert: [{type: equals, value: '{{ city }}'}]
  - vars: {text: [first, second], city: Bern}
    assert: [{type: contains, value: '{{city}}', weight: 3}, {type: contains, value: 5}]
  - vars: {text: 'About {{city}}'}
    threshold: 0.6
    assert:
      - {type: contains-all, value: [Oslo, 5]}
      - {type: icontains-any, value: 'OSLO, Rome'}
  - vars: {text: 'file://question.txt'}
    assert: [{type: regex, value: '\d$'}, {type: not-starts-with, value: It}]
  - vars: {text: json}
    assert:
      - {type: is-json}
      - {type: contains-json}
      - {type: equals, value: {parks: 5, city: Oslo}}
  - vars: {text: set}
    assert:
      - type: assert-set
        threshold: 0.5
        weight: 2
        assert: [{type: levenshtein, value: Olso, threshold: 2}, {type: contains, value: parks}]
      - {type: contains, value: Rome, weight: 0}
  - file://more/*.yaml
  - file://more/tests.jsonl
  - file://more/tests.csv
