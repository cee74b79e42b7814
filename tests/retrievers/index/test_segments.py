import random
from pathlib import Path

import pytest
from langchain_core.documents import Document

from quoth.retrievers.index import draft
from quoth.retrievers.index.folder import Folder


@pytest.fixture(autouse=True)
def _small_segments(monkeypatch):
    monkeypatch.setattr(draft, "SMALL", 2)
    monkeypatch.setattr(draft, "FULL", 12)


def segments():
    return [segment.name for segment in Folder(Path("idx")).manifest().segments]


def note(number, version=0):
    return Document(f"Note n{number} v{version} shared.", id=str(number), metadata={"tenant": number % 2})


def test_a_change_writes_only_its_own_segment(indexed):
    index = indexed().index
    index.add([note(number) for number in range(10)])
    [large] = segments()
    report = index.add(note(10))
    assert (report.documents, report.passages, segments()[0], len(segments())) == (11, 11, large, 2)
    assert (index.add(note(10, 1)).replaced, index.remove("10"), segments()) == (1, 1, [large])


def test_after_any_changes_it_is_searched_as_if_built_at_once(indexed):
    index, held, draw = indexed().index, {}, random.Random(0)
    for version, count in enumerate([9, 1, 1, 2, 1, 6, 1]):
        batch = {number: note(number, version) for number in draw.sample(range(24), count)}
        held |= batch
        assert index.add(list(batch.values())).documents == len(held)
        if version % 3 == 2:
            index.remove(held.pop(draw.choice(sorted(held))).id)
    assert len(segments()) > 1
    indexed(index="fresh").index.add(list(held.values()))
    for retriever in ("bm25", "dense"):
        ours, fresh = (indexed(index=name, retriever=retriever).index for name in ("idx", "fresh"))
        for filter in (None, {"tenant": 1}):
            found, wanted = (
                {hit.page_content: hit.metadata["score"] for hit in one.search("note v5", 30, filter=filter)}
                for one in (ours, fresh)
            )
            assert found == pytest.approx(wanted, abs=1e-4)


def test_a_replaced_text_is_erased_from_an_older_segment_and_its_vectors_with_the_next_removal(indexed):
    index = indexed().index
    index.add([*map(note, range(9)), Document("Secretword.", id="s")])
    index.add(Document("Redacted.", id="s"))
    assert not any(b"ecretword" in file.read_bytes() for file in Path("idx").rglob("*") if file.is_file())
    assert [segment.has_remains for segment in Folder(Path("idx")).manifest().segments] == [True, False]
    index.remove("s")
    assert [segment.has_remains for segment in Folder(Path("idx")).manifest().segments] == [False]
