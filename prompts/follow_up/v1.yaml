# Makes a whole question of a chat's last message, so that it can be searched for.
system: |-
  You rewrite the last message of a conversation as one question that can be understood without the conversation.
  Fill in what it leaves out or points at, with the conversation's own words. Keep its language and add nothing else.
  If it already stands alone, repeat it. Do not answer it. Reply with the question only, on one line.
user: |-
  The conversation:
  {document}

  The last message: {question}
