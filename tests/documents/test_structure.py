import pytest

from quoth.documents import Span
from quoth.documents.structure import structure


def said(text):
    return [(one.label.of(text), [value.of(text) for value in one.values], one.state) for one in structure(text).fields]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (
            "Name: Ann Lee | Zip: 02108\nFax:",
            [("Name", ["Ann Lee"], None), ("Zip", ["02108"], None), ("Fax", [], None)],
        ),
        ("Name: | Ann | Born: | 1990", [("Name", ["Ann"], None), ("Born", ["1990"], None)]),
        ("Fever ...... absent\nDo you smoke? Y", [("Fever", ["absent"], False), ("Do you smoke?", ["Y"], True)]),
        ("Name | Ann Lee | Sex | Female", [("Name", ["Ann Lee"], None), ("Sex", ["Female"], None)]),
        ("Pain: not at rest", [("Pain", ["not at rest"], None)]),
        ("Smoker: [x] Yes [ ] No Drinks: [ ] Yes [x] No", [("Smoker:", ["Yes"], True), ("Drinks:", ["No"], False)]),
        ("Item | Yes | No\nStent | | X\nClip | X |", [("Stent", ["No"], False), ("Clip", ["Yes"], True)]),
        ("It is due within [ ] days of [*] and a[x] = 1.", []),
        ("(x) any other asset of the Company", []),
    ],
)
def test_fields_have_their_labels_values_and_states(text, fields):
    assert said(text) == fields


def test_a_header_of_two_lines_names_each_column():
    [table] = structure(
        "Room | Weekday | Weekday\nRoom | Half | Full\nHall | $2 | $3\n\n## Upstairs\nLoft | $1 | $2"
    ).tables
    assert table.columns == ["Room", "Weekday Half", "Weekday Full"]
    assert [row.texts for row in table.rows] == [["Hall", "$2", "$3"], ["Loft", "$1", "$2"]]


@pytest.mark.parametrize(
    ("head", "columns"),
    [
        ("Test | 1/2/2024 | 3/4/2024", ["Test", "1/2/2024", "3/4/2024"]),
        ("Test | Level | Limit\n| mg/L | -", ["Test", "Level mg/L", "Limit"]),
        ("Sample | | Value\nTest | Day | Level", ["Sample Test", "Sample Day", "Value Level"]),
    ],
)
def test_a_header_may_have_dates_units_or_groups(head, columns):
    assert structure(f"{head}\nCRP | 25 | 5\nESR | 30 | 20").tables[0].columns == columns


def test_a_table_that_begins_with_figures_has_no_header():
    assert structure("Ann | 1990-01-02 | $5\nBo | 1991-02-03 | $6").tables[0].columns == []


def test_items_have_their_whole_numbers_and_hold_those_under_them():
    text = "4. Exit\n4.2 The Vendor shall within\n21 days:\n(a) return it;\n(i) whole;\n(b) erase it.\nArticle V Law"
    items = {item.number: item.span.of(text) for item in structure(text).items}
    assert list(items) == ["4", "4.2", "4.2(a)", "4.2(a)(i)", "4.2(b)", "V"]
    assert items["4.2(a)"] == "(a) return it;\n(i) whole;"
    assert items["4"].endswith("erase it.")


def test_a_row_far_down_has_its_heading_and_header_for_context():
    text = "# Rents\n\nSite | Rent | Fee\nAlder | $1 | $2\nBirch | $3 | $4\n\n# Other\n\nText."
    assert [line.of(text) for line in structure(text).context(Span(text.index("Birch"), len(text)))] == [
        "# Rents",
        "Site | Rent | Fee",
    ]
    assert structure(text).sections[0].span.of(text).endswith("$4")


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("FAMILY HISTORY:\nCancer.\nGout.\n\nShe has a cough.", "Gout."),
        ("FHx: stroke. Mother has gout. She smokes.\nPlan: rest", "has gout."),
        ("## Relatives\n\n### Mother\n\n- Gout\n\n## Own history\n\n- Asthma", "- Gout"),
        ("Family history\n\nCancer\n\nDiabetes: yes\n\nSocial history\n\nSmoker", "Diabetes: yes"),
        ("Family history:\nFather: stroke\nMedications: none", "stroke"),
        ("Family history:\nCancer. Patient has a foot drop.", "Cancer."),
    ],
)
def test_a_family_history_ends_at_the_first_sign_of_something_else(text, ends):
    [part] = structure(text).relatives
    assert part.of(text).strip().endswith(ends)


@pytest.mark.parametrize("text", ["Family history was not taken. She smokes.", "Family and social history:\nSmoker"])
def test_a_mention_of_the_family_is_no_part_about_it(text):
    assert structure(text).relatives == []


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Date | Weight\n3 May 2024 | 71 kg\n9 June 2024 | 69 kg", ["Date", "Weight"]),
        ("Child | Weight (kg)\nAnn | 21\nBo | 19", ["Child", "Weight (kg)"]),
        ("Patient | Ann Lee (adult)\nAge | 34\nWeight | 69", []),
    ],
)
def test_two_columns_have_a_header_only_if_they_are_a_series(text, columns):
    assert structure(text).row_at(len(text) - 1).table.columns == columns


def test_a_result_in_words_after_a_page_break_is_no_new_header():
    text = "Test | Result | Range\nUrea | 5 | 2 - 7\n\nNitrites | Negative | Negative\n\nLiver\nALT | 22 | 7 - 56"
    [table] = structure(text).tables
    assert (table.columns, len(table.rows)) == (["Test", "Result", "Range"], 3)
