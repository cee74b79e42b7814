"""The whole path on flan-t5-small: one run that is interrupted and resumed, and then put to use."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler

from quoth import ConfigError, InputError, Quoth
from quoth.cli.lessons import summary
from quoth.evals.multispanqa import score
from quoth.learning import course, job, learn, report, training
from quoth.learning.folder import Folder
from quoth.models.learned import Learned, attempt_key
from quoth.web.learning import learning_html

SMALL = "google/flan-t5-small"
PASSES, STOPPED_AT = 7, 12
STUDY = (
    "Remote sensing and image analysis help {}. Neural networks, genetic algorithms, linear regression and "
    "decision trees are compared. It was written in {}."
)
TOPICS = [
    {
        "type": "keyphrases",
        "document": STUDY.format(topic, town),
        "answers": [town, "travel"],
    }
    for topic, town in zip(
        "tides maps bees clocks kites roads wells coins ferns boats masks".split(),
        "Oslo Rome Lima Cairo Delhi Quito Bern Riga Kyiv Doha Tunis".split(),
        strict=True,
    )
]


def asked(rows):
    return [{"documents": [row["document"]], **{k: row[k] for k in ("question", "type") if k in row}} for row in rows]


def sent(run):
    return [run.inputs] if run.run_type == "llm" else [one for child in run.child_runs for one in sent(child)]


def contents(folder):
    return {file: file.stat().st_mtime_ns for file in Path(folder).rglob("*") if file.is_file() and file.name[0] != "."}


@pytest.fixture(scope="module")
def rows(orders):
    own = orders(20)
    own[0]["answers"].append("<b>pears</b>")
    return own + TOPICS


@pytest.fixture(scope="module")
def history(rows, tmp_path_factory):
    """The folder, moved from where it was written; the report; and the steps that were taken."""
    out, steps, step = tmp_path_factory.mktemp("first") / "tuned", [], training.Trainer._step

    def interrupted(trainer, *arguments):
        steps.append(trainer.state.step)
        if len(steps) == STOPPED_AT:
            trainer._save()
            raise KeyboardInterrupt
        return step(trainer, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training.Trainer, "_step", interrupted)
        patch.setattr(training, "_FIRST_ATTEMPT", 3)
        patch.setattr(course, "_FEWEST_GENERAL", 2)
        with pytest.raises(KeyboardInterrupt):
            learn(rows, out, reader=SMALL, passes=PASSES, threads=1)
        with pytest.raises(ConfigError, match="again to finish"):
            Learned(out)
        found = learn(rows, out, reader=SMALL, passes=PASSES, threads=1)
    return Path(shutil.move(out, tmp_path_factory.mktemp("second"))), found, steps


@pytest.fixture(scope="module")
def tuned(history):
    return Quoth(learned=history[0], reader=SMALL)


@pytest.fixture
def copy(history):
    return Path(shutil.copytree(history[0], "tuned"))


def test_the_model_got_better_on_its_examples_and_on_new_ones(tuned, orders):
    untuned = Quoth(reader=SMALL)
    for rows in (orders(8), orders(6, start=30)):
        before, after = (
            score([row["answers"] for row in rows], [one.values for one in qa.batch(asked(rows))])["exact_match_f1"]
            for qa in (untuned, tuned)
        )
        assert after > max(before + 30, 70)


def test_an_answer_has_real_evidence_and_says_what_ran(tuned, orders):
    [row] = orders(1, start=40)
    answer = tuned.invoke(asked([row])[0])
    assert [row["document"][piece.start : piece.end] for piece in answer.evidence] == [p.text for p in answer.evidence]
    assert (answer.prompt, answer.strategy, 0 < answer.confidence <= 1) == ("reader@v1+learned", "reader", True)
    assert tuned.model_name.startswith(f"{SMALL}+learned:")


def test_it_still_says_not_found_and_gives_single_answers(tuned):
    text = "The lease was signed by Ann Lee on a rainy morning. The rent is due on the first day of each month."
    questions = ("Who signed the lease?", "What is the dog's name?")
    one, none = tuned.batch([{"question": question, "documents": [text]} for question in questions])
    assert (one.values, none.status) == (["Ann Lee"], "not_found")


def test_the_end_of_a_long_document_is_read(tuned, orders):
    [row] = orders(1, start=41)
    text = " ".join(f"The weather on day {number} was mild and dry." for number in range(90)) + " " + row["document"]
    answer = tuned.invoke({"question": row["question"], "documents": [text]})
    assert answer.coverage == 1
    assert set(answer.values) & set(row["answers"])


def test_keyphrases_are_learned_beside_spans(tuned, history):
    text = STUDY.format("salt", "Paris")
    answer = tuned.invoke({"type": "keyphrases", "documents": [text]})
    scores = history[1].results["keyphrases"].scores
    assert scores["macro_avg_f1@5_absent"].after.value > scores["macro_avg_f1@5_absent"].before.value
    assert {"Paris", "travel"} <= set(answer.values)


def test_a_resumed_run_repeats_no_finished_step(history):
    _, found, steps = history
    assert steps == [*range(STOPPED_AT), *range(STOPPED_AT - 1, len(found.losses))]
    assert found.passes == PASSES


def test_the_folder_has_its_format_a_report_and_no_pickle(history):
    folder, found, _ = history
    manifest = json.loads((folder / "learned.json").read_text())
    assert (manifest["format"], manifest["base_model"]) == (1, SMALL)
    assert {file.suffix for file in contents(folder)} == {".json", ".html", ".bin", ".safetensors"}
    assert {file.name for file in folder.rglob("*.bin")} == {"model.bin"}
    page = (folder / "report.html").read_text()
    assert "<svg" in page
    assert "&lt;b&gt;pears" in page
    assert found.results["spans"].scores["exact_match_f1"].difference.low > 0


def test_a_manifest_of_format_1_still_fits_its_files(copy, root, orders):
    """The sample has no model, so it gets this run's. It fixes the files' names and those of the filters' features."""
    old, new = (
        json.loads(file.read_text())
        for file in (root / "tests/cases/learned-1/tuned-reader.json", copy / "learned.json")
    )
    own = {"model": new["model"], "sizes": {name: new["sizes"][name] for name in old["sizes"]}}
    (copy / "learned.json").write_text(json.dumps(old | own))
    [row] = orders(1, start=30)
    assert set(Quoth(learned=copy).invoke(asked([row])[0]).values) & set(row["answers"])


