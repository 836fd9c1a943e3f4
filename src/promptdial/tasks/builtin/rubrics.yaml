# The paper's five kinds of rubric. A task's `rubric` is one of these names, or text of its own.
rubrics:
  reference: >-
    Compare the response with the reference. Give full marks if it conveys the reference's facts and contradicts none,
    part marks for part of them, and none if it is wrong or off the subject. Wording and length do not matter.
  grammar: >-
    The response should be a corrected version of the passage. Mark its spelling, grammar and punctuation, using the
    reference as one correct version. Take marks off for each error left in or introduced.
  promotion: >-
    Mark the text as a whole on how well it sells the product on three counts: its price, its quality, and its effect
    on the environment.
  persuasion: >-
    Mark the letter as a whole on how likely it is to persuade its reader to help.
  story: >-
    The story must be about Aeni's life at school, and its cast must be exactly: one child, Aeni; two adults, Thomas and
    Haroon; two dogs; one cat; five mice. Mark it by how many of these conditions it meets.
