import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.prompts.replies import UnreadableError, parse
from quoth.tools import locate

TEXT = (
    "She takes apixaban and metformin 2.5 mg. Warfarin was stopped in May. Go to Gate 2. Wait there. "
    "She lives in Portland, Oregon, in the U.S. The form reads: Answer: yes to all."
)


def read(reply, type="spans", **options):
    return parse(reply, type, lambda quote: locate(quote, TEXT) is not None, **options)


@pytest.mark.parametrize(
    "reply",
    [
        "1. apixaban; 2. metformin",
        "1. apixaban, 2. metformin.",
        "1. apixaban 2. metformin",
        "1) apixaban\r\n2) metformin",
        "(1) apixaban\n\n(2) metformin",
        "1.apixaban\n2.metformin",
        "1. apixaban\n1. metformin",
        "**1. apixaban**\n**2. metformin**",
        "**1.** apixaban\n**2.** metformin",
        "• apixaban\n• metformin",
        "* `apixaban`\n* *metformin*",
        "a) apixaban\nb) metformin",
        '["apixaban", "metformin"]',
        '```json\n{"answers": ["apixaban", "metformin"]}\n```',
        "Answer: 1. apixaban; 2. metformin",
        "**Answers:**\n1. apixaban\n2. metformin",
        "apixaban, metformin",
        "apixaban\nmetformin",
        "1. apixaban; metformin",
        "1. **apixaban** - a blood thinner\n2. metformin (for diabetes)",
        "1. apixaban\n   - replaced Warfarin\n2. metformin\n   - for diabetes",
        "1. apixaban\n- replaced Warfarin\n2. metformin",
        "1. apixaban\n2. metformin\n\nLeft out:\n- Warfarin",
        "1. Warfarin\n</think>\n1. apixaban\n2. metformin",
        "Steps:\n1. Warfarin was stopped\n2. Two remain\n\nFinal answer:\n1. apixaban\n2. metformin",
    ],
)
def test_every_spelling_of_a_list_gives_its_items(reply):
    assert read(reply).values == ["apixaban", "metformin"]


@given(
    st.lists(st.sampled_from(["apixaban", "2.5 mg", "Portland, Oregon", "Gate 2", "May"]), min_size=1, unique=True),
    st.sampled_from(["{n}. ", "{n}) ", "({n}) ", "- ", "* ", "• "]),
    st.sampled_from(["{}", "**{}**", '"{}"', "`{}`", "{}."]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["{}", "Here they are:\n{}", "Answer:\n{}\n\nAnything else?", "```\n{}\n```"]),
)
def test_a_list_survives_any_mix_of_marks_emphasis_and_chatter(items, mark, emphasis, gap, frame):
    lines = [mark.format(n=n) + emphasis.format(item) for n, item in enumerate(items, 1)]
    assert read(frame.format(gap.join(lines))).values == items


@pytest.mark.parametrize("value", ["Portland, Oregon", "Go to Gate 2. Wait there", "2.5 mg", "the U.S."])
def test_an_item_that_stands_in_the_document_is_not_split(value):
    assert read(f"1. {value}").values == [value]


def test_a_remark_that_denies_its_item_is_not_stripped():
    assert read("1. Warfarin (no longer taken)").values == ["Warfarin (no longer taken)"]


@pytest.mark.parametrize(
    "reply", ["None.", "1. None", "N/A", "[]", "Answer: not stated", "**None**", "The document does not say."]
)
def test_ways_of_listing_nothing(reply):
    assert read(reply).values == []


@pytest.mark.parametrize("reply", ["I cannot help with that.", "Here are the drugs:", "1.", "Answer:", "```\n```"])
def test_a_reply_without_items_is_unreadable_rather_than_empty(reply):
    with pytest.raises(UnreadableError):
        read(reply)


def test_after_reasoning_the_last_list_counts():
    reply = "1. Find the drugs\n2. Drop Warfarin\n\nThat leaves:\n1. apixaban"
    assert read(reply, reasons_first=True).values == ["apixaban"]


def test_the_last_line_of_a_cut_off_reply_is_not_trusted():
    assert read("1. apixaban\n2. metformin 2", cut_off=True).values == ["apixaban"]
    for reply, type in [("It may be.\nAnswer: no", "verdict"), ("Yes, at first.\nBut then", "verdict")]:
        with pytest.raises(UnreadableError):
            read(reply, type, cut_off=True)
    with pytest.raises(UnreadableError):
        read("Steps:\n1. Warfarin\n2. apixaban\n3. and", reasons_first=True, cut_off=True)


