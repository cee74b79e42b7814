"""A kill or a full disk at each write loses nothing that was acknowledged, and the work can be done again."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding

from quoth.evals.runs import Run
from quoth.learning.folder import Folder
from quoth.models.learned import Learned
from quoth.web.review_page.store import ReviewStore


@pytest.fixture
def interrupted(monkeypatch):
    """Yields from within each folder that was left. The last is of the work that met no fault."""

    def each(work, *arguments, faults="killed torn full", rooms="40"):
        command = [sys.executable, "-B", Path(__file__).with_name("interrupt.py"), work, faults, rooms, *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        outcomes, top = [SimpleNamespace(**json.loads(line)) for line in done.stdout.splitlines()], Path.cwd()
        assert outcomes[-1].acknowledged
        assert any(one.error for one in outcomes)
        for one in outcomes:
            assert not one.crash, (one.struck, one.crash[0])
            monkeypatch.chdir(top / one.folder)
            if one.fault == "full":
                assert not list(Path().rglob("*.partial"))
            yield one

    return each


def test_an_index(interrupted, indexed):
    """The kills are in the index's own tests."""

    def opened(name="idx"):
        return indexed(index=name, embeddings=DeterministicFakeEmbedding(size=8)).index

    opened("start/idx").add(Document("Old.", id="a"))
    for left in interrupted("index", faults="full"):
        assert {hit.page_content for hit in opened().search("any")} == {"Old.", *left.acknowledged}
        assert left.acknowledged or "idx: the index cannot be written" in left.error[0]
        assert opened().add(Document("New.", id="b")).documents == 2


@pytest.mark.usefixtures("unchecked")
def test_a_run_and_its_cache(interrupted, serve, run, write, monkeypatch):
    rows = [{"id": n, "question": f"Who is {n}?", "document": "Ann.", "answers": []} for n in "ab"]
    write("start/data.jsonl", "\n".join(map(json.dumps, rows)))
    monkeypatch.setenv("QUOTH_CACHE_DIR", "cache")
    # With no value to check, no model is converted into this cache.
    url = serve("None").url
    for left in interrupted("run", url):
        if left.acknowledged:
            assert Run.read(Path("run")).lines.keys() >= set(left.acknowledged)
        assert {json.loads(file.read_text())["value"] for file in Path("cache").rglob("*.json")} <= {"None"}
        again = run("eval", "custom", "data.jsonl", "--out", "run", "--llm", "ollama:m", "--base-url", url)
        assert (again.status, Run.read(Path("run")).scores()["right"]) == (0, 1)


def test_a_learned_folder(interrupted, learned_sample):
    before = Learned(learned_sample("start/tuned")).identity
    for left in interrupted("learned"):
        found = Learned(Path("tuned"))
        assert (found.identity == before and not left.acknowledged) or found.manifest.skills["spans"].prompt == "new"
        with (folder := Folder(Path("tuned"))).opened():
            folder.resume("another job")
            folder.clear_model()
            folder.publish(quoth="0", base_model="other", skills={}, span_wordings=[])
        assert len(list(Path("tuned").glob("model-*"))) == 1


def test_corrections(interrupted, cases):
    """The rooms let SQLite get to a different page of its journal, or of the file, each time."""
    Path("start").mkdir()
    with closing(sqlite3.connect("start/book.db")) as db:
        db.executescript((cases / "corrections-1.sql").read_text(encoding="utf-8"))
    for left in interrupted("corrections", faults="torn full", rooms="0 5000 15000 30000 35000 45000 55000"):
        store = ReviewStore(Path("book.db"))
        *added, first = store.newest()
        assert [len(store.documents(stored.id)) for stored in added] == [100] * ("record" in left.acknowledged)
        assert len(first.audit.corrections) == (10 if "corrections" in left.acknowledged else 1)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_one_message():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-E", "-m", "quoth.cli", "--version"]  # -E: buffered, whatever the variables say
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"quoth: standard output: No space left on device.\n")
