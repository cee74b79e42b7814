title: Labelled fields or conversation
note: >-
  Huang, Sullan and Ebhomielen, "Engineering the Best In-Context Input for GPT-3 in the OpenQA Task", with GPT-3 Curie.
  Its corpus was larger than SQuAD's development paragraphs, and reruns changed its ranking, so use --repeats.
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
  - name: Fields
    settings: {example_format: fields}
    paper: [54.6]
  - name: Conversation
    settings: {example_format: conversation}
    paper: [50.1]
