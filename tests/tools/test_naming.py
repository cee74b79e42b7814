import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.retrievers.directory import Directory
from quoth.retrievers.identity import identity_of
from quoth.retrievers.terms import stem, terms
from quoth.tools.dialogue import Dialogue
from quoth.tools.extracts import wanted
from quoth.tools.follow_ups import Turn
from quoth.tools.intents import intent_of
from quoth.tools.naming import as_its_own, named, which

TEXTS = {
    "a.txt": "Heron Public License\nVersion 2.0\n\nThis License grants a patent license, unlike the Kite License.",
    "b.txt": "Marsh Software License\n\nThis License gives no warranty. The fee is paid in general terms.",
    "c.txt": 'NON-DISCLOSURE AGREEMENT\n\nThis Agreement is between Big Fern Haulage Ltd ("Carrier") and Upland Health '
    'Systems, Inc. ("UHS").',
    "tarn_lease_2021.pdf": 'LEASE\n\nThis Lease is between Tarn Estates LLC ("Landlord") and Orla Mills Ltd.',
}
PEOPLE = {"1.pdf": "Patient: Ann Lee\nAsthma.", "2.pdf": "Name: Ann Lee\nCRP 5.", "3.pdf": "Patient: Bo Day\nGout."}


def corpus(texts=TEXTS):
    def texts_with(words):
        return [(source, text) for source, text in texts.items() if {*terms(text)} >= {*map(stem, words)}]

    parts = [({"source": source}, text) for source, text in texts.items()]
    return Directory((n, own, identity_of(text, own)) for n, (own, text) in enumerate(parts)), texts_with


@pytest.mark.parametrize(
    ("question", "sources"),
    [
        ("does the hpl come with a warranty", "a"),
        ("can i sell Heron code?", "a"),
        ("is hplv2 free", "a"),
        ("what does the herno licnese cost", "a"),
        ("which law governs the UHS nda", "c"),
        ("who signed for big fern", "c"),
        ("when does the agreement with Orla Mills end", "t"),
        ("who is named in tarn_lease_2021.pdf", "t"),
        ("when does the lease end", "t"),
        ("is the hpl stricter than the marsh license", "ab"),
        ("does the marsh license mention the MIT license", "b"),
        ("does the MIT license grant patents", ""),
        ("does the kite agreement end", ""),
        ("is hpl 3 free", ""),
        ("is the eclipse public license free", ""),
        ("does the lhpl allow linking", ""),
        ("when does the tarn nda end", ""),
        ("when does Tarn's agreement with Initech end", ""),
        ("how big is the fee", None),
        ("does the patent license end", None),
        ("what is the license fee", None),
        ("can the tenant lease the flat", None),
        ("who is the contact", None),
    ],
)
def test_a_question_names_a_document_one_that_is_not_there_or_none(question, sources):
    found = named(question, *corpus()).sources
    assert (found if found is None else "".join(sorted(source[0] for source in found))) == sources


@pytest.mark.parametrize(
    ("question", "sources"),
    [
        ("What is Ann Lee's CRP?", {"1.pdf", "2.pdf"}),
        ("what is ann's CRP", {"1.pdf", "2.pdf"}),
        ("what is cy fox's crp", set()),
        ("what is ann smith's crp", set()),
        ("what is jane lee allergic to", set()),
        ("Is Mrs. Lee allergic?", {"1.pdf", "2.pdf"}),
        ("Does Ann Day have gout?", set()),
        ("Does Tom Lee have gout?", set()),
        ("What is the CRP?", None),
    ],
)
def test_a_persons_files_are_one_record(question, sources):
    directory, texts_with = corpus(PEOPLE)
    assert (named(question, directory, texts_with).sources, directory.record("1.pdf")) == (sources, {"1.pdf", "2.pdf"})


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("when was hpl v2 published", "When was this License published?"),
        ("can i sell my heron code under the hpl", "Can you sell your code?"),
        ("how soon must big fern pay", "How soon must Carrier pay?"),
        ("who signed for big fern", "Who signed for big fern?"),
    ],
)
def test_it_is_read_in_the_documents_own_words(question, asked):
    directory, texts_with = corpus()
    naming = named(question, directory, texts_with)
    assert as_its_own(question, naming.references, directory[min(naming.sources)])[0] == asked


