"""Questions on forms, tables and clauses, with the real embedded models."""

from pathlib import Path

import pytest
from langchain_core.documents import Document

from quoth import Quoth

SITES = [
    f"{name} {kind}"
    for name in "Alder Birch Cedar Elm Hazel Oak".split()
    for kind in "Court Hall Lodge Mill Row Yard".split()
]
RENTS = "# Rents\n\nSite | Rent | Deposit | Parking\n" + "\n".join(
    f"{site} | ${900 + n} | ${2000 + n} | {f'${40 + n}' * (n != 3)}" for n, site in enumerate(SITES)
)
NOTE = "Past medical history:\nGout.\n\nFamily history:\nDiabetes.\nEpilepsy.\n\nPlan:\nReview in May."
BRANCHES = "Branch | Desks | Staff | Current rent\nLeeds | 12 | 31 | $900\nYork | 7 | 18 | $650\nHull | 9 | 22 | $500"
ORDER = "Item | Qty | Unit price\nPen | 10 | $2.00\nStapler | 3 | $7.50\nFolder | 20 | $0.80\n\nTotal: $58.50"
TICKS = "Meals requested:\n[ ] Breakfast\n[x] Lunch\n[ ] Tea\n[x] Supper"
CLAUSES = (
    "1. Fees\n1.1 The Client pays a fee of $500.\n1.2 The Client pays a fee of $80.\n2. Law\n2.1 Ohio law applies."
)


@pytest.mark.parametrize(
    ("question", "text", "values"),
    [
        ("What is the deposit for Oak Mill?", RENTS, ["$2033"]),
        ("What is the parking fee for Alder Mill?", RENTS, []),
        ("What is the deposit for Oak Tower?", RENTS, []),
        ("How many staff does the York branch have?", BRANCHES, ["18"]),
        ("What is the current rent for York?", BRANCHES, ["$650"]),
        ("Which items were ordered?", ORDER, ["Pen", "Stapler", "Folder"]),
        ("Which meals were requested?", TICKS.replace("\n", "\n\n"), ["Lunch", "Supper"]),
        ("Is the CRP above 10 mg/L?", "Test | Result | Unit\nCRP | 2.0 | mg/dL\nHb | 11.0 | g/dL", ["yes"]),
        ("Is the total above €1000?", "The total is €2.500, of which tax is 400,50.", ["yes"]),
        ("Which meals were requested?", TICKS, ["Lunch", "Supper"]),
        ("Was breakfast requested?", TICKS, ["no"]),
        ("Which symptoms does she have?", "Today\nFever: none\nCough: yes\nRash: denied", ["Cough"]),
        ("Which conditions does the patient have?", NOTE, ["Gout"]),
        ("Which conditions run in the family?", NOTE, ["Diabetes", "Epilepsy"]),
        ("Is there a family history of diabetes?", NOTE, ["yes"]),
        ("Does the patient have a stent?", "Item | Yes | No\nAsthma | X |\nStent | | X", ["no"]),
        ("What fee does clause 1.2 set?", CLAUSES, ["$80"]),
        ("What does clause 2.1 say?", CLAUSES, ["2.1 Ohio law applies."]),
        (
            "Who must agree?",
            "A shed is allowed only if\nagreed to in writing by the Parish\nEstates Officer.",
            ["Parish\nEstates Officer"],
        ),
        ("Which items failed?", "Item | Passed | Failed\nHorn | X |\nTyres | | X\nLights | | X", ["Tyres", "Lights"]),
        ("Which drug is taken at night?", "Drug | Morning | Night\nIron | 5 mg |\nZinc | | 9 mg", ["Zinc"]),
        ("What is the excess?", "The excess is £500² for each claim.\n\n² Waived for glass.", ["£500"]),
    ],
    ids=lambda value: value if isinstance(value, str) and value.endswith("?") else "",
)
def test_the_structure_decides(reader, question, text, values):
    answer = reader.invoke({"question": question, "document": text})
    assert answer.values == values
    assert all(text[one.start : one.end] == one.text for one in answer.evidence)


def test_a_relatives_illness_is_not_the_patients(reader):
    assert reader.invoke({"question": "Does the patient have diabetes?", "document": NOTE}).values != ["yes"]


def test_evidence_in_a_comment_or_beside_unread_ink_needs_a_person(reader):
    commented = "The work is done in Leeds.\n\n[Comment by Bo: The day rate is $820.]"
    unread = {"source": "a.png", "page_starts": [0], "unread": ["a.png, page 1: some ink could not be read."]}
    for document in (commented, Document("The day rate is $820.", metadata=unread)):
        answer = reader.invoke({"question": "What is the day rate?", "document": document})
        assert (answer.values, "doubtful" in answer.flags) == (["$820"], True)


def test_an_answer_about_a_clause_that_is_not_there_is_not_sure(reader):
    answer = reader.invoke({"question": "Which law applies under clause 7.3?", "document": CLAUSES})
    assert not answer.values or "doubtful" in answer.flags


def test_an_indexed_row_is_read_with_its_header_and_keeps_its_offsets():
    Path("rents.txt").write_text(RENTS)
    qa = Quoth(index="rents.idx")
    assert qa.index.add(Path("rents.txt")).passages > 1
    answer = qa.invoke("What is the deposit for Oak Yard?")
    assert answer.values == ["$2035"]
    assert RENTS[answer.evidence[0].start : answer.evidence[0].end] == "$2035"


def test_a_chat_models_answer_from_an_unticked_box_is_doubted(scripted):
    answer = Quoth(llm=scripted('Answer: ["Tea"]'), strategy="zero_shot").invoke(
        {"question": "Which meals?", "document": TICKS}
    )
    assert (answer.values, answer.flags) == (["Tea"], ["doubtful"])
