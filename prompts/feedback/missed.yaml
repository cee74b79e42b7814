# One of the three sets only. Chosen by `feedback_set = "missed"`.
example: |-
  {document}

  Question: {question}

  {answer}

  Another model tried this question.
  Missed: {missed}
user: |-
  Here are solved examples, each followed by the right answers that another model missed. Learn from them.
  Their documents have no bearing on the last question.

  {examples}

  Now the question to answer. Give your own answer, without marks.

  {document}

  Question: {question}

  {instructions}
