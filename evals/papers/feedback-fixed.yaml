title: Feedback few-shot and its ablations, with the same examples for every question
note: >-
  Huang, Zhou, Xiao and Cheng, arXiv 2306.04508, with gpt-3.5-turbo-0301 and examples chosen by BM25. Fixed examples
  stay in a local model's cache.
data:
  multispanqa: {dataset: multispanqa, limit: 60}
columns:
  - {name: MultiSpanQA exact, data: multispanqa, score: exact_match_f1}
  - {name: MultiSpanQA partial, data: multispanqa, score: overlap_f1}
settings: {example_count: 3, example_selector: fixed}
rows:
  - {name: Zero-shot, settings: {strategy: zero_shot}, paper: [39.47, 68.14]}
  - {name: Few-shot, settings: {strategy: few_shot}, paper: [61.33, 81.63]}
  - {name: Feedback, settings: {strategy: feedback}, paper: [64.60, 83.11]}
  - {name: Random feedback, settings: {strategy: feedback, feedback_source: random}, paper: [60.95, 81.40]}
  - {name: Correct set only, settings: {strategy: feedback, feedback_set: correct}, paper: [62.70, 82.75]}
  - {name: Incorrect set only, settings: {strategy: feedback, feedback_set: incorrect}, paper: [62.93, 82.97]}
  - {name: Missed set only, settings: {strategy: feedback, feedback_set: missed}, paper: [63.48, 82.90]}
