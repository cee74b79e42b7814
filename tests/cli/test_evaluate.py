import json
from pathlib import Path

import pytest

ITEMS = [
    {
        "id": "a",
        "question": "who sang",
        "context": "Ann Lee and Bo sang .",
        "answers": [["Ann Lee", [0, 7]], ["Bo", [12, 14]]],
    },
    {
        "id": "b",
        "question": "who danced",
        "context": "Cy and Di danced .",
        "answers": [["Cy", [0, 2]], ["Di", [7, 9]]],
    },
]


@pytest.fixture(autouse=True)
def _data(_own_folder):
    Path("data.json").write_text(json.dumps(ITEMS))


def test_the_reader_is_scored_and_the_run_kept(run):
    result = run("eval", "multispanqa", "data.json", "--json", "--out", "run")
    scores = json.loads(result.out)
    assert (result.status, scores["questions"]) == (0, 2)
    assert scores["overlap_f1"] > 50
    assert [json.loads(line)["id"] for line in Path("run/answers.jsonl").read_text().splitlines()] == [
        "a",
        "b",
    ]
    assert json.loads(Path("run/run.json").read_text())["scores"] == scores
    assert "2 of 2 are already answered" in run("eval", "multispanqa", "data.json", "--out", "run").err


@pytest.mark.usefixtures("unchecked")
def test_replies_are_cached_until_the_cache_is_cleared(run, serve, monkeypatch, tmp_path):
    monkeypatch.setenv("QUOTH_CACHE_DIR", str(tmp_path / "cache"))
    server = serve("1. Ann Lee")
    command = [
        "eval",
        "multispanqa",
        "data.json",
        "--limit",
        1,
        "--llm",
        "openai:m",
        "--base-url",
        server.url,
    ]
    command += ["--train", "data.json", "--strategy", "few_shot"]
    assert run(*command).out.split()[1:6:2] == ["100.00", "50.00", "66.67"]
    run(*command)
    assert len(server.requests) == 1
    assert "Removed 1 " in run("cache", "clear").out
    run(*command)
    assert len(server.requests) == 2


def test_failures_count_as_wrong_and_exit_1(run, serve):
    result = run("eval", "multispanqa", "data.json", "--json", "--llm", "openai:m", "--base-url", serve(400).url)
    scores = json.loads(result.out)
    assert (result.status, scores["failed"], scores["exact_match_f1"]) == (1, 2, 0)
