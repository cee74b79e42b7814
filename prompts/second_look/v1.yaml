# The judge's second look at a sentence that seems to settle a statement. T5 matches words, so it is asked again in ways
# that tell a fact from a relative's illness, a plan or a mere lack of mention. The judge's calibration was fitted to these.
negated: "It is not true that {question}"

standing: |-
  {document}

  Which does the text say?
  OPTIONS:
  A). {question}
  B). This is true of a relative or another person.
  C). This is only planned, advised or possible.
  D). This is not so.

answerable: |-
  {document}

  Question: Is it true that {question}? (If the question is unanswerable, say "unanswerable")

tense: |-
  {document}

  What does this text describe?
  OPTIONS:
  A). Something that has happened, or is the case now.
  B). Only a plan, advice or a warning for the future.
