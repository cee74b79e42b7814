"""What each format's first release stored must open in every later one. Never write these samples again.

The corrections' sample is opened in tests/web/test_review_page.py, and the tuned reader's in tests/learning.
"""

import json
import shutil
from pathlib import Path

import pytest

from quoth import Quoth, storage
from quoth.documents.pages import Contents
from quoth.retrievers.index.catalog import Catalog


@pytest.mark.parametrize("retriever", ["bm25", "dense"])
def test_an_index_of_format_1_is_searched_and_added_to(indexed, retriever, cases):
    shutil.unpack_archive(cases / "index-1.zip", "idx")
    index = indexed(retriever=retriever).index
    [hit] = index.search("refunds", 1, filter={"tenant": "acme"})
    assert (hit.page_content, hit.metadata["page"]) == ("Our own terms\n\nRefunds take 14 days.", 1)
    assert index.add("Prices rise in May.").documents == 3
    assert index.search("parking", 1)[0].page_content == "Parking is free."


def test_a_run_of_format_2_is_compared(run, cases):
    result = run("compare", shutil.copytree(cases / "run-2", "old"))
    assert (result.status, "50.00" in result.out) == (0, True)


def test_learned_verdicts_of_format_1_answer(learned_sample):
    qa = Quoth(learned=learned_sample("tuned"), judge="google/flan-t5-small")
    answer = qa.invoke({"question": "Is clause P in order?", "document": "The tenant may keep a cat."})
    assert (answer.values, answer.prompt) == (["no"], "verdicts+learned")


@pytest.mark.usefixtures("unchecked")
def test_a_cache_of_format_1_spares_the_call(cases):
    shutil.copytree(cases / "cache-1", "cache")
    settings = {"cache_replies": True, "cache_dir": "cache", "prompt_versions": {"zero_shot": "v1"}}
    qa = Quoth("ollama:m", base_url="http://127.0.0.1:9", **settings)
    meter = {"configurable": {"meter": pytest.fail}}
    assert qa.invoke({"question": "Who?", "document": "Ann."}, meter).values == ["Ann"]


def test_an_entry_of_a_newer_cache_is_not_used(write, caplog):
    write("cache/replies/key.json", json.dumps({"format": storage.FORMAT + 1, "value": "?"}))
    assert storage.Store(Path("cache"), "replies").get("key") is None
    assert "a newer Quoth" in caplog.text


def test_the_files_of_an_index_of_format_1_keep_their_tenants_when_they_have_moved(indexed, cases, write):
    shutil.unpack_archive(cases / "index-1-files.zip", "idx")
    index = indexed().index
    assert index.sources() == ["docs/acme/a.txt", "docs/acme/b.txt", "docs/zeta/a.txt"]
    for name, text in {"acme/a": "Acme's first.", "acme/c": "Acme's third.", "zeta/a": "Zeta's first."}.items():
        write(f"docs/{name}.txt", text)
    index.add(Path("docs"))
    assert index.within({"tenant": "acme"}).sources() == ["docs/acme/a.txt", "docs/acme/c.txt"]
    assert index.within({"tenant": "zeta"}).sources() == ["docs/zeta/a.txt"]


def test_an_update_reads_again_the_files_that_an_earlier_release_read_otherwise(indexed, write, monkeypatch):
    write("docs/fee.html", "<p>The fee is <s>90</s>120.")
    write("docs/note.txt", "Parking is free.")
    index = indexed().index
    with monkeypatch.context() as earlier:
        earlier.setattr("quoth.retrievers.index.files.READING", 1)
        earlier.setattr("quoth.documents.formats.html.read", lambda *_: Contents("The fee is 90120."))
        index.add(Path("docs"))
    assert index.search("fee", 1)[0].page_content == "The fee is 90120."
    first, second = index.add(Path("docs")), index.add(Path("docs"))
    assert (first.reread, first.replaced, first.unchanged, "read again" in first.warnings[0]) == (1, 1, 1, True)
    assert (second.reread, second.unchanged, second.warnings) == (0, 2, [])
    assert index.search("fee", 1)[0].page_content == "The fee is 120."


def test_a_run_of_format_2_with_examples_is_resumed(run, cases, serve):
    shutil.copytree(cases / "run-2-examples", ".", dirs_exist_ok=True)
    server, flags = serve("1. Bo"), ["--examples", "data.jsonl", "--llm", "openai:m", "--out", "run", "--json"]
    result = run("eval", "custom", "data.jsonl", *flags, "--strategy", "few_shot", "--base-url", server.url)
    assert (json.loads(result.out)["right"], len(server.requests)) == (1, 1)


def test_an_index_of_format_1_gains_identities_without_being_embedded_again(indexed, cases, scripted, word_embeddings):
    shutil.unpack_archive(cases / "index-1-files.zip", "idx")
    qa = indexed(scripted("None"), embeddings=(embeddings := word_embeddings()))
    asked = "Who is in b.txt?"
    assert qa.invoke(asked).source == "docs/acme/b.txt"
    assert qa.index.add([]).documents == 3
    assert not Catalog(list(Path("idx").glob("data-*"))).is_outdated
    assert (qa.invoke(asked).source, embeddings.seen) == ("docs/acme/b.txt", [])
