import io
import json


def test_it_follows_the_conversation_until_it_is_told_to_forget(run, root, monkeypatch):
    lines = [
        "How much is a single ticket for adults?",
        "",
        "???",
        "and for children?",
        "/new",
        "For dogs?",
        "/quit",
        "x",
    ]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
    result = run("chat", root / "examples/handbook/tickets.txt", "--json")
    first, second, third = map(json.loads, result.out.splitlines())
    assert (result.status, first["values"], second["values"]) == (0, ["12 euros"], ["5 euros"])
    assert (third["question"], "no words" in result.err) == ("For dogs?", True)


def test_a_document_cannot_drive_the_terminal_and_a_failure_is_status_1(run, serve, write, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("Who signed?\n/new\nWho signed?"))
    file, provider = write("a.txt", "Ann \x1b[2J signed."), serve("1. Ann", 400)
    result = run("chat", file, "--llm", "openai:m", "--base-url", provider.url)
    assert (result.status, "\x1b" in result.out, result.out.startswith("Ann [1]")) == (1, False, True)


def test_it_needs_something_to_read(run):
    assert (run("chat").status, run("chat", "missing.txt").status, run("mcp").status) == (2, 2, 2)
