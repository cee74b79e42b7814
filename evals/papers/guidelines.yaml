title: Guideline questions over health records, as weighted F1
note: >-
  Vatsal, Singh and Tafreshi, arXiv 2402.18419, with GPT-4 on private records of some 7,000 tokens. It left out the
  unusable replies to all questions. Quoth's default records are short, model-written and model-labelled.
data:
  records: {dataset: checklist, checklist: spine-imaging, file: spine_test.jsonl}
columns:
  - {name: red_flags, data: records, score: weighted_f1/red_flags}
  - {name: mri_contraindicated, data: records, score: weighted_f1/mri_contraindicated}
  - {name: six_weeks, data: records, score: weighted_f1/six_weeks}
  - {name: reevaluated, data: records, score: weighted_f1/reevaluated}
  - {name: improved, data: records, score: weighted_f1/improved}
  - name: Mean
    data: records
    score:
      - weighted_f1/red_flags
      - weighted_f1/mri_contraindicated
      - weighted_f1/six_weeks
      - weighted_f1/reevaluated
      - weighted_f1/improved
settings:
  definitions: false
  prompt_versions: {all_questions: v1, zero_shot: paper, cot: v1, analogical: v1, implicit_rag: v1}
rows:
  - name: All questions
    settings: {strategy: all_questions}
    paper: [0.74, 0.77, 0.49, 0.61, 0.60, null]
  - name: All questions, definitions
    settings: {strategy: all_questions, definitions: true}
    paper: [0.33, 0.75, 0.49, 0.61, 0.60, null]
  - name: Per question
    settings: {strategy: zero_shot}
    paper: [0.68, 0.79, 0.38, 0.40, 0.61, 0.57]
  - name: Per question, definitions
    settings: {strategy: zero_shot, definitions: true}
    paper: [0.48, 0.78, 0.40, 0.39, 0.60, 0.53]
  - name: Chain of thought
    settings: {strategy: cot}
    paper: [0.77, 0.81, 0.39, 0.45, 0.55, 0.59]
  - name: Analogical
    settings: {strategy: analogical}
    paper: [0.62, 0.77, 0.40, 0.50, 0.52, 0.56]
  - name: Implicit RAG
    settings: {strategy: implicit_rag}
    paper: [0.64, 0.79, 0.49, 0.61, 0.53, 0.61]
