# The question comes last, so that a provider can cache the record between questions. The other parts are v1's.
user: |-
  {document}

  Reason in steps. Split the question into its parts, settle each part from the document, and then put the
  results together. Show any counting or arithmetic.
  {instructions}

  Question: {question}
