import json
from pathlib import Path

import pytest

TEXT = "Seen today.\nWarfarin and aspirin were stopped. She rests."


@pytest.fixture(autouse=True)
def _notes(_own_folder):
    Path("notes.txt").write_text(TEXT)


def write_rows(*rows):
    Path("rows.jsonl").write_text("\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows))


def test_each_value_is_marked_in_its_sentence(run):
    result = run("ask", "Which drugs were stopped?", "notes.txt")
    assert result.status == 0
    assert "notes.txt, line 2\n    [[Warfarin]] and [[aspirin]] were stopped.\n" in result.out


def test_a_terminal_gets_colour_and_none_of_the_documents_escapes_or_markup(run, serve, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    Path("notes.txt").write_text("Takes [red]aspirin[/red] \x1b]0;title\x07 daily.")
    out = run("ask", "What?", "notes.txt", "--llm", "openai:m", "--base-url", serve("1. aspirin").url).out
    assert "[red]\x1b[1;7;33maspirin\x1b[0m[/red]" in out
    assert "\x1b]" not in out


def test_not_found_exits_0_and_json_is_alone_on_standard_output(run):
    result = run("ask", "What is her blood type?", "notes.txt", "--json")
    assert (result.status, json.loads(result.out)["status"]) == (0, "not_found")


def test_a_batch_keeps_its_order_and_flags_fill_what_rows_leave_out(run, serve):
    write_rows(
        {"id": 1, "question": "Stopped?", "document": TEXT, "answers": ["mine"]},
        "",
        {"id": "b", "question": "Stopped?", "path": "notes.txt", "type": "free", "strategy": "zero_shot"},
        {"question": "Stopped?"},
    )
    server = serve("Answer: yes")
    flags = ["--type", "verdict", "--strategy", "cot", "--llm", "openai:m", "--base-url", server.url]
    result = run("ask", "--batch", "rows.jsonl", "notes.txt", *flags)
    answers = [json.loads(line) for line in result.out.splitlines()]
    expected = [(1, "verdict", "cot"), ("b", "free", "zero_shot"), (None, "verdict", "cot")]
    assert [(a["id"], a["type"], a["strategy"]) for a in answers] == expected
    assert "3/3" in result.err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '\ufeff{"ID": "7", "Question": "Which?", "path": "notes.txt", "choices": ["a, b", "c"]}\r\n\r\n'),
        ("a.csv", 'id,question,path,choices\n7,Which?,notes.txt,"[""a, b"", ""c""]"\n'),
        (
            "a.CSV",
            '\ufeffQuestion;;;\r\n;;;\r\nID;Question;PATH;Choices\r\n7;Which?;notes.txt ;"a, b\r\nc"\r\n;;;\r\n',
        ),
    ],
)
def test_a_batch_as_people_save_it_gives_the_same_answers(name, content, run, serve):
    Path(name).write_text(content, newline="")
    result = run("ask", "--batch", name, "--llm", "openai:m", "--base-url", serve("Answer: a, b").url)
    assert [json.loads(result.out)[key] for key in ("id", "question", "values")] == ["7", "Which?", ["a, b"]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('{"question": "Who', "not valid JSON"),
        ("[1]", "expected one JSON object"),
        ("[", "expected one JSON object"),
        ("{", "expected one JSON object"),
        ({"question": "", "document": "x"}, "the question is empty"),
        ({"question": "Who?", "files": ["notes.txt"]}, "unknown field 'files'"),
        ({"question": "Who?"}, "there is no document"),
        ({"question": "Who?", "path": "gone.txt"}, "gone.txt: no such file"),
        ({"question": "Who?", "document": "x", "strategy": "cott"}, "unknown strategy"),
    ],
)
def test_a_broken_line_stops_a_batch_before_any_call(row, message, run, serve):
    server = serve("None")
    write_rows({"question": "Who?", "document": "Ann."}, "", row)
    result = run("ask", "--batch", "rows.jsonl", "--llm", "openai:m", "--base-url", server.url)
    assert (result.status, result.out, server.requests) == (2, "", [])
    assert result.err.startswith(f"quoth: rows.jsonl, line 3: {message}")
    assert result.err.count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Who?", "gone.txt"], "gone.txt: no such file"),
        (["Who?", "empty.txt"], "empty.txt: the file is empty"),
        (["Who?", "binary.txt"], "binary.txt: not UTF-8"),
        (["Who?", "folder"], "folder: the folder has no files"),
        (["", "notes.txt"], "the question is empty"),
        (["notes.txt", "Who?"], "the question comes first"),
        (["Who", "signed", "notes.txt"], "in quote marks"),
        (["Who?"], "give a question and a file"),
        (["Who?", "notes.txt", "--strategy", "fedback"], "did you mean 'feedback'"),
        (["Who?", "notes.txt", "--type", "verdit"], "did you mean 'verdict'"),
        (["Who?", "notes.txt", "--config", "bad.toml"], "bad.toml: timout: unknown setting"),
        (["Who?", "notes.txt", "--examples", "gone.jsonl"], "gone.jsonl: no such file"),
        (["Who?", "notes.txt", "--llm", "openai:m"], "OPENAI_API_KEY"),
        (["Who?", "/dev/zero"], "/dev/zero: not UTF-8"),
        (["Who?", "notes.txt", "--config", "deep.toml"], "nested too deeply"),
        (["--batch", "header.csv"], "header.csv: there are no questions"),
        (["--batch", "empty.txt"], "empty.txt: the file is empty"),
    ],
)
def test_bad_input_exits_2_with_one_message(arguments, message, run):
    Path("empty.txt").write_text("\n")
    Path("binary.txt").write_bytes(b"\xff\xfe\x00")
    Path("bad.toml").write_text("timout = 3")
    Path("deep.toml").write_text("routes = " + "[" * 5000)
    Path("header.csv").write_text("question,document\n")
    Path("folder").mkdir()
    result = run("ask", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_a_batch_may_be_a_json_array_and_a_whole_float_is_an_id(run, serve):
    Path("rows.json").write_text(json.dumps([{"id": 1.0, "question": "Who?", "document": "Ann."}], indent=2))
    result = run("ask", "--batch", "rows.json", "--llm", "openai:m", "--base-url", serve("1. Ann").url)
    assert '"id": 1,' in result.out
    Path("rows.json").write_text('[{"question": "Who?", "document": "Ann."}, 2]')
    assert "rows.json, item 2: expected a JSON object" in run("ask", "--batch", "rows.json").err


def test_a_provider_that_is_down_gives_failed_and_exit_1(run, free_port, monkeypatch):
    monkeypatch.setenv("QUOTH_RETRIES", "0")
    result = run(
        "ask",
        "Who?",
        "notes.txt",
        "--json",
        "--llm",
        "openai:m",
        "--base-url",
        f"http://127.0.0.1:{free_port()}",
    )
    assert (result.status, json.loads(result.out)["status"]) == (1, "failed")
    assert "Connection" in result.err


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("rows.jsonl", '{"question": "Who signed?", "paths": ["a.txt", "b.txt"]}'),
        ("rows.csv", 'Question,Paths\nWho signed?,"[""a.txt"", ""b.txt""]"'),
    ],
)
def test_a_row_may_give_several_files_as_one_record(name, rows, run, write):
    write("own/a.txt", "The flat is in Leeds.")
    write("own/b.txt", "The lease was signed by Ann Lee.")
    [piece] = json.loads(run("ask", "--batch", write(f"own/{name}", rows)).out)["evidence"]
    assert (piece["text"], piece["document"], piece["source"].endswith("b.txt")) == ("Ann Lee", 1, True)


@pytest.mark.parametrize("own", [{"paths": []}, {"path": "a.txt", "paths": ["b.txt"]}])
def test_paths_that_name_no_one_record_are_refused(own, run, write):
    result = run("ask", "--batch", write("rows.jsonl", json.dumps({"question": "Who?"} | own)))
    assert (result.status, "`paths`" in result.err) == (2, True)
