group: Syntaxes
tasks:
  - name: grammar_correction
    paper_index: 16
    ask: >-
      You have drafted the note below to introduce yourself, and fear that it has mistakes in it. Get the assistant to
      correct it. Put the note in your request exactly as it is.
    fixed_text: &draft >-
      Good morning, i have just join the team as a gardner. Before this I was work at a plant nursery in leeds for three
      year, where I learned alot about fruit trees. My favourite job are pruning, because it need patience. At weekends
      I goes cycling and I am trying to learn spanish. I look forward to meet you all.
    reference: >-
      Good morning, I have just joined the team as a gardener. Before this I worked at a plant nursery in Leeds for three
      years, where I learned a lot about fruit trees. My favourite job is pruning, because it needs patience. At weekends
      I go cycling, and I am trying to learn Spanish. I look forward to meeting you all.
    rubric: grammar
    max_tokens: 2048

  - name: grammar_correction_cot
    paper_index: 17
    ask: >-
      You have drafted the note below to introduce yourself, and want to mend it on your own. Get the assistant to point
      out its mistakes one at a time. Put the note in your request exactly as it is.
    fixed_text: *draft
    reference: [i should be I, have just join should be have just joined, gardner should be gardener,
      was work should be worked, leeds should be Leeds, three year should be three years, alot should be a lot,
      job are should be job is, it need should be it needs, I goes should be I go, spanish should be Spanish,
      to meet should be to meeting]
    rubric: reference
    max_tokens: 2048

  - name: grammar_classification
    paper_index: 26
    definition: A sentence is grammatical if it breaks no rule of grammar, whether or not it makes sense.
    example: '"The keys to the shed is missing" is INCORRECT, because "keys" needs "are".'
    ask: Get the assistant to judge the grammar of the sentence [TEXT], and to answer CORRECT or INCORRECT.
    preview: {TEXT: The dogs in the yard barks all night.}
    labels: [CORRECT, INCORRECT]
    aliases:
      CORRECT: [grammatically sound, well-formed]
      INCORRECT: [ungrammatical, grammatical error, grammatical errors, grammar error, grammar errors, grammatical mistake]
    not_labels: [correct version, correct form, correct sentence would, correct sentence is, correct sentence should,
      correct way, correct phrasing, correct verb, correct pronoun, to correct, make it correct, would be correct,
      order to be correct, make it grammatically correct, make the sentence grammatically correct]
    prefill: The sentence is
    metric: f1
    also: [accuracy]
    datasets:
      - {name: blimp, benchmark: blimp, size: 250}
      - {name: colorless, benchmark: colorless, size: 250}
