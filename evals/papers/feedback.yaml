title: Feedback few-shot against its baselines
note: >-
  Huang, Zhou, Xiao and Cheng, arXiv 2306.04508, with gpt-3.5-turbo-0301. Its samples of QUOREF and DROP are others, and
  its KATE used DPR's encoder. The supervised figures for the first three sets are on other test data.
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
  - name: Zero-shot
    settings: {strategy: zero_shot}
    paper: [39.47, 68.14, 33.60, 51.07, 5.81, 17.25, 0.298, 0.417, 0.016, 0.030]
  - name: Random
    settings: {strategy: few_shot, example_selector: random}
    paper: [58.62, 80.62, 71.40, 80.25, 47.70, 60.53, 0.401, 0.472, 0.033, 0.051]
  - name: Label-induced
    settings: {strategy: label_induced}
    paper: [54.56, 76.99, 64.40, 71.96, 12.63, 16.47, 0.115, 0.135, 0.009, 0.013]
  - name: KATE
    settings: {strategy: few_shot, example_selector: semantic}
    paper: [60.78, 81.51, 73.00, 79.76, 50.90, 60.69, 0.399, 0.468, 0.026, 0.038]
  - name: BM25
    settings: {strategy: few_shot}
    paper: [61.33, 81.63, 70.80, 79.00, 58.40, 65.93, 0.405, 0.470, 0.029, 0.051]
  - name: Feedback
    settings: {strategy: feedback}
    paper: [64.60, 83.11, 73.60, 80.55, 62.00, 69.11, 0.425, 0.499, 0.034, 0.055]
  - name: Best supervised
    paper: [73.13, 83.36, 80.61, 86.70, 84.86, 87.54, 0.401, 0.476, 0.030, 0.041]
