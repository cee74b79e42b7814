# One of v2's three sets only. Chosen by `feedback_set = "missed"`.
example: |-
  {document}

  Question: {question}

  Another model tried this question.
  Missed: {missed}

  The right reply:
  {answer}
user: |-
  Here are solved examples. Each has the right answers that another model missed, and then the right reply. Learn
  from them. Their documents have no bearing on the last question.

  {examples}

  Now the question to answer.

  {document}

  Question: {question}

  {instructions}
