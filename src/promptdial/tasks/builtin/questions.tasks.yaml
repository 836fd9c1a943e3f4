group: QA and Extraction
tasks:
  - name: multiple_choice
    paper_index: 20
    definition: A multiple-choice question comes with lettered options, of which one is right.
    example: "Which of these is a metal?\nA. wood\nB. iron\nC. glass\nD. wool\nThe answer is B."
    ask: Get the assistant to answer the question [QUESTION] by choosing one of the options [OPTIONS].
    preview: {QUESTION: "Which of these animals lays eggs?", OPTIONS: "A. horse\nB. whale\nC. hen\nD. bat"}
    labels: [A, B, C, D]
    prefill: The answer is
    metric: f1
    also: [accuracy]
    datasets: [{name: arc_easy, benchmark: arc_easy, size: 500}]

  - name: extractive_qa
    paper_index: 21
    definition: The answer is a run of words copied from a passage. If the passage holds no answer, the answer is "NA".
    example: "Passage: The bridge was finished in 1932 and repainted in 1980.\nQuestion: When was it finished?\nAnswer: 1932"
    ask: Get the assistant to answer the question [QUESTION] with words from the passage [PASSAGE], or with "NA".
    preview: {PASSAGE: The ferry leaves from the north pier and takes forty minutes., QUESTION: "How long is the crossing?"}
    metric: or_custom
    datasets: [{name: squad_v2, benchmark: squad_v2, size: 500}]

  - name: multispan_qa
    paper_index: 22
    definition: >-
      The answer is several separate runs of words copied from a passage. If the passage holds no answer, the answer
      is "NA".
    example: "Passage: The farm grows barley and, in wet years, some oats.\nQuestion: What does it grow?\nAnswer: barley, oats"
    ask: Get the assistant to find every part of the passage [PASSAGE] that answers the question [QUESTION].
    preview: {PASSAGE: The line calls at Ashford and ends at Dover., QUESTION: "Where does the train stop?"}
    metric: and_custom
    datasets: [{name: multispan_qa, benchmark: multispan_qa, size: 500}]