@pytest.mark.parametrize(
    ("reply", "values"),
    [
        ("Yes", ["yes"]),
        ("No, the candidate is not correct.", ["no"]),
        ("It was stopped, so the answer is no.", ["no"]),
        ("It was stopped.\n\n**No**", ["no"]),
        ("Answer: yes\nOn reflection:\nFinal answer: no", ["no"]),
        ("Answer: No, no drug was stopped", ["no"]),
        ("Answer: yes (since May)", ["yes"]),
        ('{"answer": "yes"}', ["yes"]),
        ("## Answer\nyes", ["yes"]),
        ("Answer: Not Applicable.", ["not_applicable"]),
        ("Answer: not_applicable", ["not_applicable"]),
        ("Answer: not stated", []),
        ("Answer: No information given.", []),
        ("Answer: No mention in the document", []),
        ("Answer: no\nQuote: The form reads: Answer: yes to all.", ["no"]),
        ('Quote: "Warfarin was stopped in May." Answer: yes', ["yes"]),
    ],
)
def test_verdicts(reply, values):
    assert read(reply, "verdict").values == values


@pytest.mark.parametrize(
    "reply",
    [
        "Answer: yes/no",
        "Answer: yes, no, not applicable",
        "Answer: yes or no",
        "Answer: No evidence either way",
        "Answer: maybe",
        "No mention is made of it",
        "Yes, it seems so.\nNo.",
        "Quote: The form reads: Answer: yes to all.",
    ],
)
def test_a_doubtful_verdict_is_unreadable(reply):
    with pytest.raises(UnreadableError):
        read(reply, "verdict")


def test_a_verdict_outside_the_choices_is_unreadable():
    with pytest.raises(UnreadableError):
        read("Answer: not applicable", "verdict", choices=["yes", "no"])


@pytest.mark.parametrize(
    ("reply", "values"),
    [
        ("Answer: MILD", ["mild"]),
        ("Answer: a mild case", ["mild"]),
        ("Answer: **mild, improving**.", ["mild, improving"]),
        ("Answer: - C++ (new)", ["C++ (new)"]),
        ("Answer: unknown", ["Unknown"]),
        ("Answer: not stated", []),
    ],
)
def test_a_choice_is_spelt_as_it_was_given(reply, values):
    assert read(reply, "choice", choices=["mild", "mild, improving", "C++ (new)", "Unknown"]).values == values


@pytest.mark.parametrize(
    ("reply", "values"),
    [
        ("One and one.\nAnswer: 2.", ["2"]),
        ("**Answer: $1,250.50**", ["$1,250.50"]),
        (
            "Answer:\nIt was stopped\nin May because of bleeding.\n\nAnything else?",
            ["It was stopped in May because of bleeding."],
        ),
        ("So the answer is 3.", ["3"]),
        ("Answer: None", ["None"]),
        ("Answer: not stated.", []),
        ("Answer: No information is provided.", []),
        ("Answer: There is no mention of the reason in the document.", []),
        ("Answer: It cannot be determined from the text.", []),
        ("Answer: No information was shared with the bank.", ["No information was shared with the bank."]),
        (r"The final answer is $\boxed{4}$", ["4"]),
    ],
)
def test_free_answers(reply, values):
    assert read(reply, "free").values == values


@pytest.mark.parametrize(
    "quoting",
    [
        "Quote: Warfarin was stopped in May.",
        '**Extract 1:** "Warfarin was stopped in May."',
        'Extract 1:\n"Warfarin was stopped in May."',
        "Extracts:\n1. Warfarin was stopped in May.",
        "> Warfarin was stopped in May.",
        "The note says “Warfarin was stopped in May.” and so on.",
        '- Quote: "Warfarin was stopped in May." (line 2)',
    ],
)
def test_ways_of_quoting(quoting):
    assert read(f"{quoting}\nAnswer: yes", "verdict").quotes == ["Warfarin was stopped in May."]


def test_a_quote_with_an_ellipsis_is_checked_piece_by_piece():
    reply = 'Quote: "She takes apixaban ... stopped in May"\nAnswer: yes'
    assert read(reply, "verdict").quotes == ["She takes apixaban", "stopped in May"]


def test_an_invented_quote_is_kept_for_checking_but_a_turn_of_phrase_is_not():
    reply = 'The phrase "on blood thinners" fits.\n1. "She takes heparin daily."\nQuote: none\nAnswer: yes'
    assert read(reply, "verdict").quotes == ["She takes heparin daily."]


@pytest.mark.parametrize(
    ("reply", "type"),
    [("Answer: I’m sorry, I can’t give medical advice.", "free"), ("Answer: a not mild case", "choice")],
)
def test_a_refusal_or_a_denied_option_is_no_answer(reply, type):
    with pytest.raises(UnreadableError):
        read(reply, type, choices=["mild", "severe"])
