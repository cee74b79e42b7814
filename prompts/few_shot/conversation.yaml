# The examples as prose instead of labelled fields. Chosen by `example_format = "conversation"`.
example: |-
  A reader was looking at this text.
  {document}
  They wanted to know, "{question}" The right reply was this.
  {answer}
user: |-
  Some readers have already been helped. Their texts have no bearing on the last one.

  {examples}

  Now a reader is looking at this text.
  {document}
  They want to know, "{question}"

  {instructions}
