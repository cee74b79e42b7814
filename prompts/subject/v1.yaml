# How the embedded reader is asked for keyphrases that are not in the text.
user: |-
  {document}

  What is the topic of this text? Answer in two or three words.