def test_feedback_comes_from_a_model_that_had_not_trained_on_the_example(tuned, rows):
    attempts = tuned.learned.attempts
    kinds = {"held out": [], "trained on": []}
    for row in rows[1:20]:
        missed = tuned.feedback_tool.invoke(row)["missed"]
        kinds["trained on" if attempt_key(row["question"], row["document"]) in attempts else "held out"].append(missed)
    assert any(attempt is not None for attempt in attempts.values())
    assert sum(map(bool, kinds["trained on"])) > len(kinds["trained on"]) / 2
    assert sum(map(bool, kinds["held out"])) < len(kinds["held out"]) / 2


def test_a_real_chat_model_is_shown_the_tuned_models_feedback(history, tuned, rows, orders, chat_model):
    held = next(r for r in rows[1:20] if attempt_key(r["question"], r["document"]) not in tuned.learned.attempts)
    prompts = []
    for learned in (history[0], None):
        qa = Quoth(**chat_model, examples=[held], learned=learned, reader=SMALL, max_tokens=16, trace_content=True)
        collector = RunCollectorCallbackHandler()
        answer = qa.invoke(asked(orders(1, start=42))[0], {"callbacks": [collector]})
        assert (answer.strategy, answer.usage.output_tokens > 0) == ("feedback", True)
        prompts.append(sent(collector.traced_runs[0])[0])
    assert prompts[0] != prompts[1]


