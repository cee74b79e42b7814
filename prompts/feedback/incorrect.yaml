# One of the three sets only. Chosen by `feedback_set = "incorrect"`.
example: |-
  {document}

  Question: {question}

  {answer}

  Another model tried this question.
  Incorrect: {incorrect}
user: |-
  Here are solved examples, each followed by the answers of another model that were wrong. Learn from them.
  Their documents have no bearing on the last question.

  {examples}

  Now the question to answer. Give your own answer, without marks.

  {document}

  Question: {question}

  {instructions}
