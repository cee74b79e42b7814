# What a checklist adds to any strategy's prompt. The first two parts go into the system message, which is the same
# for every question. The others follow the question.
role: "Your role: {role}."
definitions: |-
  Terms have these meanings:
  {definitions}
as_of: Answer as of {last}, and disregard anything later.
look_back: Today is {last}. Only what happened or held from {first} to {last} counts.
silence: If the document mentions nothing of the kind, the answer is no, and there is nothing to quote.
conflict: If passages contradict each other on this, quote both, and give "conflicting" as the answer.
