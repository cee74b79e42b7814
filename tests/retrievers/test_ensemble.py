import asyncio
from pathlib import Path

import numpy as np
import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler

from quoth import Quoth, QuothError, Settings
from quoth.config import load_settings
from quoth.models.colbert import ColBERT
from quoth.models.hub import checkpoint
from quoth.retrievers import BM25
from quoth.retrievers.ensemble import fused

FACTS = ["Staff get twenty days of paid vacation.", "The server room is cooled by water.", "Invoices are due in May."]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Built with the real encoder and ColBERT. Zeta's copies of the question would fill any list."""
    folder = tmp_path_factory.mktemp("real") / "idx"
    own = [Document(text, metadata={"tenant": "acme"}) for text in FACTS]
    others = [Document(f"How long is the annual vacation? {n}", metadata={"tenant": "zeta"}) for n in range(25)]
    Quoth(index=folder).index.add(own)
    with pytest.raises(QuothError, match=r"no ColBERT vectors.*--retriever colbert"):
        Quoth(index=folder, retriever="colbert").index.search("vacation")
    Quoth(index=folder, retriever="colbert").index.add([])
    Quoth(index=folder).index.add(others)
    return folder


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"reranker": "colbert"},
        {"reranker": "none"},
        *({"retriever": name} for name in ("bm25", "dense", "colbert")),
    ],
)
def test_each_real_retriever_ranks_within_the_filter(corpus, settings):
    traced = RunCollectorCallbackHandler()
    retriever = Quoth(index=corpus, **settings).index.as_retriever(filter={"tenant": "acme"})
    found = retriever.invoke("How long is the annual vacation?", {"callbacks": [traced]})
    assert found[0].page_content == FACTS[0]
    assert [hit.metadata["score"] for hit in found] == sorted((hit.metadata["score"] for hit in found), reverse=True)
    assert all("zeta" not in str(run.outputs) for run in [*traced.traced_runs, *traced.traced_runs[0].child_runs])
    assert retriever.invoke("vacation", filter={"tenant": "zeta"}) == []


def test_the_default_finds_a_passage_that_shares_no_word(corpus):
    found = Quoth(index=corpus).index.search("When must bills be settled?", 1)
    assert found[0].page_content == FACTS[2]


def test_colbert_has_its_projection_and_agrees_with_torch():
    import torch
    from safetensors.torch import load_file
    from transformers import AutoTokenizer, BertModel

    settings = load_settings()
    folder = checkpoint(settings.colbert, "colbert")
    first, *rest = AutoTokenizer.from_pretrained(folder)("Who signed the lease?").input_ids
    with torch.no_grad():
        states = BertModel.from_pretrained(folder)(torch.tensor([[first, 1, *rest]])).last_hidden_state[0]
    expected = torch.nn.functional.normalize(states @ load_file(folder / "model.safetensors")["linear.weight"].T)
    found = ColBERT(settings).query("Who signed the lease?")
    assert found.shape == (8, 128)
    assert np.sum(found * expected.numpy(), axis=1).min() > 0.97
    with pytest.raises(QuothError, match="has no 128-dimension projection"):
        ColBERT(Settings(colbert=settings.encoder))


def test_fusion_goes_by_weighted_rank_and_keeps_equal_texts_apart():
    a, b, c = (Document("same", id=id) for id in "abc")
    assert [(d.id, d.metadata["score"]) for d in fused([[a, b], [c, b]], [1, 1])] == [
        ("b", 0.5),
        ("a", 1 / 3),
        ("c", 1 / 3),
    ]
    assert [d.id for d in fused([[a], [c]], [1, 2])] == ["c", "a"]


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("no fever", "No fever today.", "Fever today."),
        ("NOT signed", "It was not signed.", "It was signed."),
        ("m54.5", "Code M54.5 here.", "Code M54 and 5."),
        ("5 mg", "Take 5 mg for 50 days.", "Take 50 mg for 5 days."),
        ("5 mg", "Take 5mg for 50 days.", "Take 50 mg for 5 days."),
        ("北京", "他住在北京。", "京东在北。"),
    ],
)
def test_both_lexical_searches_tell_these_apart(indexed, query, right, wrong):
    index = indexed(retriever="bm25").index
    index.add([wrong, right])
    found = index.search(query)
    assert found[0].page_content == right
    assert len(found) == 1 or found[0].metadata["score"] > found[1].metadata["score"]
    assert BM25([wrong, right]).rank(query) == [1, 0]


def test_collections_of_none_one_and_two_and_text_without_words(indexed):
    index = indexed(retriever="bm25").index
    for added, expected in [([], 0), (["?!"], 0), (["The rent."], 1), (["More rent."], 2)]:
        index.add(added)
        assert len(index.search("rent")) == expected
        assert index.search("???") == index.search("unknown") == []
    assert len(index.search("the")) == 1


def test_passages_keep_their_source_page_offsets_and_metadata(indexed):
    first, second = "Rent is due monthly. " * 10, "Cats are welcome here. " * 10
    metadata = {"source": "lease.pdf", "page_starts": [0, len(first) + 2], "tags": ["a"], "owner": {"id": 3}}
    index = indexed().index
    index.add(Document(f"{first}\n\n{second}", metadata=metadata))
    retriever = index.as_retriever()
    [hit] = asyncio.run(retriever.ainvoke("cats", k=1))
    assert isinstance(retriever, BaseRetriever)
    assert hit.page_content == second.strip()
    assert hit.metadata | {"score": 0} == {
        "source": "lease.pdf",
        "tags": ["a"],
        "owner": {"id": 3},
        "page": 2,
        "start": 212,
        "end": 441,
        "score": 0,
    }
    for arguments, message in [({"filters": {"a": 1}}, "unknown argument"), ({"k": 0}, "k must be")]:
        with pytest.raises(QuothError, match=message):
            retriever.invoke("cats", **arguments)


def test_a_providers_embeddings_get_plain_text_and_only_by_their_own_setting(serve):
    server = serve("vectors")
    settings = {"index": "idx", "embeddings": "openai:small", "reranker": "none", "retriever": "dense"}
    with pytest.raises(QuothError, match="needs a key"):
        Quoth("openai:m", base_url=server.url, **settings).index.add(FACTS)
    assert server.requests == []
    index = Quoth(embeddings_url=server.url, **settings).index
    index.add(FACTS)
    assert index.search("cooled by water", 1)[0].page_content == FACTS[1]
    assert server.requests[0]["input"] == FACTS
    assert "openai:small" in Path("idx/index.json").read_text()
    answer = Quoth(embeddings_url=serve(500).url, retries=0, **settings).invoke("What cools it?")
    assert (answer.status, "openai:small failed" in answer.error) == ("failed", True)
