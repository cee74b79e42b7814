name: kleister-nda
version: 1
description: The four fields of Kleister-NDA.
questions:
  - {id: effective_date, text: "When does the agreement take effect?", type: date}
  - {id: jurisdiction, text: "Which state's or country's law governs the agreement?", type: text}
  - {id: party, text: "Who are the parties?", type: spans}
  - {id: term, text: "How long is the term of the agreement?", type: duration}
