"""No decision without evidence. The chat model's replies are scripted, and the judge that checks them is real."""

from pathlib import Path

import pytest
from langchain_core.documents import Document

from quoth import ConfigError, Quoth

LATER = "Visit date: 2025-01-05\nShe smokes daily.\n\nVisit date: 2025-09-01\nShe does not smoke."
FILLER = "The garden is mown on Fridays, and the hedges are trimmed twice a year by a firm from the next town. " * 2


@pytest.fixture
def checklist(write):
    def make(text="Does she smoke?", rule="q", **fields):
        more = "".join(f", {name}: {value}" for name, value in fields.items())
        return write("list.yaml", f'questions: [{{id: q, text: "{text}"{more}}}]\ndecision: {rule}')

    return make


@pytest.mark.parametrize(
    ("record", "reply", "decision"),
    [
        ("She smokes daily.", "Quote: She smokes daily.\nAnswer: yes", "met"),
        ("She has never smoked.", "Quote: She has never smoked.\nAnswer: no", "not_met"),
        ("She smokes daily.", "Answer: yes", "needs_review"),
        ("She smokes daily.", "Answer: no", "needs_review"),
        ("She smokes daily.", "Answer: not applicable", "needs_review"),
        ("She smokes daily.", "Quote: She smokes daily.\nQuote: She has for years.\nAnswer: yes", "needs_review"),
        ("She smokes daily.", "Quote: She smokes daily.\nAnswer: Yes, probably", "needs_review"),
        ("She probably smokes.", "Quote: She probably smokes.\nAnswer: yes", "needs_review"),
        ("She has never smoked.", "Quote: She has never smoked.\nAnswer: yes", "needs_review"),
        ("She smokes daily.", "Quote: She smokes daily.\nAnswer: no", "needs_review"),
        ("It is untrue that she smokes.", "Quote: she smokes\nAnswer: yes", "needs_review"),
        ("She walks to work.", "Quote: She walks to work.\nAnswer: yes", "needs_review"),
    ],
)
def test_a_chat_verdict_decides_only_if_its_quotes_bear_it_out(record, reply, decision, checklist, scripted):
    review = Quoth(scripted(reply)).review(checklist(), record)
    assert (review.decision, "q" in review.needs_review) == (decision, decision == "needs_review")


@pytest.mark.parametrize(("record", "decision"), [("She walks to work.", "met"), ("She smokes daily.", "needs_review")])
def test_a_no_from_silence_is_checked_against_the_record(record, decision, checklist, scripted):
    assert Quoth(scripted("Answer: no")).review(checklist(rule="{not: q}", if_silent="no"), record).decision == decision


def test_a_choice_is_checked_too_and_a_chat_says_that_it_is_not_sure(scripted):
    qa = Quoth(scripted("Quote: She broke her left wrist.\nAnswer: right"))
    cited = qa.cite({"question": "Which wrist?", "choices": ["left", "right"], "document": "She broke her left wrist."})
    assert cited.text.startswith("Not sure")


@pytest.mark.parametrize("settings", [{}, {"strategy": "all_questions"}, {"thorough": True, "context_window": 1500}])
def test_a_chat_model_is_not_shown_a_later_note_and_cannot_decide_by_it(settings, checklist, scripted):
    model = scripted("Quote: She does not smoke.\nAnswer: no")
    record = LATER.replace("daily.", f"daily. {FILLER * 20 if settings.get('thorough') else ''}")
    assert Quoth(model, as_of="2025-06-30", **settings).review(checklist(), record).decision == "needs_review"
    assert not any("She does not smoke" in prompt for prompt in model.prompts)


def test_a_no_from_before_the_look_back_period_does_not_decide(checklist, scripted):
    qa = Quoth(scripted("Quote: She does not smoke.\nAnswer: no"), as_of="2030-01-01")
    assert qa.review(checklist(look_back="1 year"), LATER).decision == "needs_review"


def test_the_as_of_date_holds_in_an_index_where_the_date_stands_far_above(indexed, scripted):
    notes = [("2025-01-05", "10 mg"), *[(f"2025-09-0{day}", f"4{day} mg") for day in range(1, 6)]]
    text = "\n\n".join(f"Visit date: {day}\n\n{FILLER}\n\n{FILLER}\n\nThe dose is {dose}." for day, dose in notes)
    model = scripted("1. 10 mg")
    qa = indexed(model, as_of="2025-06-30")
    qa.index.add(text)
    [piece] = qa.invoke("What is the dose?").evidence
    assert (text[piece.start : piece.end], "The dose is 4" in model.prompts[0]) == ("10 mg", False)
    assert indexed(as_of="2025-06-30").invoke("What is the dose?").values == ["10 mg"]
    assert indexed(model, as_of="2020-01-01").invoke("What is the dose?").reason == "unsure"


def test_a_file_that_could_not_be_read_holds_the_decision_back_and_is_named(checklist, scripted, write, run):
    write("record/note.txt", "She smokes daily.")
    write("record/letter.pdf", "damaged")
    review = Quoth(scripted("Quote: She smokes daily.\nAnswer: yes")).review(checklist(), Path("record"))
    assert (review.decision, "letter.pdf" in review.needs_review["unread files"]) == ("needs_review", True)


@pytest.mark.parametrize("missing", ["flan-t5-large", "all-MiniLM"])
def test_no_weaker_model_stands_in_for_one_that_cannot_load(missing, checklist, monkeypatch, tmp_path):
    from huggingface_hub import try_to_load_from_cache

    def cached(name, *arguments, **options):
        return None if missing in name else try_to_load_from_cache(name, *arguments, **options)

    def download(name, **options):
        raise OSError("no connection")

    models = Quoth().settings.cache_dir / "models"
    (tmp_path / "cache/models").mkdir(parents=True)
    for model in (one for one in models.glob("*-int8") if missing not in one.name):
        (tmp_path / "cache/models" / model.name).symlink_to(model)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", cached)
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    with pytest.raises(ConfigError, match=f"{missing}.*no connection"):
        Quoth(cache_dir="cache").review(checklist(), Document("She smokes daily."))
