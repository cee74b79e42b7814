import json
from pathlib import Path

import pytest


@pytest.fixture
def labelled(monkeypatch):
    """Write data.jsonl. Ann is the right answer to every second question, and two questions share each document."""
    monkeypatch.setenv("QUOTH_CACHE_REPLIES", "false")

    def write(count):
        rows = [
            {
                "id": f"q{n}",
                "question": f"Who is {n}?",
                "document": f"Ann met Bo {n // 2}.",
                "answers": ["Bo" if n % 2 else "Ann"],
            }
            for n in range(count)
        ]
        Path("data.jsonl").write_text("\n".join(map(json.dumps, rows)))

    return write


@pytest.fixture
def ask(run):
    def ask(server, *more, dataset="custom", file="data.jsonl"):
        return run("eval", dataset, file, "--json", "--llm", "openai:m", "--base-url", server.url, *more)

    return ask
