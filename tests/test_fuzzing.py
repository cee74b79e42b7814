"""Damaged copies of good input. Each parser gives a sound result or its own error, and never another exception.

FUZZ_ROUNDS=20000 makes a longer run.
"""

import json
import os
import random
from contextlib import suppress
from pathlib import Path

import pytest

from quoth import Quoth, QuothError
from quoth.checklists.files import parse_checklist
from quoth.cli.batch import BatchFile
from quoth.config import load_settings
from quoth.documents.dates import dates
from quoth.documents.examples import load_examples
from quoth.documents.formats.html import read_markup
from quoth.documents.sentences import sentences
from quoth.evals import experiments
from quoth.prompts.replies import UnreadableError, parse
from quoth.prompts.sections import sections
from quoth.tools.quantities.durations import durations
from quoth.tools.quotes import Locator

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 200))
SPLINTERS = [
    *"{}[]<>()\"'`*&!|#%@,;:=-\\/. \t\n\r09\x00\x1b\u2028\u00a0\ufeffé²٣İ高",
    *"null true [] {} -1 1e999 0000 31 \\ud800 \\U99999999 !!int !!set *a &a ~ $not Answer: </think>".split(),
    "9" * 5000,
    "[" * 1200,
]
PROSE = "Seen on 3 May 2024 and 04/06/24. She took 2.5 mg for six weeks, from Jan 5 to Feb 29, 2024.\n- no pain"
ROW = {"id": 1, "question": "Who?", "document": "Ann.", "answers": ["Ann"], "choices": ["Ann", "Bo"], "type": "choice"}
ROW |= {"filter": {"$or": [{"year": {"$gt": 1}}, {"tenant": ["a"]}]}, "definitions": {"who": "a person"}}
TABLE = 'Title\nquestion;document;answers;choices;filter\nWho?;"Ann; Bo.";"[""Ann""]";"Ann\nBo";"{""a"": 1}"\n'
CHECKLIST = """definitions: {pet: an animal}
questions:
  - {id: a, text: 'A?', look_back: 6 months, if_silent: no, parts: [{text: P., terms: [p]}]}
  - {id: b, text: 'B?', when: {a: yes}, choices: [x, y]}
decision: {at_least: 1, of: [{not: a}, {b: x}]}"""
EXPERIMENT = """title: T
data: {mine: {dataset: custom, file: a.jsonl, limit: 2}}
columns: [{name: F1, data: mine, score: f1}]
rows: [{name: One, settings: {example_count: 1, as_of: 2024-01-31}, paper: [61.3]}]"""
SETTINGS = 'base_url = "http://host:1/v1"\nas_of = 2024-01-31\nexamples = "~/a"\n[vote_weights]\ntime = {cot = 1.5}\n'
PAGE = "<table><tr><td>a<sup>2</sup><td><select><option selected>b</select></table><ul><li hidden>c<iframe></iframe>"
REPLY = '<think>x</think>Question 1:\n1. **2.5 mg** (daily); 2. ["no pain"]\nQuote: "She took ... weeks"\nAnswer: yes'


def damaged(text):
    draw = random.Random(text)
    for _ in range(ROUNDS):
        copy = text
        for _ in range(draw.randint(1, 3)):
            start, other = draw.randrange(len(copy) + 1), draw.randrange(len(text))
            piece = draw.choice(["", draw.choice(SPLINTERS), draw.choice(SPLINTERS), text[other : other + 9]])
            copy = copy[:start] + piece + copy[start + draw.choice([0, 0, 1, 2, 9]) :]
        yield copy


def batch(file):
    return BatchFile(file, Quoth(), {}, [], None).checked()


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("examples.jsonl", json.dumps(ROW), load_examples),
        ("examples.csv", TABLE, load_examples),
        ("batch.jsonl", json.dumps(ROW), batch),
        ("batch.csv", TABLE, batch),
        ("checklist.yaml", CHECKLIST, lambda file: parse_checklist(file.read_text(), "file", "name")),
        ("experiment.yaml", EXPERIMENT, lambda file: experiments.load(str(file))),
        ("quoth.toml", SETTINGS, load_settings),
        ("page.html", PAGE, lambda file: read_markup(file.read_text())),
    ],
)
def test_a_file_is_read_or_refused_with_a_message(name, text, read, write):
    assert read(write(name, text))
    for copy in damaged(text):
        with suppress(QuothError):
            read(Path(write(name, copy)))


def test_a_reply_gives_only_values_that_are_allowed():
    find = Locator(PROSE).find
    for reply in damaged(REPLY):
        assert sections(reply, ["Which dose?", "Any pain?"], ["dose", "pain"]).keys() <= {0, 1}
        for type, choices in (("spans", ()), ("free", ()), ("verdict", ("yes", "no")), ("choice", ("yes (a)", "b"))):
            with suppress(UnreadableError):
                values = parse(reply, type, lambda quote: find(quote) is not None, choices=choices).values
                assert all(values)
                assert not choices or (len(values) <= 1 and set(values) <= set(choices))


def test_sentences_dates_and_durations_stay_inside_their_text():
    for text in damaged(PROSE):
        spans = [*sentences(text), *(found.span for day_first in (True, False) for found in dates(text, day_first))]
        assert all(0 <= start < end <= len(text) for start, end in spans)
        assert all(found.least <= found.most for found in durations(text, (True, False)))
