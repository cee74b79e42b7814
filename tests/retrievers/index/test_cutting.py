import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.retrievers.index.cutting import cuts, size

BODY = (
    "The tenant pays the rent on the first day of each month, by transfer to the account that the owner has named. " * 2
)
PIECES = [BODY, "# Rent", "Why?", "\n", "\n\n", " ", "- item", "租户每月支付租金。" * 20, "x" * 900, "\r\n", "\t"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_all_text_lies_in_passages_that_fit_the_encoder(text):
    found = [cut.span for cut in cuts(text)]
    covered = {offset for span in found for offset in range(*span)}
    assert all(offset in covered for offset, character in enumerate(text) if not character.isspace())
    assert all(0 < size(span.of(text)) <= 215 for span in found)


@pytest.mark.parametrize("gap", ["\n\n", "\n", "\n \n\n", "\r\n\r\n"])
def test_paragraphs_are_passages_however_they_are_parted(gap):
    text = gap.join([BODY.strip()] * 3)
    assert [cut.span.of(text) for cut in cuts(text)] == [BODY.strip()] * 3


def test_a_heading_or_question_stays_with_what_follows_and_names_later_passages():
    text = f"## Rent\n\n{BODY}\n\n{BODY}\n\nMay I keep a cat?\n\nYes.\n\nMay I smoke?\n\nNo."
    assert [(cut.heading, cut.span.of(text)[:25]) for cut in cuts(text)] == [
        ("", "## Rent\n\nThe tenant pays "),
        ("Rent", "The tenant pays the rent "),
        ("Rent", "May I keep a cat?\n\nYes."),
        ("Rent", "May I smoke?\n\nNo."),
    ]
