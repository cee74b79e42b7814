"""Records and corrections, with scripted models."""

import csv
import html
import json
import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from quoth.cli.queueing import add_run
from quoth.config import DEFAULT_JUDGE
from quoth.documents.examples import load_examples
from quoth.web.review_page.store import ReviewStore

pytestmark = pytest.mark.usefixtures("small_judge")
LEASE = "🏠 The lease of Ann Lee.\nNo animals may be kept. The fee is 250 euros."
# For the tests in which a "no" must be borne out, which is beyond the small judge.
REAL_JUDGE = {"judge": DEFAULT_JUDGE}
DOGS = "Quote: Dogs may be kept.\nAnswer: yes"
LIST = """
name: lease
questions:
  - {id: pets, text: "May animals be kept?"}
  - {id: dogs, text: "May dogs be kept?", when: pets}
  - {id: names, text: "Who rents it?", type: spans}
decision: {all: [pets, dogs]}
"""


def reply_to(messages):
    asked = messages[-1].text.rpartition("</document>")[2]
    return "1. Ann" if "Who" in asked else DOGS if "dogs" in asked else "Quote: No animals\nAnswer: no"


@pytest.fixture
def model(scripted):
    return scripted(reply_to)


@pytest.fixture
def start(client, model, write):
    return lambda **settings: client(model, checklists=[write("lease.yaml", LIST)], **settings)


def settled(api, path):
    while (state := api.get(path).json())["running"]:
        time.sleep(0.01)
    return state["review"]


def added(api, text=LEASE, name="lease.txt"):
    reply = api.post("/v1/records", files={"files": (name, text.encode())}, data={"checklist": "lease"})
    settled(api, path := f"/v1/records/{reply.json()['id']}")
    return path


def values(review):
    return [answer["values"] for answer in review["answers"]]


def test_a_correction_changes_the_decision_asks_what_now_applies_and_can_be_undone(start):
    path = added(api := start(**REAL_JUDGE), f"{LEASE}\nDogs may be kept.")
    assert values(settled(api, path)) == [["no"], ["not_applicable"], ["Ann"]]
    state = api.put(f"{path}/answers/pets", json={"values": ["Yes"]}).json()
    assert (state["waiting"], state["review"]["decision"]) == (["dogs"], "needs_review")
    review = settled(api, path)
    assert (values(review)[:2], review["decision"], review["answers"][0]["evidence"]) == ([["yes"]] * 2, "met", [])
    assert "corrected “May animals be kept?”: no → yes" in api.get(f"{path}/report").text
    review = api.delete(f"{path}/answers/pets").json()["review"]
    audit = [(c["action"], c["before"]["values"], c["after"]["values"]) for c in review["audit"]["corrections"]]
    assert audit == [("corrected", ["no"], ["yes"]), ("withdrawn", ["yes"], ["no"])]
    assert (review["decision"], api.get("/v1/labels").text) == ("not_met", "")


def test_a_change_made_without_seeing_the_last_one_is_refused(start):
    path = f"{added(api := start())}/answers/pets?seen=0"
    replies = [api.put(path, json={"values": []}), api.put(path, json={"values": ["no"]}), api.delete(path)]
    assert [reply.status_code for reply in replies] == [200, 409, 409]


def test_an_export_of_nothing_leaves_the_last_one_alone(start, run, write):
    added(start())
    result = run("corrections", "export", "--out", write("old.jsonl", "kept"), "--corrections", "book.db")
    assert (result.status, Path("old.jsonl").read_text()) == (2, "kept")


def test_a_person_who_finds_nothing_settles_the_answer_and_not_the_decision(start):
    path = added(api := start())
    api.put(f"{path}/answers/pets", json={"values": []})
    review = settled(api, path)
    assert (review["answers"][0]["reason"], list(review["needs_review"]), review["decision"]) == (
        "absent",
        ["dogs"],
        "needs_review",
    )
    assert api.get(path).json()["blocking"] == ["dogs", "pets"]


def test_labels_are_exported_with_evidence_in_whole_words(start, run):
    path = added(api := start())
    api.put(f"{path}/answers/pets", json={"values": ["no"]})
    api.put(f"{path}/answers/names", json={"evidence": [{"start": LEASE.index("nn Le"), "text": "nn Le"}]})
    result = run("corrections", "export", "--corrections", "book.db")
    rows = [json.loads(line) for line in result.out.splitlines()]
    assert [(row["answers"], row["evidence"]) for row in rows] == [(["no"], ["No animals"]), (["Ann Lee"], ["Ann Lee"])]
    assert (rows[0]["document"], result.out) == (LEASE, api.get("/v1/labels").text)


