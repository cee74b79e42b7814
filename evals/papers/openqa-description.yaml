title: Task descriptions
note: >-
  Huang, Sullan and Ebhomielen, "Engineering the Best In-Context Input for GPT-3 in the OpenQA Task", with GPT-3 Curie.
  Its corpus was larger than SQuAD's development paragraphs, and reruns changed its ranking, so use --repeats.
  The three wordings are Quoth's own, so they do not correspond one to one with the paper's.
data:
  development: {dataset: squad-open, limit: 200}
columns:
  - {name: F1, data: development, score: f1}
settings:
  retriever: colbert
  index_passages: 1
  strategy: few_shot
  example_count: 3
  example_selector: random
  example_order: shuffled
  task_description: none
rows:
  - name: No description
    settings: {}
    paper: [54.6]
  - name: Brief
    settings: {task_description: brief}
    paper: [52.4]
  - name: Detailed
    settings: {task_description: detailed}
    paper: [56.1]
  - name: Expert
    settings: {task_description: expert}
    paper: [53.7]
