import asyncio
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers.context import collect_runs
from langchain_core.tracers.langchain import LangChainTracer
from langsmith import configure, traceable, tracing_context

from quoth import Quoth
from quoth.trace_client import current_client, own_client

MARK = "zebrafish"
ASKED = {
    "id": MARK,
    "question": f"Who fed the {MARK}?",
    "documents": [Document(f"Ann fed the {MARK}.", metadata={"source": MARK})],
    "definitions": {MARK: MARK},
}
EXAMPLES = [{"question": f"Who saw the {MARK}?", "document": f"Bo saw a {MARK}.", "answers": ["Bo"]}]
STEPS = ["Quoth", "route", "retrieve", "gather_passages", "write_prompt", "ask_model", "parse_reply", "locate_quotes"]


def names(tree):
    return [run["name"] for run in tree]


def use_in_every_way(qa):
    """Returns how many traces that makes."""
    qa.invoke(ASKED)
    qa.batch([ASKED] * 2)
    asyncio.run(qa.ainvoke(ASKED))
    asyncio.run(qa.abatch([ASKED] * 2))
    list(qa.answer_each([ASKED] * 2))
    list(qa.with_sources([ASKED]))
    list(qa.stream(ASKED))
    return 10


@pytest.mark.parametrize("reply", [f"1. Ann\n2. {MARK} food", f"Hm, {MARK}?", RuntimeError(f"No {MARK} here")])
def test_each_question_is_one_tree_and_holds_no_text(langsmith, scripted, reply):
    with tracing_context(enabled=True):
        count = use_in_every_way(Quoth(scripted(reply)))
    trees = langsmith.trees()
    assert len(trees) == count
    for tree in trees:
        assert set(STEPS) - set(names(tree)) == ({"parse_reply"} if isinstance(reply, Exception) else set())
        assert tree[0]["extra"]["metadata"].items() >= {"strategy": "zero_shot", "prompt": "zero_shot@v1"}.items()
    assert MARK.encode() not in langsmith.sent
    assert (b"RuntimeError" in langsmith.sent) == isinstance(reply, Exception)


@pytest.mark.parametrize("trace_content", [False, True])
def test_text_is_sent_only_by_the_setting(langsmith, scripted, indexed, trace_content):
    model = scripted(f"Quote: {MARK}\nAnswer: yes")
    qa = indexed(model, examples=EXAMPLES, trace_content=trace_content)
    qa.index.add(ASKED["documents"])
    uses = [
        lambda: qa.invoke(ASKED["question"]),
        lambda: qa.as_chat().invoke([ASKED["question"], ("ai", MARK), f"And a {MARK}?"]),
        lambda: asyncio.run(qa.as_chat().ainvoke([ASKED["question"], ("ai", MARK), f"And a {MARK}?"])),
        lambda: qa.index.search(MARK),
        lambda: asyncio.run(qa.index.as_retriever().ainvoke(MARK)),
        lambda: qa.feedback_tool.invoke(EXAMPLES[0]),
        lambda: qa.review("spine-imaging", ASKED["documents"]),
        lambda: qa.invoke(ASKED | {"type": "keyphrases"}),
        lambda: qa.invoke(ASKED | {"strategy": "vote"}),
        lambda: qa.invoke(ASKED | {"strategy": "label_induced"}),
        lambda: qa.batch([ASKED | {"type": MARK}], return_exceptions=True),
    ]
    for number, use in enumerate(uses, 1):
        langsmith.sent = b""
        with tracing_context(enabled=True):
            use()
        assert len(langsmith.trees()) == number
        assert (MARK.encode() in langsmith.sent) == trace_content
    assert {"EnsembleRetriever", "BM25Retriever", "select_examples", "t5_feedback"} <= set(names(langsmith.trees()[0]))


