import csv
import json
from pathlib import Path

import pytest
from langchain_core.documents import Document

from quoth import Quoth
from quoth.web.spreadsheet import review_lines

pytestmark = pytest.mark.usefixtures("small_judge")
LIST = 'questions:\n  - {id: pets, text: "May pets be kept?"}\ndecision: pets\n'
FORMULA = '=HYPERLINK("x");+1 Pets may be kept.'


@pytest.fixture
def review(run, serve):
    Path("pets.yaml").write_text(LIST)
    Path("a.txt").write_text("Pets may be kept.")

    def review(*arguments, reply="Quote: Pets may be kept.\nAnswer: yes"):
        return run("review", "pets.yaml", *arguments, "--llm", "openai:m", "--base-url", serve(reply).url)

    return review


def test_the_table_shows_answer_evidence_and_decision(review):
    status, out, _ = review("a.txt")
    assert status == 0
    assert all(words in out for words in ("May pets be kept?", "yes", "“Pets may be kept.”", "Decision: met"))


def test_an_answer_that_needs_a_person_is_marked_and_is_no_failure(review):
    status, out, _ = review("a.txt", reply="Answer: not stated")
    assert (status, "! review" in out, "Decision: needs review" in out) == (0, True, True)


def test_a_failed_answer_exits_1(review):
    status, out, _ = review("a.txt", "--json", reply=401)
    assert (status, json.loads(out)["decision"]) == (1, "needs_review")


def test_a_folder_is_one_record_and_what_cannot_be_read_of_it_is_reported(review):
    Path("case").mkdir()
    Path("case/1.txt").write_text("The rent is due.")
    Path("case/2.html").write_text("<p>Pets may be <b>kept</b>.</p>")
    Path("case/3.pdf").write_text("broken")
    status, out, err = review("case", "--json")
    done = json.loads(out)
    assert (status, done["record"], done["answers"][0]["evidence"][0]["source"]) == (0, "case", "case/2.html")
    assert "case/3.pdf" in done["warnings"][0]
    assert err.count("warning: not read: case/3.pdf") == 1


def test_with_each_a_bad_file_does_not_stop_the_others(review):
    Path("bad.pdf").write_text("broken")
    status, out, err = review("bad.pdf", "a.txt", "--each", "--json", "--csv", "out.csv", "--html", "out.html")
    first, second = map(json.loads, out.splitlines())
    assert (status, first["record"], second["decision"]) == (2, "bad.pdf", "met")
    assert first["error"] in err
    assert [row["status"] for row in csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())] == [
        "failed",
        "answered",
    ]
    assert "could not be read" in Path("out.html").read_text()
    assert review("a.txt", "a.txt", "--each").out.splitlines() == ["a.txt\tmet\tpets=yes"] * 2


@pytest.mark.parametrize("separator", [",", ";"])
def test_no_cell_runs_as_a_formula(review, separator):
    Path("@b.txt").write_text(FORMULA)
    review("@b.txt", "--csv", "out.csv", reply=f"Quote: {FORMULA}\nAnswer: yes")
    lines = Path("out.csv").read_text("utf-8-sig").splitlines()
    cells = [cell for row in csv.reader(lines, delimiter=separator) for cell in row]
    assert "HYPERLINK" in "".join(cells)
    assert not [cell for cell in cells if cell.strip()[:1] in ("=", "+", "-", "@")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "missing.txt: no such file"),
        (["a.txt", "--as-of", "03/04/2025"], "as_of: expected year, month and day"),
        (["a.txt", "--html", "a.txt"], "would overwrite an input"),
        ([".", "--csv", "out.csv"], "would be read as part of the record"),
        (["a.txt", "--csv", "nowhere/out.csv"], "its folder does not exist"),
    ],
)
def test_bad_input_exits_2_before_any_call(review, arguments, message):
    status, out, err = review(*arguments, reply=500)
    assert (status, out, message in err) == (2, "", True)
    assert Path("a.txt").read_text() == "Pets may be kept."


def test_the_csv_keeps_a_place_for_evidence_that_has_no_page(scripted, write):
    paged = Document("It is signed.", metadata={"page_starts": [0]})
    qa = Quoth(scripted("Quote: Pets are fine.\nQuote: It is signed.\nAnswer: yes"))
    review = qa.review(write("a.yaml", "questions: [{id: a, text: 'Is it so?'}]"), ["Pets are fine.", paged])
    assert next(csv.DictReader("".join(review_lines([review])).splitlines()))["page"] == "| 1"