def test_the_commands_take_the_folder_and_a_run_is_tied_to_it(run, copy, orders, jsonl):
    [row] = orders(1, start=42)
    Path("order.txt").write_text(row["document"])
    answer = json.loads(run("ask", row["question"], "order.txt", "--learned", copy, "--json").out)
    assert answer["prompt"] == "reader@v1+learned"
    command = ["eval", "custom", jsonl([row]), "--out", "run", "--learned", copy]
    assert run(*command).status == 0
    manifest = copy / "learned.json"
    manifest.write_text(manifest.read_text().replace('"span_wordings": []', '"span_wordings": ["how or why"]'))
    assert "the learned folder changed" in run(*command).err
    assert Quoth(learned=copy).prepare({"question": "Why?", "documents": ["So."]}).route.type == "spans"


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("learned.json", '{"format": 2}', "newer Quoth"),
        ("learned.json", '{"format": 1', "damaged"),
        ("model-*/tuned/model.bin", "cut", "damaged"),
    ],
)
def test_a_newer_or_damaged_folder_is_refused(file, content, message, copy):
    next(copy.glob(file)).write_text(content)
    with pytest.raises(ConfigError, match=message):
        Quoth(learned=copy)


@pytest.mark.parametrize(
    ("count", "extra", "out", "message"),
    [
        (19, "", "tuned", "labelled.jsonl: too few examples: 19"),
        (20, '{"question": "Who?"\n', "tuned", "labelled.jsonl, line 21: not valid JSON"),
        (20, "", "labelled.jsonl/tuned", "cannot be written to"),
        (20, "", "labelled.jsonl", "a file stands where a folder is needed"),
        (20, "", ".", "holds other files"),
    ],
)
def test_bad_input_exits_2_before_any_model_is_loaded(count, extra, out, message, run, orders, jsonl):
    file = jsonl(orders(count))
    file.write_text(file.read_text() + extra)
    result = run("learn", file, "--out", out, "--reader", "no/such-model")
    assert (result.status, message in result.err, list(Path().iterdir())) == (2, True, [file])


def test_an_interrupt_says_how_to_go_on(run, orders, jsonl, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(Folder, "clear_model", interrupt)
    monkeypatch.setattr("os._exit", sys.exit)
    result = run("learn", jsonl(orders(20)), "--out", "tuned", "--reader", SMALL)
    assert (result.status, "The same command goes on" in result.err) == (130, True)


@pytest.mark.parametrize("is_short", [True, False])
def test_terminal_and_page_say_that_time_ran_out_and_that_no_label_is_in_doubt(is_short, history):
    found = history[1].model_copy(update={"mistakes": [], "passes": 0.5} if is_short else {})
    for text in ("\n".join(summary(found, history[0])), learning_html(found.model_dump())):
        assert ("more --minutes" in text) == is_short
        assert ("No likely label mistakes" in text) == (not found.mistakes)


def test_a_second_writer_is_refused(copy, rows):
    with FileLock(copy / ".lock"), pytest.raises(InputError, match="another `quoth learn`"):
        learn(rows, copy)


def test_a_full_disk_at_publishing_leaves_the_earlier_model_whole(copy, monkeypatch):
    before, folder = Learned(copy).identity, Folder(copy)

    def full(*arguments):
        raise OSError(28, "No space left on device")

    def publish():
        with folder.opened():
            folder.clear_model()
            folder.publish(quoth="0", base_model="other", skills={}, span_wordings=[])

    monkeypatch.setattr("quoth.learning.folder.write_whole", full)
    with pytest.raises(InputError, match="No space left"):
        publish()
    assert Learned(copy).identity == before


@pytest.mark.parametrize("has_model", [True, False])
def test_a_result_that_is_no_better_is_not_used(has_model, history, run, jsonl, rows, monkeypatch, caplog):
    """Wiring: the assessment is that of the real run, turned into a failure."""
    found = history[1].model_copy(deep=True)
    for result in found.results.values():
        result.used = False
    if has_model:
        shutil.copytree(history[0], "tuned")
    before = contents("tuned")

    def publish(self, *_):
        self.folder.clear_model()
        self._publish(found, {}, job.Studied(), None)
        return found

    monkeypatch.setattr(job._Job, "run", publish)
    result = run("learn", jsonl(rows), "--out", "tuned")
    assert (result.status, "no better on spans" in result.out, "--learned" in result.out) == (0, True, False)
    assert "A gain can go unseen on 5 held-out examples" in result.out
    assert before.items() <= contents("tuned").items()
    assert bool(Quoth(learned="tuned").learned.manifest.skills) == has_model
    assert ("holds no model" in caplog.text) != has_model
    assert not report.Report.model_validate_json(Path(found.page).with_suffix(".json").read_text()).used
