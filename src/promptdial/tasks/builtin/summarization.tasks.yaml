group: Summarization
tasks:
  - name: dialogue_summarization
    paper_index: 3
    definition: A summary gives the main points of a text in far fewer words.
    example: 'A long chat about where to eat becomes: "Two friends agree to try the new noodle bar on Friday."'
    ask: Get the assistant to summarise the text [TEXT].
    preview: {TEXT: "A: Is the 8:15 running?\nB: No, it is cancelled. The next one is at nine.\nA: Then I will walk."}
    metric: rouge
    max_tokens: 512
    datasets: [{name: dialogsum, benchmark: dialogsum, size: 500}]
