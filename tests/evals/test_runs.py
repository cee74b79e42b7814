import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from quoth.evals import runs

pytestmark = pytest.mark.usefixtures("small_judge")


def lines(folder="run"):
    return [json.loads(line) for line in Path(folder, "answers.jsonl").read_text().splitlines()]


@pytest.mark.usefixtures("unchecked")
def test_a_killed_run_repeats_only_the_calls_in_flight(labelled, ask, serve):
    labelled(200)
    halfway, killed = threading.Event(), threading.Event()

    def hang():
        halfway.set()
        killed.wait()
        return "1. Ann"

    # The first question is slow, and must not hold back those after it.
    first = serve(lambda: killed.wait() and "1. Ann", *["1. Ann"] * 99, hang)
    command = [sys.executable, "-m", "quoth.cli", "eval", "custom", "data.jsonl", "--out", "run", "--llm", "openai:m"]
    with subprocess.Popen([*command, "--base-url", first.url]) as process:
        assert halfway.wait(120)
        assert "another command is writing" in ask(first, "--out", "run").err
        process.kill()
    killed.set()
    with Path("run/answers.jsonl").open("a") as file:
        file.write('{"question": "cut o')
    second = serve("1. Ann")
    assert json.loads(ask(second, "--out", "run").out)["exact_match_f1"] == 50
    assert [line["id"] for line in lines()] == [f"q{n}" for n in range(200)]
    assert 200 < len(first.requests) + len(second.requests) <= 200 + 4


def test_a_failure_counts_as_wrong_and_is_replaced_on_resume(labelled, ask, serve, monkeypatch):
    labelled(3)
    monkeypatch.setenv("QUOTH_CONCURRENCY", "1")
    server = serve(400, "1. Ann")
    status, out, err = ask(server, "--out", "run")
    assert (status, json.loads(out)["right"], json.loads(out)["failed"], "q0" in err) == (1, 1 / 3, 1, True)
    monkeypatch.setenv("QUOTH_CONCURRENCY", "2")
    assert (ask(server, "--out", "run").status, len(server.requests)) == (0, 4)
    assert [(line["id"], line["status"]) for line in lines()] == [(f"q{n}", "answered") for n in range(3)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["--strategy", "cot"], "strategy was auto and is now cot"),
        (["--llm", "openai:other"], "model was openai:m and is now openai:other"),
        (["--seed", 1], "seed was None and is now 1"),
        (["--limit", 1], "beyond this --limit"),
        (["--examples", "data.jsonl"], "the labelled examples changed"),
        (["--repeats", 2], "without repeats"),
        (lambda: Path("quoth.toml").write_text('prompt_dir = "mine"\ntemperature = 1'), "temperature was 0"),
        (lambda: Path("mine/zero_shot/v2.yaml").write_text("system: Other."), "the prompts changed"),
        (
            lambda: Path("data.jsonl").write_text(Path("data.jsonl").read_text().replace("Bo", "Cy")),
            "data file changed",
        ),
        (lambda: Path("run/run.json").write_text('{"format": 3}'), "it has format 3"),
        (lambda: Path("run/answers.jsonl").write_text("?\n"), "line 1: it is damaged"),
    ],
)
def test_what_would_change_the_answers_is_refused(labelled, ask, serve, write, change, message):
    labelled(2)
    write("mine/zero_shot/v2.yaml", "system: Mine.")
    write("quoth.toml", 'prompt_dir = "mine"')
    server = serve("1. Ann")
    ask(server, "--out", "run")
    flags = change if isinstance(change, list) else [change()][:0]
    before = {file: file.read_bytes() for file in Path("run").glob("*.json*")}
    status, _, err = ask(server, "--out", "run", *flags)
    assert (status, len(server.requests)) == (2, 2)
    assert message in err
    assert before == {file: file.read_bytes() for file in before}


def test_a_seeded_sample_can_be_extended(labelled, ask, serve):
    labelled(30)
    server = serve("1. Ann")
    ask(server, "--out", "run", "--limit", 3, "--seed", 5)
    few = [line["id"] for line in lines()]
    ask(server, "--out", "run", "--limit", 6, "--seed", 5)
    assert ([line["id"] for line in lines()][:3], len(server.requests)) == (few, 6)
    assert few != ["q0", "q1", "q2"]
    manifest = runs.Run.read(Path("run")).manifest
    assert (manifest.seed, manifest.model, "zero_shot@v1" in manifest.prompts) == (5, "openai:m", True)


