import json
from pathlib import Path

import pytest

ROWS = [
    {"id": name, "question": f"Who is {name}?", "document": f"{name} met Ann.", "answers": [name]}
    for name in ("Ann", "Bo", "Cy")
]


@pytest.fixture
def evaluate(run, serve, langsmith, monkeypatch):
    monkeypatch.setenv("QUOTH_TRACE_CONTENT", "true")
    Path("data.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    url = serve("1. Ann").url
    return lambda *more: run("eval", "custom", "data.jsonl", "--llm", "openai:m", "--base-url", url, *more)


def test_uploading_needs_trace_content(evaluate, langsmith, monkeypatch):
    monkeypatch.delenv("QUOTH_TRACE_CONTENT")
    status, _, err = evaluate("--langsmith")
    assert (status, "set trace_content" in err, langsmith.sent) == (2, True, b"")


def test_without_the_flag_nothing_is_sent(evaluate, langsmith):
    assert (evaluate().status, langsmith.sent) == (0, b"")


def test_a_resumed_run_is_one_experiment_with_a_trace_and_scores_for_each_example(evaluate, langsmith):
    evaluate("--out", "run", "--limit", 1)
    evaluate("--out", "run", "--limit", 2, "--langsmith")
    assert evaluate("--out", "run", "--langsmith").status == 0
    roots, rows = [tree[0] for tree in langsmith.trees()], langsmith.rows
    [dataset], [experiment] = rows["/datasets"], rows["/sessions"]
    assert experiment["reference_dataset_id"] == dataset["id"]
    assert [(one["inputs"]["documents"], one["outputs"]["labels"]) for one in rows["/examples"]] == [
        ([row["document"]], row["answers"]) for row in ROWS
    ]
    assert {root["session_name"] for root in roots} == {experiment["name"]}
    example_of = {root["id"]: root["reference_example_id"] for root in roots}
    scores = {example_of[one["run_id"]]: one["score"] for one in rows["/feedback"] if one["key"] == "exact_match_f1"}
    assert (len(roots), [scores[one["id"]] for one in rows["/examples"]]) == (3, [100, 0, 0])
    assert {json.loads(line)["marks"]["trace"] for line in Path("run/answers.jsonl").read_text().splitlines()} == {
        *example_of
    }

    evaluate("--langsmith", "--strategy", "cot")
    assert [len(rows[path]) for path in ("/datasets", "/examples", "/sessions")] == [1, 3, 2]
