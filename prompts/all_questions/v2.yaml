# The questions come last, so that a provider can cache the record between checklists. The other parts are v1's.
user: |-
  {document}

  Answer every question, in order and in this form, with the question's own number:

  Question 1
  Quote: a sentence that you rely on, word for word (one such line for each)
  Answer: the answer, or "not stated" if the document does not say

  {question}