@pytest.mark.parametrize(
    ("question", "body", "cause"),
    [
        ("pets", {"values": ["perhaps"]}, "unknown answer"),
        ("pets", {"values": ["yes", "no"]}, "one answer"),
        ("pets", {"values": ["no"], "evidence": [{"text": "The fee is 25 euros"}]}, "not in the record"),
        ("pets", {"values": ["no"], "evidence": [{"start": 0, "text": "No animals"}]}, "not in the record"),
        ("names", {"values": ["Bo Day"]}, "not in the record"),
        ("dogs", {"values": ["no"]}, "asked only when “May animals be kept?” is yes"),
        ("cats", {"values": ["no"]}, "no such question"),
    ],
)
def test_a_correction_that_cannot_be_right_is_refused_and_changes_nothing(start, question, body, cause):
    path = added(api := start(**REAL_JUDGE))
    assert cause in api.put(f"{path}/answers/{question}", json=body).json()["error"]["message"]
    assert settled(api, path)["audit"]["corrections"] == []


def test_a_record_keeps_its_checklist_when_a_server_starts_without_it(start, client, model):
    path = added(api := start())
    api.post(f"{path}/questions", json={"question": "Who pays?"})
    before = settled(api, path)
    assert (values(before)[-1], settled(client(model, min_confidence=1), path)) == (["Ann"], before)


def test_a_failed_question_can_be_asked_again(start, model):
    model.replies = [OSError("down")]
    path = added(api := start(**REAL_JUDGE))
    assert {answer["status"] for answer in settled(api, path)["answers"]} == {"failed"}
    model.replies = [reply_to]
    api.post(f"{path}/run")
    assert settled(api, path)["decision"] == "not_met"


def test_deleting_a_record_leaves_none_of_its_words(start, run):
    path = added(api := start())
    api.put(f"{path}/answers/pets", json={"values": ["no"], "evidence": [{"text": "no animals may be kept"}]})
    id = run("corrections", "list", "--corrections", "book.db").out.split()[0]
    assert run("corrections", "delete", id, "--corrections", "book.db").status == 0
    [file] = Path().glob("book*")
    assert (api.get(path).status_code, b"animals" in file.read_bytes(), file.stat().st_mode & 0o77) == (404, False, 0)


@pytest.mark.parametrize("is_set", [False, True])
def test_corrections_are_shown_with_other_records_only_by_the_setting(start, model, is_set):
    api = start(corrections_as_examples=is_set)
    first = added(api)
    api.put(f"{first}/answers/pets", json={"values": ["no"], "evidence": [{"text": "The fee is"}]})
    model.seen.clear()
    answer = settled(api, added(api, "No animals, says Ann."))["answers"][0]
    sent = " ".join(model.prompts)
    assert ("250 euros" in sent, "Ann Lee" in sent, answer["strategy"] == "few_shot") == (is_set, False, is_set)
    api.delete(first)
    model.seen.clear()
    added(api, "No animals at all, says Ann.")
    assert "250 euros" not in " ".join(model.prompts)


def test_an_uploads_name_is_only_shown(start):
    api = start()
    assert settled(api, added(api, name="../../lease.yaml"))["audit"]["files"][0]["source"] == "lease.yaml"
    reply = api.post("/v1/records", files={"files": ("scan.pdf", b"%PDF-1.4")}, data={"question": "Who?"})
    assert reply.json()["error"]["message"].startswith("scan.pdf: ")
    assert (Path("lease.yaml").read_text(), len(api.get("/v1/records").json())) == (LIST, 1)


@pytest.mark.parametrize(("pragma", "cause"), [("user_version = 3", "newer Quoth"), ("application_id = 1", "another")])
def test_a_newer_or_foreign_file_is_refused(start, run, pragma, cause):
    added(start())
    with closing(sqlite3.connect("book.db")) as db:
        db.execute(f"PRAGMA {pragma}")
    result = run("serve", "--port", 0, "--corrections", "book.db")
    assert (result.status, cause in result.err) == (2, True)


