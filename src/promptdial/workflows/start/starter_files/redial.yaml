# ReDial (Lin et al., ACL 2025): reasoning questions, each beside a rewrite by a speaker of African American
# Vernacular English. MIT licence; shared for research.
notice: >-
  The pairs are from ReDial (Lin et al., ACL 2025). The label is the dialect of the text; its writers are not identified.
stress:
  pairs: redial.csv
  wordings: [original, aave]
# items: 50                   # at most, of each of the two tasks
models:
  # A model this small solves few of these. Put your own in its place.
  small: {local: HuggingFaceTB/SmolLM2-360M-Instruct}
