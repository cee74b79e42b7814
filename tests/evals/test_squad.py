import gzip
import json
from pathlib import Path

import pytest

from quoth.evals import squad


def paragraph(context, question, *answers):
    return {
        "context": context,
        "qas": [{"id": question, "question": question, "answers": [{"text": a} for a in answers]}],
    }


DATA = {
    "data": [
        {
            "title": "Old_Mill",
            "paragraphs": [paragraph("The mill was built by Ann Lee.", "Who built the mill?", "Ann Lee", "Lee")],
        },
        {
            "title": "Harbour",
            "paragraphs": [paragraph("The harbour opened in 1901.", "When did the harbour open?", "1901")],
        },
    ]
}


def test_the_best_alternative_counts_and_a_failure_is_wrong():
    gold = [["the Old Mill", "mill"], ["red red wine"], ["x"], [], []]
    scores = squad.score(gold, ["Old mill.", "red wine list", "", "", None])
    assert scores == pytest.approx({"exact_match": 40, "f1": 100 * (1 + 2 / 3 + 1) / 5})


@pytest.mark.parametrize(("dataset", "more"), [("squad", {}), ("squad-open", {"recall@1": 100, "recall@5": 100})])
def test_both_commands_run_with_the_real_models_and_leave_a_configured_index_alone(run, write, dataset, more):
    Path("dev.json.gz").write_bytes(gzip.compress(json.dumps(DATA).encode()))
    write("quoth.toml", 'index = "work.idx"')
    done = run("eval", dataset, "dev.json.gz", "--json", "--limit", 2, "--seed", 1)
    counts = {"questions": 2, "answered": 2, "not_found": 0, "failed": 0}
    assert json.loads(done.out).items() >= ({"exact_match": 100, "f1": 100} | more | counts).items()
    assert not Path("work.idx").exists()


@pytest.mark.parametrize("dataset", ["squad", "squad-open"])
def test_examples_from_the_scored_file_do_not_give_the_answer_away(run, write, serve, dataset):
    server, file = serve("None"), write("dev.json", json.dumps(DATA))
    flags = ["--llm", "openai:m", "--base-url", server.url, "--strategy", "few_shot"]
    assert run("eval", dataset, file, "--train", file, "--limit", 1, *flags).status == 0
    prompt = server.requests[0]["messages"][-1]["content"]
    assert all(part in prompt for part in ("Title: Harbour", "1. 1901", "Title: Old Mill"))
    assert "1. Ann Lee" not in prompt


@pytest.mark.parametrize(("name", "text"), [("a.json", "[]"), ("a.json", '{"data": [{}]}'), ("a.json.gz", "{}")])
def test_another_kind_of_file_is_named(run, write, name, text):
    done = run("eval", "squad", write(name, text))
    assert (done.status, done.err.startswith(f"quoth: {name}: ")) == (2, True)
