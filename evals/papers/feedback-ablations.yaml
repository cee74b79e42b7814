title: What in the feedback helps
note: Huang, Zhou, Xiao and Cheng, arXiv 2306.04508, with gpt-3.5-turbo-0301.
data:
  multispanqa: {dataset: multispanqa}
  quoref: {dataset: quoref, limit: 500}
  drop: {dataset: drop, limit: 500}
  inspec: {dataset: inspec}
columns:
  - {name: MultiSpanQA exact, data: multispanqa, score: exact_match_f1}
  - {name: MultiSpanQA partial, data: multispanqa, score: overlap_f1}
  - {name: QUOREF EM, data: quoref, score: exact_match}
  - {name: QUOREF F1, data: quoref, score: f1}
  - {name: DROP EM, data: drop, score: exact_match}
  - {name: DROP F1, data: drop, score: f1}
  - {name: Present F1@5, data: inspec, score: macro_avg_f1@5_present}
  - {name: Present F1@M, data: inspec, score: macro_avg_f1@M_present}
  - {name: Absent F1@5, data: inspec, score: macro_avg_f1@5_absent}
  - {name: Absent F1@M, data: inspec, score: macro_avg_f1@M_absent}
settings: {example_count: 3, example_selector: bm25}
rows:
  - name: BM25
    settings: {strategy: few_shot}
    paper: [61.33, 81.63, 70.80, 79.00, 58.40, 65.93, 0.405, 0.470, 0.029, 0.051]
  - name: Random feedback
    settings: {strategy: feedback, feedback_source: random}
    paper: [60.95, 81.40, 64.40, 72.11, 60.72, 68.03, 0.415, 0.482, 0.029, 0.047]
  - name: Correct set only
    settings: {strategy: feedback, feedback_set: correct}
    paper: [62.70, 82.75, 71.40, 79.69, 58.40, 65.60, 0.401, 0.463, 0.027, 0.046]
  - name: Incorrect set only
    settings: {strategy: feedback, feedback_set: incorrect}
    paper: [62.93, 82.97, 72.40, 80.23, 60.20, 67.92, 0.417, 0.490, 0.030, 0.048]
  - name: Missed set only
    settings: {strategy: feedback, feedback_set: missed}
    paper: [63.48, 82.90, 72.80, 79.75, 61.20, 68.80, 0.416, 0.480, 0.027, 0.046]
  - name: Feedback
    settings: {strategy: feedback}
    paper: [64.60, 83.11, 73.60, 80.55, 62.00, 69.11, 0.425, 0.499, 0.034, 0.055]