@pytest.mark.parametrize(
    ("messages", "question", "sources"),
    [
        (["does the hpl give a warranty?", "and the marsh one?"], "does the marsh one give a warranty?", {"b.txt"}),
        (["what law governs the big fern nda", "and tarn"], "what law governs tarn", {"tarn_lease_2021.pdf"}),
        (["is the hpl free", "does it allow forks"], "does the hpl allow forks", {"a.txt"}),
        (["is the hpl free", "and gonzalez?"], "is gonzalez free", set()),
        (["is the hpl free", "who pays the fee"], "who pays the fee", {"a.txt"}),
        (["is the hpl free", "and the other one?"], "is the other one free", {"b.txt"}),
        (["is the MIT license free", "does it allow forks"], "does the MIT license allow forks", set()),
        (["is the MIT license free", "who pays the fee"], "who pays the fee", None),
        (["is the hpl free", "which licenses allow forks"], "which licenses allow forks", None),
    ],
)
def test_a_conversation_keeps_its_document_and_its_last_question(messages, question, sources):
    state = Dialogue(*corpus(), lambda: None).state([Turn(message, "") for message in messages])
    assert (state.question, state.sources) == (question, sources)


@pytest.mark.parametrize(
    ("messages", "question", "sources"),
    [
        (["Why was Bo Day seen?", "what is his dose", "and Ann?"], "what is Ann's dose", {"1.pdf", "2.pdf"}),
        (["Why was Cy Fox seen?", "what does he take"], "what does Cy Fox take", set()),
    ],
)
def test_a_pronoun_stays_with_the_person_who_was_named(messages, question, sources):
    state = Dialogue(*corpus(PEOPLE), lambda: None).state([Turn(message, "") for message in messages])
    assert (state.question, state.sources) == (question, sources)


WORDS = "and the hpl v2 it that one other 's tarn nda license with each of which ? , \\1 \0 \ue000 İ 李 a.txt hi"


@given(st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1).map(" ".join), min_size=1, max_size=3))
def test_any_messages_leave_some_state(messages):
    directory, texts_with = corpus()
    state = Dialogue(directory, texts_with, lambda: None).state([Turn(message, "") for message in messages])
    naming = named(state.question, directory, texts_with)
    assert (state.sources or set()) <= TEXTS.keys()
    assert isinstance(as_its_own(state.question, naming.references, directory["a.txt"])[0], str)


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("Which agreements are governed by Ohio law?", "Is this agreement governed by Ohio law?"),
        ("which licenses don't allow forks", "Does this license not allow forks"),
        ("Which license has a fee?", "Does this license have a fee?"),
        ("Which license terms apply?", None),
        ("Which documents must be returned?", None),
    ],
)
def test_which_documents_is_a_yes_or_no_for_each(question, asked):
    found = which(question, corpus()[0])
    assert (found and found[0]) == asked


@pytest.mark.parametrize(
    ("message", "intent"),
    [
        ("can i talk to a human", "handoff"),
        ("This is useless, get me a real person!", "handoff"),
        ("Hey there, how are you?", "greeting"),
        ("ok thx a lot", "thanks"),
        ("thanks, that's all for today", "farewell"),
        ("Can I talk to someone about the deal under the NDA?", "question"),
        ("Did the patient speak to a manager?", "question"),
        ("hi, is there a fee", "question"),
    ],
)
def test_small_talk_is_told_from_a_question(message, intent):
    assert intent_of(message) == intent


@pytest.mark.parametrize(
    ("question", "size"),
    [
        ("What does it say about termination?", "clause"),
        ("show me section 4.2", "clause"),
        ("What must I do when I redistribute?", "duties"),
        ("Could you summarise this agreement please", "summary"),
        ("What does the doctor say about diet?", None),
        ("What is the summary judgment date?", None),
    ],
)
def test_the_wording_says_how_much_is_wanted(question, size):
    assert (wanted(question) or [None])[0] == size


@pytest.mark.parametrize(
    "question",
    ["When did Apollo 13 land?", "What did Tesla contract?", "Who was the number one?", "Who wrote the Kelven Report?"],
)
def test_the_subject_of_an_article_is_no_name_for_it(question):
    texts = dict.fromkeys(["Apollo_13.txt", "Nikola_Tesla.txt", "Prime_number.txt"], "Some prose.")
    assert named(question, *corpus(texts)).sources is None