def test_a_file_of_format_1_opens_whole(client, model, root):
    with closing(sqlite3.connect("book.db")) as db:
        db.executescript((root / "tests/cases/corrections-1.sql").read_text(encoding="utf-8"))
    [listed] = (api := client(model)).get("/v1/records").json()
    review = settled(api, f"/v1/records/{listed['id']}")
    assert (values(review), review["decision"]) == ([["no"], ["not_applicable"], ["Ann Lee"], ["Ann"]], "not_met")
    assert json.loads(api.get("/v1/labels").text)["document"] == LEASE
    assert (listed["state"], listed["decision"]) == ("done", "not_met")
    path = f"/v1/records/{listed['id']}"
    assert api.get(path).json()["trail"][0][1].startswith("Someone who gave no name corrected “Who")
    assert api.post(f"{path}/questions", json={"question": "Who else?"}).json()["added"] == ["question 1", "question 2"]


def test_servers_with_different_filters_share_a_file_and_no_record(client, model, write, run):
    lists = [write("lease.yaml", LIST)]
    acme, zeta, whole = (client(model, checklists=lists, filter=one) for one in ({"t": "acme"}, {"t": "zeta"}, None))
    path, unfiled = added(acme), added(whole)
    acme.put(f"{path}/answers/pets", json={"values": ["no"]})
    assert (zeta.get("/v1/records").json(), zeta.get("/v1/labels").text) == ([], "")
    assert (zeta.get("/v1/queue").json()["states"], zeta.get("/v1/queue/report").text.count("\n")) == ({}, 1)
    refused = [zeta.get(f"{path}{part}") for part in ("", "/text", "/report", "/sheets", "/layouts", "/pages/0/1")]
    refused += [zeta.put(f"{path}/answers/pets", json={}), zeta.delete(path), zeta.get(unfiled)]
    assert {reply.status_code for reply in refused} == {404}
    assert (len(acme.get("/v1/records").json()), len(whole.get("/v1/records").json())) == (1, 2)
    run("corrections", "assign", unfiled.rpartition("/")[2], "--filter", "t=zeta", "--corrections", "book.db")
    assert zeta.get(unfiled).is_success
    assert len(run("corrections", "list", "--filter", "t=acme", "--corrections", "book.db").out.splitlines()) == 1


def test_the_csv_says_whose_each_answer_is_and_holds_no_escape(start):
    path = added(api := start(), LEASE.replace("No animals", "No animals\x1b[2J\x07"), "a\u202e.txt")
    api.put(f"{path}/answers/pets", json={"values": ["no"], "evidence": [{"text": "No animals\x1b[2J\x07 may"}]})
    text = api.get(f"{path}/report", params={"format": "csv"}).text
    assert [row["origin"] for row in csv.DictReader(text.splitlines())] == ["person", "rule", "model"]
    assert not set(text) & set("\x1b\x07\u202e")


def test_a_corrected_number_is_read_as_data_and_decides_the_rule(client, write):
    rules = "name: lease\nquestions: [{id: fee, text: 'What is the fee?', type: number}]\ndecision: {fee: {gt: 300}}"
    path = added(api := client(None, checklists=[write("lease.yaml", rules)]), "Tenant: Ann Lee\nFee: 250 euros")
    assert settled(api, path)["decision"] == "not_met"
    for misread in ("plenty", "1 500", "9OO", "1,2OO", "1k", "200 or 4 x 90"):
        assert api.put(f"{path}/answers/fee", json={"values": [misread]}).status_code == 400
    review = api.put(f"{path}/answers/fee", json={"values": ["1.250,00 EUR"]}).json()["review"]
    assert (review["answers"][0]["data"], review["decision"]) == ([{"value": 1250, "unit": "EUR"}], "met")
    assert review["answers"][0]["reasoning"] == "read as 1250 EUR"


@pytest.mark.usefixtures("unchecked")
def test_a_quote_joins_the_evidence_and_the_same_change_twice_is_one(start):
    path = added(api := start())
    body, query = {"values": ["no"], "evidence": [{"text": "The fee is"}]}, {"seen": 0, "by": "Ida"}
    first, again = (api.put(f"{path}/answers/pets", json=body, params=query) for _ in range(2))
    assert [piece["text"] for piece in first.json()["review"]["answers"][0]["evidence"]] == ["No animals", "The fee is"]
    assert again.json() == first.json()
    other = api.put(f"{path}/answers/pets", json=body, params=query | {"by": "Jo"})
    assert (other.status_code, "Ida has changed" in other.text) == (409, True)


