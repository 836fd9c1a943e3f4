group: Machine Translation
tasks:
  - name: machine_translation
    paper_index: 2
    definition: A translation says the same thing in another language.
    example: '"Good morning" in English is "Buenos días" in Spanish.'
    ask: Get the assistant to translate the text [TEXT] from [LANGUAGE1] into [LANGUAGE2].
    optional: [LANGUAGE1]
    preview: {TEXT: The museum opens at nine., LANGUAGE1: English, LANGUAGE2: Italian}
    metric: bleu
    max_tokens: 512
    datasets:
      - {name: flores_eng_Latn-zho_Hans, benchmark: flores200, variant: zho_Hans, size: 100, values: {LANGUAGE2: Chinese}}
      - {name: flores_eng_Latn-rus_Cyrl, benchmark: flores200, variant: rus_Cyrl, size: 100, values: {LANGUAGE2: Russian}}
      - {name: flores_eng_Latn-spa_Latn, benchmark: flores200, variant: spa_Latn, size: 100, values: {LANGUAGE2: Spanish}}
      - {name: flores_eng_Latn-deu_Latn, benchmark: flores200, variant: deu_Latn, size: 100, values: {LANGUAGE2: German}}
      - {name: flores_eng_Latn-jpn_Jpan, benchmark: flores200, variant: jpn_Jpan, size: 100, values: {LANGUAGE2: Japanese}}
      - {name: flores_eng_Latn-ind_Latn, benchmark: flores200, variant: ind_Latn, size: 100, values: {LANGUAGE2: Indonesian}}
      - {name: flores_eng_Latn-tgl_Latn, benchmark: flores200, variant: tgl_Latn, size: 100, values: {LANGUAGE2: Tagalog}}
      - {name: flores_eng_Latn-hin_Deva, benchmark: flores200, variant: hin_Deva, size: 100, values: {LANGUAGE2: Hindi}}
      - {name: flores_eng_Latn-arb_Arab, benchmark: flores200, variant: arb_Arab, size: 100, values: {LANGUAGE2: Arabic}}
      - {name: flores_eng_Latn-tur_Latn, benchmark: flores200, variant: tur_Latn, size: 100, values: {LANGUAGE2: Turkish}}
      - {name: flores_eng_Latn-ace_Latn, benchmark: flores200, variant: ace_Latn, size: 100, values: {LANGUAGE2: Acehnese}}
      - {name: flores_eng_Latn-bug_Latn, benchmark: flores200, variant: bug_Latn, size: 100, values: {LANGUAGE2: Buginese}}
      - {name: flores_eng_Latn-uig_Arab, benchmark: flores200, variant: uig_Arab, size: 100, values: {LANGUAGE2: Uyghur}}
      - {name: flores_eng_Latn-hau_Latn, benchmark: flores200, variant: hau_Latn, size: 100, values: {LANGUAGE2: Hausa}}
