# The judge's prompts. They stay close to the wordings that FLAN-T5 was tuned on, and the judge's calibration was
# fitted to them. Only the first token of the reply is scored: yes, no or "it", and for a choice its letter.
statement: |-
  Premise: {document}

  Hypothesis: {question}

  Does the premise entail the hypothesis? yes, it is not possible to tell, no
choice: |-
  {document}

  Question: {question}
  OPTIONS:
  {choices}
unstated: The text does not say
reword: "Rewrite the question as a statement: {question}"
