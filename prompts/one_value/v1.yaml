# In place of zero_shot's list, for the local model. Asked for a list of one field of a form, it often replies "None".
spans: |-
  Reply with one line: "Answer:" and then the value alone, copied word for word from the document.
  If the document does not give it, reply "Answer: None".
