# The question comes last, so that a provider can cache the record between questions. The other parts are v1's.
user: |-
  {document}

  First copy out the {count} extracts of the document that bear most on the question, word for word, each on
  a line of its own that begins with "Extract:". They must differ from each other and be {shortest} to
  {longest} words long, or shorter where the document has no more to say. Then answer from those extracts.
  {instructions}

  Question: {question}
