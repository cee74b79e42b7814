# The marks stand before the right reply. A small model imitates how an example ends, and after v1's it replies "None".
example: |-
  {document}

  Question: {question}

  Another model tried this question.
  Correct: {correct}
  Incorrect: {incorrect}
  Missed: {missed}

  The right reply:
  {answer}
user: |-
  Here are solved examples. Each has the marks of another model's attempt, and then the right reply. Learn from what it got
  wrong and what it missed. Their documents have no bearing on the last question.

  {examples}

  Now the question to answer.

  {document}

  Question: {question}

  {instructions}
