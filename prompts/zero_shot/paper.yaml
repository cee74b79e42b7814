# The "per question" method of Vatsal et al., in their order. v1 has the record first, and gives the other parts.
user: |-
  Question: {question}

  {instructions}

  {document}