def test_passages_that_were_only_the_nearest_never_become_a_persons_evidence(client, write):
    rules = "name: lease\nquestions: [{id: pool, text: 'Is there a pool?', if_silent: no, terms: [pool]}]"
    path = added(api := client(None, checklists=[write("lease.yaml", rules)], **REAL_JUDGE))
    [answer] = settled(api, path)["answers"]
    assert (answer["flags"][0], bool(answer["evidence"])) == ("silence", True)
    for body in ({"values": ["no"]}, {"values": []}, {"values": ["yes"]}):
        assert api.put(f"{path}/answers/pool", json=body).json()["review"]["answers"][0]["evidence"] == []
        api.delete(f"{path}/answers/pool")


@pytest.mark.usefixtures("unchecked")
def test_every_export_says_who_changed_what_and_when_and_labels_can_still_be_learned_from(start, write):
    path, by = added(api := start()), {"by": "Ida <b>"}
    api.patch(path, json={"name": "Flat 4"}, params=by)
    api.put(f"{path}/answers/names", json={"values": ["Ann Lee"]}, params=by)
    change = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC: Ida <b> corrected “Who rents it\?”: Ann → Ann Lee"
    page, table, whole = (api.get(f"{path}/report", params={"format": one}).text for one in ("html", "csv", "json"))
    for text in (html.unescape(page), table, api.get("/v1/queue/report").text):
        assert re.search(change, text)
        assert "Ida <b> renamed the record from “lease.txt” to “Flat 4”" in text
    audit = json.loads(whole)["audit"]
    assert (audit["corrections"][0]["by"], audit["edits"][0]["after"], "<b>" in page) == ("Ida <b>", "Flat 4", False)
    assert re.match(change, json.loads(labels := api.get("/v1/labels").text)["audit"][0])
    assert load_examples(write("labels.jsonl", labels))[0].metadata == {}


@pytest.mark.usefixtures("unchecked")
def test_a_reworded_question_does_not_inherit_what_was_said_of_the_old_one(start):
    path = added(api := start())
    api.post(f"{path}/questions", json={"question": "Who pays?"})
    settled(api, path)
    api.put(f"{path}/answers/question 1", json={"values": ["The lease"]})
    refused = [api.post(f"{path}/questions", json={"question": one}) for one in (" who  PAYS", "Who rents it?")]
    refused += [api.delete(f"{path}/questions/pets")]
    assert [reply.status_code for reply in refused] == [400, 400, 404]
    api.put(f"{path}/questions/question 1", json={"question": "Who lives there?"})
    assert values(settled(api, path))[-1] == ["Ann"]
    api.delete(f"{path}/questions/question 2")
    state = api.post(f"{path}/questions", json={"question": "Who pays?"}).json()
    assert (state["added"], "corrected “Who pays?”" in state["trail"][1][1]) == (["question 3"], True)


def test_a_runs_missing_and_changed_records_show_as_such_in_the_queue(client, run, write):
    def queue():
        run("extract", "born.yaml", "a.txt", "b.txt", "c.pdf", "--each", "--out", "run")
        add_run(ReviewStore(Path("book.db")), Path("run"))
        return {one["name"]: one for one in api.get("/v1/records").json()}

    write("born.yaml", 'questions:\n  - {id: born, text: "What is the date of birth?", type: date}\n')
    write("c.pdf", "broken")
    api, text = client(), "Name: Ann\nDate of birth: {} May 1990\nWard: 4"
    for name in ("a.txt", "b.txt"):
        write(name, text.format(1))
    first = queue()
    assert {name: one["state"] for name, one in first.items()} == {
        "c.pdf": "to_check",
        "a.txt": "done",
        "b.txt": "done",
    }
    assert all(api.get(f"/v1/records/{first['c.pdf']['id']}{part}").is_success for part in ("", "/sheets", "/report"))
    assert "no result" in api.get("/v1/queue/report").text
    api.put(f"/v1/records/{first['a.txt']['id']}/answers/born", json={"values": ["9 May 1990"]}, params={"by": "Ida"})
    for name in ("a.txt", "b.txt"):
        write(name, text.format(2))
    assert len(queue()) == 4
    rows = csv.DictReader(api.get("/v1/queue/table").text.lstrip("\ufeff").splitlines())
    assert {row["record"]: (row["What is the date of birth?"], "Ida" in row["changes"]) for row in rows} == {
        "a.txt": ("1990-05-02", False),
        "a.txt (outdated: its files have changed)": ("1990-05-09", True),
        "b.txt": ("1990-05-02", False),
        "c.pdf": ("", False),
    }
