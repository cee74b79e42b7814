import json
from pathlib import Path

import pytest

from quoth import Quoth

SCHEMA = 'questions:\n  - {id: born, text: "What is the date of birth?", type: date}\n'
EXTRACT = ("extract", "list.yaml", "a.txt", "bad.pdf", "b.txt", "c.txt", "--each", "--out", "run", "--csv", "out.csv")


@pytest.fixture
def read(write, monkeypatch):
    """The records that are answered. The one in `read.stops_at` stops the run."""
    write("list.yaml", SCHEMA)
    write("bad.pdf", "broken")
    for number, name in enumerate("abc", 1):
        write(f"{name}.txt", f"Name: Ann\nDate of birth: {number} May 1990\nWard: 4")
    seen, review = type("Seen", (list,), {"stops_at": None})(), Quoth.review

    def watched(qa, checklist, record, config=None):
        if record.name == seen.stops_at:
            raise OSError("stopped")
        seen.append(record.name)
        return review(qa, checklist, record, config)

    monkeypatch.setattr(Quoth, "review", watched)
    return seen


def test_a_stopped_run_leaves_no_table_and_is_resumed_to_the_same_one(run, read):
    whole = run(*EXTRACT[:-4], "--csv", "out.csv")
    table = Path("out.csv").read_text()
    read.clear()
    read.stops_at = "c.txt"
    assert (run(*EXTRACT).status, Path("out.csv").exists()) == (2, False)
    read.stops_at = None
    resumed = run(*EXTRACT)
    assert (sorted(read), Path("out.csv").read_text(), resumed.out) == (["a.txt", "b.txt", "c.txt"], table, whole.out)
    assert resumed.err.endswith("Records: 3 complete, 0 to review, 1 failed. 2 had been done before.\n")


def test_a_changed_file_is_read_again_and_another_checklist_or_setting_is_refused(run, read, write):
    run(*EXTRACT)
    write("b.txt", "Name: Bo\nDate of birth: 9 June 1971\nWard: 4")
    run(*EXTRACT)
    assert (read[3:], "1971-06-09" in Path("out.csv").read_text()) == (["b.txt"], True)
    assert "thorough was False" in run(*EXTRACT, "--thorough").err
    assert "begun by `quoth extract`" in run("review", *EXTRACT[1:]).err
    write("list.yaml", SCHEMA.replace("born", "dob"))
    assert "the checklist changed" in run(*EXTRACT).err
    assert (len(read), Path("out.csv").exists()) == (4, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["a.txt", "--out", "run"], "goes with --each"), (["a.txt", "--each", "--out", "."], "holds other files")],
)
def test_a_folder_that_cannot_be_meant_is_refused(run, read, arguments, message):
    result = run("review", "list.yaml", *arguments)
    assert (result.status, message in result.err, read) == (2, True, [])


@pytest.mark.usefixtures("unchecked")
def test_a_batch_goes_past_a_bad_row_and_asks_again_only_what_failed_or_changed(run, serve, write, monkeypatch):
    monkeypatch.setenv("QUOTH_CACHE_REPLIES", "false")
    monkeypatch.setenv("QUOTH_CONCURRENCY", "1")
    rows = [{"question": "Who signed?", "path": name} for name in ("a.txt", "none.txt", "b.txt")]
    write("rows.jsonl", "\n".join(map(json.dumps, rows)))
    for name in "ab":
        write(f"{name}.txt", f"Ann signed {name}.")

    def asked(reply):
        provider = serve(reply)
        result = run("ask", "--batch", "rows.jsonl", "--out", "run", "--llm", "openai:m", "--base-url", provider.url)
        return [json.loads(line)["status"] for line in result.out.splitlines()], len(provider.requests)

    assert asked(400)[0] == ["failed"] * 3
    assert asked("1. Ann") == (["answered", "failed", "answered"], 2)
    write("b.txt", "Ann signed it.")
    assert asked("1. Ann") == (["answered", "failed", "answered"], 1)
