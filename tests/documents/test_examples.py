from pathlib import Path

import pytest

from quoth import QuothError
from quoth.documents.examples import Example, load_examples

EXPECTED = [Example("Who?", "Ann, Bo.", ("Ann", "Bo")), Example("Where?", "Here.", ())]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.jsonl",
            '\ufeff{"question": "Who?", "document": "Ann, Bo.", "answers": ["Ann", "Bo"], "note": 1}\r\n\r\n'
            '{"Question": "Where?", "path": "doc.txt", "answers": []}',
        ),
        ("a.csv", 'question,document,answers\nWho?,"Ann, Bo.","[""Ann"", ""Bo""]"\nWhere?,Here.,[]\n'),
        (
            "a.CSV",
            'Our labels\n\nQuestion; Document ;ANSWERS\r\nWho?;Ann, Bo.;"Ann\nBo"\r\n;;\r\nWhere?;Here.;[]',
        ),
        ("a.tsv", 'answers\tquestion\tdocument\n["Ann", "Bo"]\tWho?\tAnn, Bo.\n[]\tWhere?\tHere.'),
    ],
)
def test_files_as_people_save_them_give_the_same_examples(name, content):
    Path("doc.txt").write_text("Here.")
    Path(name).write_text(content, newline="")
    assert load_examples(name) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '\n{"question": "Who?", "document": "Ann."}', "line 2: `answers` is missing"),
        ("a.jsonl", '{"question": "Who?", "answers": []}', "line 1: `document` must be text"),
        (
            "a.jsonl",
            '{"question": "Is it?", "document": "x", "type": "verdict", "answers": ["maybe"]}',
            "unknown verdict",
        ),
        ("a.csv", "question,document,answers\nWho?,Ann, Bo.,Ann", "line 2: more cells than the header"),
        ("a.csv", "question,document,answers\nWho?,Ann.,[Ann", "line 2: `answers` is not a JSON list"),
        ("a.csv", "question,document,answers\n", "no examples"),
        ("a.csv", "a,b\n1,2", "no header line"),
    ],
)
def test_a_fault_is_named_with_its_line(name, content, message):
    Path(name).write_text(content)
    with pytest.raises(QuothError, match=message):
        load_examples(name)
