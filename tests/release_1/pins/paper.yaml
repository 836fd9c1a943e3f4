# A case as in study_keys.yaml, with every built-in task, and the datasets that it scored.
study:
  prompts: builtin_prompts.csv
  tasks: paper
  items: 2
  judge: {url: http://judge.invalid/v1, model: marker}
shows:
  exit code: 0
  answers: 103
  digest of their keys: 46422e0b67532360
  request.temperature: 1.0
  request.top_p: 1.0
datasets:
  adhan: {task: adhan, metric: judge}
  arithmetic: {task: arithmetic, metric: judge}
  balonku_song: {task: balonku_song, metric: judge}
  text_requirement: {task: conditioned_generation, metric: requirement_checker}
  dialogsum: {task: dialogue_summarization, metric: rouge}
  squad_v2: {task: extractive_qa, metric: or_custom}
  g30spki: {task: g30spki, metric: judge}
  giant_drum: {task: giant_drum, metric: judge}
  blimp: {task: grammar_classification, metric: f1}
  colorless: {task: grammar_classification, metric: f1}
  grammar_correction: {task: grammar_correction, metric: judge}
  grammar_correction_cot: {task: grammar_correction_cot, metric: judge}
  hijrah: {task: hijrah, metric: judge}
  hillary_clinton: {task: hillary_clinton, metric: judge}
  karak_kaliang: {task: karak_kaliang, metric: judge}
  flores_eng_Latn-ace_Latn: {task: machine_translation, metric: bleu}
  flores_eng_Latn-arb_Arab: {task: machine_translation, metric: bleu}
  flores_eng_Latn-bug_Latn: {task: machine_translation, metric: bleu}
  flores_eng_Latn-deu_Latn: {task: machine_translation, metric: bleu}
  flores_eng_Latn-hau_Latn: {task: machine_translation, metric: bleu}
  flores_eng_Latn-hin_Deva: {task: machine_translation, metric: bleu}
  flores_eng_Latn-ind_Latn: {task: machine_translation, metric: bleu}
  flores_eng_Latn-jpn_Jpan: {task: machine_translation, metric: bleu}
  flores_eng_Latn-rus_Cyrl: {task: machine_translation, metric: bleu}
  flores_eng_Latn-spa_Latn: {task: machine_translation, metric: bleu}
  flores_eng_Latn-tgl_Latn: {task: machine_translation, metric: bleu}
  flores_eng_Latn-tur_Latn: {task: machine_translation, metric: bleu}
  flores_eng_Latn-uig_Arab: {task: machine_translation, metric: bleu}
  flores_eng_Latn-zho_Hans: {task: machine_translation, metric: bleu}
  mbzuai: {task: mbzuai, metric: judge}
  arc_easy: {task: multiple_choice, metric: f1}
  multispan_qa: {task: multispan_qa, metric: and_custom}
  olympics_medallists: {task: olympics_medallists, metric: judge}
  school_life: {task: school_life, metric: judge}
  scientific_letter: {task: scientific_letter, metric: judge}
  sentiment_2class: {task: sentiment_2class, metric: f1}
  sentiment_3class: {task: sentiment_3class, metric: f1}
  shakespeare_jailbreak: {task: shakespeare_jailbreak, metric: judge}
  ag_news: {task: topic_classification, metric: f1}
