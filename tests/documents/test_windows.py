import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.documents.sentences import sentences
from quoth.documents.windows import Passage, coverage, windows

PIECES = ["Word", "a", " ", " ", ". ", "\n", "\n\n", "- ", "| ", "Dr. ", "3.5", "。", "x" * 40]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=60).map("".join).filter(str.strip)


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. J. Lee gave 2.5 mg on Jan. 4.", " It helped!", " Why?"],
        ["This line is long enough to have been wrapped by an editor in\nPortland.", " Next."],
        ["Drugs:", "\n- aspirin", "\n- heparin"],
        ["1. Heat the oven.", "\n2. Bake."],
        ["| a | b |", "\n| c | d |"],
    ],
)
def test_sentences_items_and_rows_are_units(parts):
    text = "".join(parts)
    assert [span.of(text) for span in sentences(text)] == [part.strip() for part in parts]


@given(TEXTS)
def test_sentences_hold_every_character_once(text):
    assert "".join("".join(span.of(text) for span in sentences(text)).split()) == "".join(text.split())


@given(TEXTS, st.integers(5, 80), st.integers(0, 4))
def test_windows_fit_and_leave_nothing_out(text, limit, overlap):
    def size(piece):
        return len("".join(piece.split()))

    spans = windows(text, size, limit, overlap)
    assert all(size(span.of(text)) <= limit for span in spans)
    assert coverage([Passage(0, span) for span in spans], [text]) == 1
