import json
from pathlib import Path

import numpy as np
import pytest
from lxml import html

from quoth.evals import bootstrap
from quoth.evals.tallies import ratio


@pytest.fixture
def two_runs(unchecked, labelled, ask, serve):
    labelled(40)
    Path("data.jsonl").write_text(Path("data.jsonl").read_text().replace("is 1?", "is <script>1</script>?"))
    ask(serve("1. Ann"), "--out", "one")
    ask(serve("1. Ann\n2. Bo"), "--out", "both", "--repeats", 2)


def test_an_interval_is_as_wide_as_theory_says():
    right = np.random.default_rng(1).random(400) < 0.5
    drawn = bootstrap.resampled([ratio("x", one) for one in right], bootstrap.draws(400), {"x": ["x"]})["x"]
    found = bootstrap.estimate(drawn)
    assert found.value == right.mean()
    assert found.high - found.low == pytest.approx(2 * 1.96 * 0.5 / 20, rel=0.1)


def test_runs_are_paired_and_whole_documents_are_drawn(two_runs, run):
    found = json.loads(run("compare", "one", "both", "--json", "--html", "report.html").out)
    one, both = found["runs"]
    # Each document has one right and one wrong answer, so no draw of documents can differ from another.
    assert one["scores"]["exact_match_f1"] == pytest.approx({"value": 50, "low": 50, "high": 50})
    assert both["differences"]["exact_match_f1"]["low"] == pytest.approx(200 / 3 - 50)
    assert (found["documents"], both["spread"]["exact_match_f1"], both["costs"]["input_tokens"]) == (20, 0, 280)
    assert [(group["name"], group["questions"]) for group in found["by_type"] + found["by_answers"]] == [
        ("spans", 40),
        ("1", 40),
    ]
    assert "+16.67 [+16.67, +16.67] *" in run("compare", "one", "both").out

    page = html.parse("report.html")
    assert (len(page.findall(".//figure")), len(page.findall(".//table[@id='differing']/tbody/tr"))) == (4, 40)
    assert not page.findall(".//script")
    assert "Who is <script>1</script>?" in page.getroot().text_content()


def test_only_shared_questions_count_and_other_data_is_refused(labelled, ask, serve, run):
    labelled(6)
    server = serve("1. Ann")
    ask(server, "--out", "all")
    ask(server, "--out", "few", "--limit", 2)
    _, out, err = run("compare", "all", "few", "--json")
    found = json.loads(out)
    assert (found["questions"], found["differing"], "Only the 2 shared" in err) == (2, [], True)
    assert found["runs"][1]["differences"]["overlap_f1"] == {"value": 0, "low": None, "high": None}
    labelled(4)
    ask(server, "--out", "other")
    assert "other: was run on other data" in run("compare", "all", "other").err
    assert "nowhere: not a run folder" in run("compare", "nowhere").err