@pytest.mark.parametrize("strategy", ["zero_shot", "label_induced", "all_questions", "vote"])
def test_a_dry_run_foretells_the_calls_and_leaves_no_trace(labelled, ask, serve, monkeypatch, tmp_path, strategy):
    labelled(4)
    monkeypatch.delenv("QUOTH_CACHE_REPLIES")
    monkeypatch.setenv("QUOTH_CACHE_DIR", str(tmp_path / "cache"))
    server = serve("Question 1:\nAnswer: None\nQuestion 2:\nAnswer: None")
    flags = ["--strategy", strategy, "--train", "data.jsonl", "--out", "run"]
    told = json.loads(ask(server, *flags, "--dry-run").out)
    assert (server.requests, Path("run").exists(), list(tmp_path.rglob("*.json"))) == ([], False, [])
    ask(server, *flags)
    sent = sum(len(message["content"]) for request in server.requests for message in request["messages"])
    assert (told["questions"], told["calls"]) == (4, len(server.requests))
    assert sent / 5 < told["input_tokens"] < sent / 2
    assert json.loads(ask(server, *flags, "--dry-run").out)["calls"] == 0


@pytest.mark.parametrize(("cap", "calls"), [(["--max-calls", 5], [5]), (["--max-total-tokens", 1250], range(5, 15))])
def test_a_cap_stops_the_run_cleanly(labelled, ask, serve, cap, calls):
    labelled(20)
    server = serve("1. Ann")
    status, out, err = ask(server, "--out", "run", *cap)
    assert (status, "stopped at the cap" in err, json.loads(out)["failed"]) == (0, True, 0)
    assert len(server.requests) == len(lines()) == 20 - json.loads(out)["unfinished"]
    assert len(lines()) in calls
    ask(server, "--out", "run")
    assert len(server.requests) == len(lines()) == 20


def test_repeats_bypass_the_cache(labelled, ask, serve, monkeypatch):
    labelled(1)
    monkeypatch.setenv("QUOTH_CACHE_REPLIES", "true")
    server = serve("1. Ann", "1. Ann", "1. Bo")
    ask(server)
    scores = json.loads(ask(server, "--repeats", 2, "--out", "run").out)
    assert (scores["right"], [one["right"] for one in scores["repeats"]]) == (0.5, [1, 0])
    assert lines("run/repeat-2")[0]["values"] == ["Bo"]


def test_a_checklist_resumes_within_a_record(ask, serve, write, monkeypatch):
    monkeypatch.setenv("QUOTH_CACHE_REPLIES", "false")
    questions = "[{id: a, text: 'Is it a?'}, {id: b, text: 'Is it b?'}, {id: c, text: 'Is it c?', when: {a: yes}}]"
    write("list.yaml", f"name: list\nquestions: {questions}")
    write(
        "data.jsonl",
        json.dumps({"id": "r", "document": "It is not.", "labels": {"a": "no", "b": "no", "c": "not applicable"}}),
    )
    server = serve(400, "Quote: It is not.\nAnswer: no")
    flags = {"dataset": "checklist"}
    assert ask(server, "--checklist", "list.yaml", "--out", "run", **flags).status == 1
    assert [line["values"] for line in lines()] == [[], ["no"], ["no"]]
    assert json.loads(ask(server, "--checklist", "list.yaml", "--out", "run", **flags).out)["accuracy"] == 1
    assert (len(server.requests), lines()[2]["strategy"]) == (4, "rule")


@pytest.mark.parametrize(("strategy", "message"), [("few_shot", "1 of 1 ran as zero_shot"), ("cot", "were not used")])
def test_a_run_that_is_not_what_was_asked_for_says_so(labelled, ask, serve, strategy, message):
    labelled(1)
    assert message in ask(serve("Answer:\n1. Ann"), "--train", "data.jsonl", "--strategy", strategy).err
