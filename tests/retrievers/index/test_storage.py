import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from subprocess import PIPE

import pytest
from langchain_core.documents import Document

from quoth import QuothError
from quoth.errors import DamagedIndexError
from quoth.retrievers.index.folder import Folder
from quoth.retrievers.index.writing import BATCH_PASSAGES

# Waits before each change to the index's folder.
WRITER = """
import sys
from pathlib import Path
from langchain_core.embeddings import DeterministicFakeEmbedding
from quoth import Settings
from quoth.retrievers import Index
from quoth.retrievers.index import writing
writing.BATCH_PASSAGES, writing.SECONDS_BETWEEN_COMMITS = 2, 0
def stop(event, arguments):
    if event in ("os.rename", "shutil.rmtree", "sqlite3.connect", "shutil.copyfile") and "/idx/" in str(arguments):
        input("waiting\\n")
sys.addaudithook(stop)
Index(Settings(index="idx"), DeterministicFakeEmbedding(size=8)).add(Path("docs"))
"""


def files(folder="idx"):
    return [file for file in Path(folder).rglob("*") if file.is_file()]


def test_stopped_at_any_write_an_index_opens_is_locked_and_is_completed(indexed, write):
    from langchain_core.embeddings import DeterministicFakeEmbedding

    def opened(name):
        return indexed(index=name, embeddings=DeterministicFakeEmbedding(size=8)).index

    write("docs/a.txt", "Old a.")
    write("docs/gone.txt", "Old gone.")
    opened("idx").add(Path("docs"))
    Path("docs/gone.txt").unlink()
    for name in "abc":
        write(f"docs/{name}.txt", f"New {name}.")
    states = set()
    with subprocess.Popen([sys.executable, "-c", WRITER], stdin=PIPE, stdout=PIPE, text=True) as writer:
        for _ in writer.stdout:
            with pytest.raises(QuothError, match="idx: another writer has locked"):
                opened("idx").add("More.")
            # A copy of a stopped writer's folder is what a kill at that point leaves.
            shutil.rmtree("left", ignore_errors=True)
            left = opened(shutil.copytree("idx", "left"))
            states.add(tuple(sorted(hit.page_content for hit in left.search("anything"))))
            left.add(Path("docs"))
            found = left.results("new", 5)
            assert sorted(hit.text for hit, _ in found.hits) == ["New a.", "New b.", "New c."]
            assert not found.is_unfinished
            assert len(list(Path("left").glob("data-*"))) == 1
            print(file=writer.stdin, flush=True)
    assert writer.returncode == 0
    assert states == {("Old a.", "Old gone."), ("New a.", "New b."), ("New a.", "New b.", "New c.")}


def test_searches_go_on_while_a_writer_replaces_segments(indexed):
    writer, reader, seen, done = indexed().index, indexed().index, set(), threading.Event()
    writer.add(Document("Version 0.", id="a"))

    def read():
        while not done.is_set():
            try:
                seen.add(len(reader.search("version")))
            except Exception as error:
                seen.add(repr(error))

    (thread := threading.Thread(target=read)).start()
    for number in range(1, 6):
        writer.add(Document(f"Version {number}.", id="a"))
    done.set()
    thread.join()
    assert (seen, reader.search("version")[0].page_content) == ({1}, "Version 5.")


def test_a_segment_that_is_replaced_while_it_is_opened_is_not_searched(indexed):
    writer, folder = indexed().index, Folder(Path("idx"))
    writer.add(Document("Version 0.", id="a"))
    # This is the error on which a search looks for a newer state.
    with pytest.raises(DamagedIndexError, match="is missing"), folder.reading(folder.manifest().segments):
        writer.add(Document("Version 1.", id="a"))


def test_any_damaged_file_is_named_and_rebuild_mends_it(indexed, write):
    source = write("a.txt", "Some text.")
    indexed(index="whole").index.add(source)
    names = [
        f.relative_to("whole")
        for f in files("whole")
        if f.stat().st_size and f.name not in ("stamps.json", "ledger.json")
    ]
    assert len(names) > 8
    for name in names:
        for damage in (lambda file: file.write_bytes(bytes(255 - b for b in file.read_bytes())), Path.unlink):
            shutil.rmtree("idx", ignore_errors=True)
            damage(shutil.copytree("whole", Path("idx")) / name)
            for use in (lambda index: index.search("text"), lambda index: index.add(source)):
                with pytest.raises(QuothError, match=r"idx: the index is damaged .*--rebuild"):
                    use(indexed().index)
        if name.name in ("index.json", "catalog.sqlite3", "chroma.sqlite3"):
            indexed().index.add(source, rebuild=True)
            assert indexed().index.search("text")[0].page_content == "Some text."


def test_a_missing_index_is_named_and_not_created(indexed):
    for use in (lambda index: index.search("text"), lambda index: index.remove("a"), lambda i: i.add([], rebuild=True)):
        with pytest.raises(QuothError, match="idx: there is no index"):
            use(indexed().index)
    assert not Path("idx").exists()


def test_a_folder_of_other_files_and_a_newer_format_are_refused(indexed, write):
    write("docs/a.txt", "Text.")
    with pytest.raises(QuothError, match="docs: holds other files"):
        indexed(index="docs").index.add("Text.")
    assert [file.name for file in files("docs")] == ["a.txt"]
    write("idx/index.json", json.dumps({"format": 3}))
    for use in (lambda index: index.search("text"), lambda index: index.add("Text.", rebuild=True)):
        with pytest.raises(QuothError, match="has format 3"):
            use(indexed().index)


@pytest.mark.parametrize(("changed", "named"), [({"model": "other"}, "word:other"), ({"size": 32}, "32 dimensions")])
def test_a_changed_model_is_named_and_rebuild_needs_no_files(indexed, word_embeddings, changed, named):
    indexed().index.add("Some text.")
    index = indexed(embeddings=word_embeddings(**changed)).index
    for use in (lambda: index.search("text"), lambda: index.add("More.")):
        with pytest.raises(QuothError, match=f"built with the embedding model word:words.*{named}.*--rebuild"):
            use()
    assert index.add([], rebuild=True).documents == 1
    assert index.search("text")[0].page_content == "Some text."


def test_work_done_before_a_provider_fails_is_kept(indexed, word_embeddings):
    texts, model = [f"Note {number}." for number in range(BATCH_PASSAGES + 1)], word_embeddings()
    model.faults[texts[-1]] = ConnectionError
    with pytest.raises(QuothError, match="word:words failed"):
        indexed(embeddings=model).index.add(texts)
    assert indexed().index.results("note", 5).is_unfinished
    report = indexed().index.add(texts)
    assert (report.unchanged, report.added) == (BATCH_PASSAGES, 1)


def test_a_large_index_holds_no_pickle_is_private_and_opens_elsewhere(indexed):
    indexed().index.add([f"Invoice {number} w{number} v{number}." for number in range(1100)])
    assert any(file.name == "index_metadata.json" for file in files())
    assert not any(file.suffix == ".pickle" or file.read_bytes()[:2] == b"\x80\x03" for file in files())
    assert Path("idx").stat().st_mode & 0o077 == 0
    shutil.move("idx", "else where?#")
    index = indexed(index="else where?#", retriever="dense").index
    index.add("Receipt.")
    assert [index.search(text, 1)[0].page_content for text in ("Invoice 7 w7 v7.", "Receipt.")] == [
        "Invoice 7 w7 v7.",
        "Receipt.",
    ]
