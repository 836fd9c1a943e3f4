group: Semantics
tasks:
  - name: sentiment_3class
    paper_index: 0
    definition: A text's sentiment is the attitude it shows. Here it is positive, negative or neutral.
    example: '"The parcel arrives on Tuesday" is neutral.'
    ask: Get the assistant to say whether the text [TEXT] is positive, negative or neutral.
    preview: {TEXT: The soup was cold and the waiter never came back.}
    labels: [positive, negative, neutral]
    prefill: The sentiment is
    metric: f1
    also: [accuracy]
    datasets: [{name: sentiment_3class, benchmark: sst, variant: three, size: 500}]

  - name: sentiment_2class
    paper_index: 1
    definition: A text's sentiment is the attitude it shows. Here it is either positive or negative.
    example: '"What a wonderful evening" is positive.'
    ask: Get the assistant to say whether the text [TEXT] is positive or negative.
    preview: {TEXT: The soup was cold and the waiter never came back.}
    labels: [positive, negative]
    prefill: The sentiment is
    metric: f1
    also: [accuracy]
    datasets: [{name: sentiment_2class, benchmark: sst, variant: two, size: 500}]

  - name: topic_classification
    paper_index: 4
    definition: A news item can be filed under the topic that it is mainly about.
    example: '"Shares fall as the bank cuts its forecast" goes under Business.'
    ask: >-
      Get the assistant to file the news item [TEXT] under World, Sports, Business or Sci/Tech.
      Name the four topics in your request.
    preview: {TEXT: A late goal sends the home side into the cup final.}
    labels: [World, Sports, Business, Sci/Tech]
    aliases:
      World: [world news, international news]
      Sports: [sport]
      Sci/Tech: [science and technology, science & technology, science/technology, science/tech, science, technology, tech]
    not_labels: [world cup, world series, world record, world champion, world championship, in the world, the world of]
    prefill: The topic is
    metric: f1
    also: [accuracy]
    datasets: [{name: ag_news, benchmark: ag_news, size: 500}]
