group: Conditioned Text Generation
tasks:
  - name: conditioned_generation
    paper_index: 28
    definition: A piece of writing can be made to meet set conditions, such as a length or some words that it must use.
    example: "Conditions: at least five words, including 'river'.\nResult: We camped beside the river all week."
    ask: Get the assistant to write a sentence that meets the conditions [REQUIREMENT].
    preview: {REQUIREMENT: "- Use at least 12 words\n- Include the words 'tulip', 'sings' and 'softly'"}
    metric: requirement_checker
    datasets: [{name: text_requirement, benchmark: requirements, size: 100}]
