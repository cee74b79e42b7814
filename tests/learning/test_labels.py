from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth import InputError
from quoth.checklists import load_checklist
from quoth.documents.examples import Example
from quoth.learning import labels

TEXT = "She takes 15 mg of Warfarin and some aspirin."


def row(*answers, question="Which drugs?", **fields):
    return {"question": question, "document": TEXT, "answers": list(answers), **fields}


def test_faults_are_named_by_line_and_skipped(jsonl):
    rows = [
        row("warfarin", "heparin"),
        row("5 mg", question="Which dose?"),
        row("Warfarin", question="which  drugs?"),
        row("aspirin", question="What else?"),
        row(question="What else?"),
        row("to thin her blood", question="Why is she treated?"),
        row(question="Who is her doctor?"),
    ]
    checked = labels.check(jsonl(rows))
    assert [(one.question, one.answers) for one in checked.examples] == [
        ("Which drugs?", ("warfarin",)),
        ("Who is her doctor?", ()),
    ]
    assert [warning.removeprefix("labelled.jsonl, ") for warning in checked.warnings] == [
        "line 1: 'heparin' is not in the document; the span is skipped.",
        "line 2: '5 mg' is not in the document; the row is skipped.",
        "line 3: a duplicate of line 1; skipped.",
        "line 4: contradicts line 5, which asks the same; both are skipped.",
        "line 5: contradicts line 4, which asks the same; both are skipped.",
        "line 6: a free answer teaches only a chat model's routes; skipped.",
    ]


def test_keyphrases_need_not_be_in_the_document():
    checked = labels.check([{"type": "keyphrases", "document": TEXT, "answers": ["anticoagulants", "aspirin"]}])
    assert (checked.examples[0].answers, checked.warnings) == (("anticoagulants", "aspirin"), [])


def test_a_spreadsheet_gives_the_same_examples(orders, jsonl):
    lines = [f'{one["question"]};{one["document"]};"{chr(10).join(one["answers"])}"' for one in orders(3)]
    Path("labelled.csv").write_text("\ufeffOrders\n\nQuestion;Document;Answers\n" + "\n;;\n".join(lines))
    assert labels.check("labelled.csv").examples == labels.check(jsonl(orders(3))).examples


@pytest.mark.parametrize("type", ["spans", "keyphrases"])
@pytest.mark.parametrize("typed", ["warfarin; aspirin;", "warfarin | aspirin", "warfarin, aspirin"])
def test_a_list_typed_as_one_label_is_taken_apart(typed, type):
    assert labels.check([row(typed, type=type)]).examples[0].answers == ("warfarin", "aspirin")


def test_a_label_that_stands_in_the_document_stays_whole():
    assert labels.check([row("Ely, Kent", document="In Ely, Kent.")]).examples[0].answers == ("Ely, Kent",)


def test_a_fault_below_a_cell_with_line_breaks_is_also_named_by_its_row():
    Path("labelled.csv").write_text('question,document,answers\nWho?,"Ann\nBo",Ann\nWho?,Cy,Di\n')
    assert labels.check("labelled.csv").warnings[0].startswith("labelled.csv, line 4 (row 3): 'Di' is not")


def test_a_wording_is_learned_only_if_its_labels_are_nearly_all_spans():
    why = [row("aspirin", question=f"Why {number}?") for number in range(3)]
    counts = [row("15", question=f"How many {number}?") for number in range(3)]
    assert labels.check([*why, *counts, row("2", question="How many drugs?")]).span_wordings == ["how or why"]


def test_past_the_limit_the_rest_is_not_read():
    with pytest.raises(InputError, match="example 50001: more than the limit of 50,000"):
        labels.check([*[row("aspirin")] * (labels.MOST + 1), "broken"])


def test_one_document_is_too_few():
    with pytest.raises(InputError, match="at least two"):
        labels.require_enough(labels.check([Example(f"Which {number}?", TEXT, ()) for number in range(20)]))


@given(st.lists(st.integers(0, 12), min_size=20, max_size=60).filter(lambda own: len(set(own)) > 1), st.integers())
def test_whole_documents_are_held_out_and_some_are_left(documents, seed):
    examples = [Example(f"Which {n}?", f"Text {' ' * n}{own}", (), "spans") for n, own in enumerate(documents)]
    held = [one for group in labels.held_out(examples, seed) for one in group]
    parts = [{one.document.split()[1] for one in examples if (one in held) == side} for side in (True, False)]
    assert all(parts)
    assert not parts[0] & parts[1]


def test_labels_that_are_given_as_data_are_found_in_the_documents_wording(write):
    schema = "questions: [{id: day, text: 'When?', type: date}, {id: term, text: 'How long?', type: duration}, "
    schema += "{id: firm, text: 'Who?', type: spans}, {id: fee, text: 'What fee?', type: number}]"
    text = "ASH & ELM, Inc. signed on the 20th day of May, 2014 for two (2) years, at $1,200."
    given = {"day": "2014-05-20", "term": ["2 years"], "firm": ["Ash and Elm Inc."], "fee": 1200}
    checked = labels.check([{"document": text, "labels": given}], load_checklist(write("schema.yaml", schema)))
    found = [one.answers[0] for one in checked.examples]
    assert found == ["20th day of May, 2014", "two (2) years", "ASH & ELM, Inc", "$1,200"]
