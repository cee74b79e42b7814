import json
from pathlib import Path

import pytest


@pytest.fixture
def built(run, write):
    write("all/acme/lease.txt", "Flat lease\n\nThe lease was signed by Ann Lee. The rent is 900 euros a month.")
    write("all/acme/canteen.txt", "The canteen serves soup on Mondays.")
    write("all/zeta/lease.txt", "The lease was signed by Bo Day.")
    write("all/zeta/old.doc", "Not readable.")
    run("index", "all/acme", "--index", "idx", "--metadata", "tenant=acme", "--metadata", '{"year": 2024}')
    return run("index", "all", "--index", "idx", "--json")


def test_index_reports_and_search_gives_offsets(run, built):
    report = json.loads(built.out)
    assert (built.status, report["added"], report["unchanged"], report["documents"]) == (0, 1, 2, 3)
    assert "skipped all/zeta/old.doc" in built.err
    hits = json.loads(run("search", "who signed", "--index", "idx", "-k", 2, "--json").out)
    assert sorted(hit["source"] for hit in hits) == ["all/acme/lease.txt", "all/zeta/lease.txt"]
    assert all(Path(hit["source"]).read_text()[hit["start"] : hit["end"]] == hit["text"] for hit in hits)
    shown = run("search", "who signed", "--index", "idx", "--filter", "year=2024").out
    assert shown.startswith("1. all/acme/lease.txt")
    assert "Bo Day" not in shown
    assert run("index", "--remove", "--filter", "tenant=acme", "--index", "idx").out == "2 removed.\n"


def test_ask_answers_from_the_index_with_the_real_models(run, built, write):
    done = run("ask", "Who signed the lease?", "--index", "idx", "--filter", "tenant=acme", "--html", "out.html")
    assert "all/acme/lease.txt, line 3\n    The lease was signed by [[Ann Lee]]." in done.out
    assert "900 euros" in Path("out.html").read_text()
    assert "Bo Day" not in Path("out.html").read_text()
    rows = [
        {"question": "How much is the rent?"},
        {"question": "Who won the chess tournament?"},
        {"question": "Who signed the lease?", "filter": {"source": {"$under": "all/zeta"}}},
        {"question": "Does the canteen serve soup?"},
    ]
    batch = write("rows.jsonl", "\n".join(map(json.dumps, rows)))
    done = run("ask", "--batch", batch, "--index", "idx", "--filter", "tenant=acme")
    rent, chess, other, soup = (json.loads(line)["values"] for line in done.out.splitlines())
    assert ("900 euros" in rent[0], chess, other, soup) == (True, [], [], ["yes"])
    torn = json.loads(run("ask", "Who signed the lease?", "--index", "idx", "--json").out)
    assert all(name in str([torn["values"], torn["warnings"]]) for name in ("Ann Lee", "Bo Day"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "rent", "--index", "nowhere"], "nowhere: there is no index"),
        (["ask", "Who signed?", "--index", "nowhere"], "nowhere: there is no index"),
        (["search", "rent", "--index", "broken"], "broken: the index is damaged"),
        (["search", "rent", "--index", "a.doc"], "a.doc: cannot be opened as an index"),
        (["search", "rent"], "no index is set"),
        (["search", "rent", "--index", "idx", "--filter", "tenant="], "expected NAME=VALUE"),
        (["search", "rent", "--index", "idx", "--filter", "year>=3"], "expected NAME=VALUE"),
        (["index", "--index", "idx"], "give the files"),
        (["index", "missing", "--index", "idx"], "missing: no such file"),
        (["index", "a.doc", "--index", "idx"], "no file could be read"),
        (["index", "broken", "--index", "a.doc"], "a.doc: the index cannot be written"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(run, write, arguments, message):
    write("broken/index.json", "{")
    write("a.doc", "Not readable.")
    done = run(*arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
