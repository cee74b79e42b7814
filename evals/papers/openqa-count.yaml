title: How many examples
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
  - name: 2 random
    settings: {example_count: 2}
    paper: [53.0]
  - name: 3 random
    settings: {example_count: 3}
    paper: [54.5]
  - name: 4 random
    settings: {example_count: 4}
    paper: [55.2]
  - name: 5 random
    settings: {example_count: 5}
    paper: [55.0]
  - name: 2 semantic
    settings: {example_count: 2, example_selector: semantic}
    paper: [54.0]
  - name: 3 semantic
    settings: {example_count: 3, example_selector: semantic}
    paper: [56.0]
  - name: 4 semantic
    settings: {example_count: 4, example_selector: semantic}
    paper: [55.7]
