title: How examples are chosen and ordered
note: >-
  Huang, Sullan and Ebhomielen, "Engineering the Best In-Context Input for GPT-3 in the OpenQA Task", with GPT-3 Curie.
  Its corpus was larger than SQuAD's development paragraphs, and reruns changed its ranking, so use --repeats.
data:
  development: {dataset: squad-open, limit: 200}
  test: {dataset: squad-open, limit: 300, seed: 1}
columns:
  - {name: Development EM, data: development, score: exact_match}
  - {name: Development F1, data: development, score: f1}
  - {name: Test EM, data: test, score: exact_match}
  - {name: Test F1, data: test, score: f1}
settings:
  retriever: colbert
  index_passages: 1
  strategy: few_shot
  example_count: 3
  example_selector: random
  example_order: shuffled
  task_description: none
rows:
  - name: Random
    settings: {}
    paper: [42.5, 54.6, 37.0, 49.3]
  - name: Lexical
    settings: {example_selector: tfidf}
    paper: [44.0, 54.6, null, null]
  - name: Syntactic
    settings: {example_selector: opening_words}
    paper: [42.5, 55.2, null, null]
  - name: Syntactic, by what is asked for
    settings: {example_selector: syntactic}
  - name: Hybrid
    settings: {example_selector: hybrid}
  - name: Semantic, shuffled
    settings: {example_selector: semantic}
    paper: [45.0, 56.5, null, null]
  - name: Semantic, most similar last
    settings: {example_selector: semantic, example_order: similar_last}
    paper: [46.0, 57.4, 37.3, 49.5]
