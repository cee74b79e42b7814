# v2's examples as prose instead of labelled fields. Chosen by `example_format = "conversation"`.
example: |-
  A reader was looking at this text.
  {document}
  They wanted to know, "{question}"
  Another model tried. What it got right was {correct}, what it got wrong was {incorrect}, and what it missed was {missed}.
  The right reply was this.
  {answer}
user: |-
  Some readers have already been helped. Learn from what the other model got wrong and what it missed. Their texts
  have no bearing on the last one.

  {examples}

  Now a reader is looking at this text.
  {document}
  They want to know, "{question}" Give your own reply, and nothing about another model.

  {instructions}
