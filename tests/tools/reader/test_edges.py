import pytest

from quoth.documents import Span
from quoth.tools.reader.edges import trimmed


@pytest.mark.parametrize(
    ("text", "matched", "value"),
    [
        ("It is at /etc/app.yaml.", "etc/app.yaml", "/etc/app.yaml"),
        ("Use `--no-color` for that.", "no-color", "--no-color"),
        ("Kept in the .env file.", "env", ".env"),
        ("It supports C# and more.", "C", "C#"),
        ("The result was ($4,200) in all.", "4,200", "($4,200)"),
        ("The fee ($4,200) is due.", "4,200", "$4,200"),
        ("Hold if < 50 at rest.", "50", "< 50"),
        ("> 50 came.", "50 came", "50 came"),
        ("It rose 12% in May.", "12", "12%"),
        ("Give 5 mg/kg daily.", "5 mg", "5 mg/kg"),
        ("Give 2.5-10 mg daily.", "10 mg", "2.5-10 mg"),
        ("She is a non-smoker.", "smoker", "non-smoker"),
        ("She is pain-free.", "pain", "pain-free"),
        ("He must (i) pay rent.", "i) pay rent", "pay rent"),
        ("The Air Force (RAF) came.", "Air Force (RAF", "Air Force (RAF)"),
        ("It ended.Then came rain.", "Then", "Then"),
    ],
)
def test_a_value_keeps_the_marks_that_carry_meaning(text, matched, value):
    start = text.index(matched)
    assert trimmed(text, Span(start, start + len(matched))).of(text) == value
