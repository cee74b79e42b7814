# For each of the two calls, the question and the instructions that a strategy's own template is filled with.
present_question: Which keyphrases of this document stand in it?
present: |-
  Reply with a numbered list of keyphrases, one a line, the most important first, and nothing else. Each is a short
  noun phrase that an indexer would file the document under, copied word for word. If there are none, reply "None".
absent_question: Which keyphrases fit this document but do not stand in it?
absent: |-
  Reply with a numbered list of keyphrases, one a line, the most fitting first, and nothing else. Each is a short
  noun phrase that an indexer would file the document under, and that is not in its text. If there are none, reply "None".
