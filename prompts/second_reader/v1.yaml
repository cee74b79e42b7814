# For the judge's T5, where the reader is unsure of the document that a question names.
user: |-
  {document}

  Answer from the text, or say "unanswerable". {question}
