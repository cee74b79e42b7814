# The question comes last, so that a provider can cache the record between questions. The other parts are v1's.
user: |-
  {document}

  First write three distinct questions that are like the one below and that the document answers, each with its
  answer, on lines that begin "Q1:" and "A1:", "Q2:" and "A2:", "Q3:" and "A3:". Then answer the real question in
  the same way.
  {instructions}

  Question: {question}
