# The embedded reader's prompts. They stay close to the wordings that FLAN-T5 was tuned on, and the reader's
# calibration was fitted to them. "unanswerable" is the word by which the model declines.
spans: |-
  {document}

  Question: {question} (List all of them. If the question is unanswerable, say "unanswerable")
verdict: |-
  Premise: {document}

  Hypothesis: {question}

  Does the premise entail the hypothesis?

  OPTIONS:
  - yes
  - it is not possible to tell
  - no
choice: |-
  {document}

  Question: {question}
  OPTIONS:
  {choices}
# Shown options, the model hardly ever declines, so it is also asked without them.
answerable: |-
  {document}

  Question: {question} (If the question is unanswerable, say "unanswerable")