@pytest.mark.parametrize("kind", ["traceable", "runnable", "callback"])
def test_inside_a_hosts_trace_the_steps_hang_in_its_tree_without_text(langsmith, host_client, kind):
    # This model counts its replies among its parameters.
    qa = Quoth(FakeListChatModel(responses=[f"1. {MARK}"]))

    def host(greeting):
        return qa.batch([ASKED] * 2)[0].status

    if kind == "callback":
        RunnableLambda(host).invoke("hello", {"callbacks": [LangChainTracer(client=host_client)]})
    else:
        with tracing_context(enabled=True, client=host_client):
            traceable(host)("hello") if kind == "traceable" else RunnableLambda(host).invoke("hello")
    host_client.flush()
    [tree] = langsmith.trees()
    assert (tree[0]["name"], names(tree).count("locate_quotes")) == ("host", 2)
    assert {langsmith.runs[run["parent_run_id"]]["name"] for run in tree if run["name"] == "zero_shot"} == {
        "run_strategy"
    }
    assert (b"hello" in langsmith.sent, MARK.encode() in langsmith.sent) == (True, False)


def test_other_callbacks_see_everything(langsmith, scripted):
    with tracing_context(enabled=True), collect_runs() as collector:
        Quoth(scripted("1. Ann")).invoke(ASKED)
    assert collector.traced_runs[0].inputs["question"] == ASKED["question"]
    assert len(langsmith.trees()) == 1


@pytest.mark.parametrize("enabled", [None, False, "local"])
def test_with_tracing_off_no_run_is_sent(langsmith, scripted, enabled):
    with tracing_context(enabled=enabled):
        use_in_every_way(Quoth(scripted("1. Ann"), trace_content=True))
    assert langsmith.sent in ([b"", b"/info"] if enabled else [b""])
    assert not langsmith.trees()


@pytest.mark.parametrize("is_up", [True, False])
def test_the_variables_turn_tracing_on_and_a_server_that_hangs_is_left_behind(langsmith, serve, is_up):
    Path("a.txt").write_text(f"Ann fed the {MARK}.")
    if not is_up:
        langsmith.is_up.clear()
    command = [sys.executable, "-m", "quoth.cli", "ask", "Who?", "a.txt", "--llm", "openai:m"]
    command += ["--base-url", serve("1. Ann").url]
    done = subprocess.run(command, env=os.environ | {"LANGSMITH_TRACING": "true"}, capture_output=True, text=True)
    assert (done.returncode, "Ann" in done.stdout, MARK.encode() in langsmith.sent) == (0, True, False)
    assert done.stderr.strip() == (
        "" if is_up else "Some traces did not reach LangSmith; check LANGSMITH_ENDPOINT and the key."
    )
    assert len(langsmith.runs) > len(STEPS) if is_up else not langsmith.runs


def test_the_tree_is_printed_with_no_account(run, serve):
    Path("a.txt").write_text("Ann fed it.")
    status, _, err = run("ask", "Who?", "a.txt", "--trace", "--llm", "openai:m", "--base-url", serve("1. Ann").url)
    lines = [line.strip("│├└─ ").split()[0] for line in err.splitlines() if " ms" in line]
    assert (status, [name for name in lines if name in STEPS]) == (0, STEPS)
    assert "prompt=zero_shot@v1" in err


@pytest.mark.parametrize("llm", ["openai:m", "anthropic:m", "ollama:m"])
@pytest.mark.parametrize("reply", ["1. Ann", 400])
def test_a_password_in_the_address_is_never_sent(langsmith, serve, llm, reply):
    url = serve(reply).url.replace("//", "//ann:hunter2@")
    with tracing_context(enabled=True):
        Quoth(llm, base_url=url, trace_content=True).invoke(ASKED)
    assert len(langsmith.trees()) == 1
    assert b"hunter2" not in langsmith.sent


def test_a_client_that_the_host_configured_is_used(host_client):
    configure(client=host_client)
    try:
        assert current_client() is host_client
    finally:
        configure(client=None)
    assert current_client() is own_client()


def test_no_private_name_of_langsmith_is_used(root):
    source = "".join(file.read_text() for file in root.glob("core/trace_*.py"))
    assert not re.findall(r"_use_daemon_threads|\._CLIENT|_external_run_ids|__disabled", source)
