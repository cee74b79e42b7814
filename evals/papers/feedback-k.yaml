title: Feedback with one to four examples
note: Huang, Zhou, Xiao and Cheng, arXiv 2306.04508, with gpt-3.5-turbo-0301. Its figures are given for three only.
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
settings: {strategy: feedback, example_selector: bm25}
rows:
  - name: k = 1
    settings: {example_count: 1}
  - name: k = 2
    settings: {example_count: 2}
  - name: k = 3
    settings: {example_count: 3}
    paper: [64.60, 83.11, 73.60, 80.55, 62.00, 69.11, 0.425, 0.499, 0.034, 0.055]
  - name: k = 4
    settings: {example_count: 4}
