import pytest

from quoth.documents.examples import Example
from quoth.retrievers import BM25, BM25ExampleSelector
from quoth.retrievers.terms import terms, words


def test_words_keep_negations_codes_and_scripts_without_spaces():
    assert words("No pain, NOT M54.5; 5 mg. 咳嗽") == ["no", "pain", "not", "m54.5", "5", "mg", "咳", "嗽"]


def test_forms_of_a_word_are_one_term():
    assert terms("stops allergies smoked") == terms("stopped allergy smoking")


@pytest.mark.parametrize(
    ("texts", "order"), [([], []), (["", "?"], [0, 1]), (["knee"], [0]), (["hip", "knee"], [1, 0])]
)
def test_tiny_collections_are_ranked(texts, order):
    assert BM25(texts).rank("Which knee?") == order


def test_the_selector_is_a_langchain_example_selector():
    selector = BM25ExampleSelector([Example("Who paid?", "Ann paid.", ("Ann",))], k=1)
    selector.add_example({"question": "When was it paid?", "document": "In May.", "answers": ["May"]})
    assert [e["answers"] for e in selector.select_examples({"question": "When was it due?"})] == [("May",)]
