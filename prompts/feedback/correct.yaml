# One of the three sets only. Chosen by `feedback_set = "correct"`.
example: |-
  {document}

  Question: {question}

  {answer}

  Another model tried this question.
  Correct: {correct}
user: |-
  Here are solved examples, each followed by the answers of another model that were right. Learn from them.
  Their documents have no bearing on the last question.

  {examples}

  Now the question to answer. Give your own answer, without marks.

  {document}

  Question: {question}

  {instructions}
