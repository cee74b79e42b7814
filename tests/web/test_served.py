"""`quoth serve` as a process, with the real reader and clients: a browser, OpenAI's, schemathesis, the examples."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import openai
import pytest
from playwright.sync_api import expect

from quoth import Quoth
from quoth.learning import learn

TOKEN = "a-long-enough-token"
SMALL = {"reader": "google/flan-t5-small", "judge": "google/flan-t5-small"}
MARKUP = '😀 <script>document.title = "ran"</script><img src=x> &amp; The lease was signed by <b>Ann Lee</b>.'
LIST = """
name: lease
questions:
  - {id: signed, text: "Who signed the lease?", type: spans}
  - {id: pets, text: "May pets be kept in the flat?", choices: [yes, no]}
  - {id: pool, text: "What is the depth of the swimming pool?", type: spans}
decision: pets
"""
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def server(started, root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    Quoth(index=folder / "idx").index.add(root / "examples/handbook")
    (folder / "lease.yaml").write_text(LIST)
    (folder / "quoth.toml").write_text("index = 'idx'\ncorrections = 'book.db'\njudge = 'google/flan-t5-base'")
    return started("--config", folder / "quoth.toml", "--checklist", folder / "lease.yaml", "--token", TOKEN)


@pytest.fixture
def page(browser, server):
    """Fails if it reaches another address or its script throws."""
    context, faults = browser.new_context(viewport={"width": 1200, "height": 700}), []
    page = context.new_page()
    page.on("request", lambda sent: sent.url.startswith((server.url, "blob:", "data:")) or faults.append(sent.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.add_init_script("localStorage.setItem('reviewer', 'Ida')")
    page.goto(server.url)
    page.get_by_role("dialog").locator("input").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator("#checklist")).to_contain_text("lease")
    yield page
    context.close()
    assert faults == []


def drag_over(page, words):
    """Select `words` in the record with the mouse."""
    edges = """(words) => {
        const node = [...document.querySelectorAll("#record .text")].find((one) => one.textContent.includes(words));
        const range = new Range(), start = node.textContent.indexOf(words);
        range.setStart(node.firstChild, start), range.setEnd(node.firstChild, start + words.length);
        return range.getBoundingClientRect().toJSON();
    }"""
    expect(page.locator("#record .text", has_text=words)).to_be_visible()
    box = page.evaluate(edges, words)
    page.mouse.move(box["left"] + 1, box["top"] + 5)
    page.mouse.down()
    page.mouse.move(box["right"] - 1, box["top"] + 5)
    page.mouse.up()


def saved(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return download.value.path().read_text()


def test_a_pdf_is_reviewed_corrected_reloaded_exported_and_learned_from(page, browser):
    sheet = browser.new_page()
    sheet.set_content("<p>The lease was signed by Ann Lee.<p>Pets may be kept in the flat.<p>Struck out: no pets.")
    sheet.pdf(path="lease.pdf")
    page.set_input_files("#files", "lease.pdf")
    page.select_option("#checklist", "lease")
    page.get_by_role("button", name="Review", exact=True).click()
    expect(page.locator("#decision")).to_be_visible()
    assert "doubtful" in page.locator(".card").first.get_attribute("class")
    expect(page.locator(".picture img")).to_be_visible()
    expect(page.locator(".answer", has_text="Who signed").locator(".value")).to_have_text("Ann Lee")

    pets = page.locator(".answer", has_text="May pets")
    for value, decision in (("yes", "met"), ("no", "not met")):
        pets.get_by_role("button", name="Change").click()
        pets.get_by_label(value, exact=True).check()
        drag_over(page, "Struck out: no pets.")
        pets.get_by_role("button", name="Save").click()
        expect(page.locator("#decision")).to_have_text(f"Decision: {decision}")
    signed = page.locator(".answer", has_text="Who signed")
    signed.get_by_role("button", name="Change").click()
    assert signed.locator(".marks q").all_inner_texts() == ["Ann Lee"]  # and not what was selected for the pets
    page.reload()
    expect(pets.locator(".value")).to_have_text("no")
    assert pets.locator("q").all_inner_texts() == ["Struck out: no pets."]
    assert "Ida corrected “May pets" in saved(page, "Export report")

    page.get_by_role("link", name="All records").click()
    [row] = map(json.loads, saved(page, "Export labels").splitlines())
    said = {"yes": "A cat is welcome in flat {}.", "no": "No pets are allowed in flat {}."}
    others = [
        row | {"id": None, "document": text.format(n), "answers": [label], "evidence": []}
        for n in range(10)
        for label, text in said.items()
    ]
    report = learn([row, *others], "tuned", **SMALL)
    assert (report.verdicts["recurring"].examples, report.warnings) == (21, [])


def test_markup_stays_text_and_the_keyboard_is_enough(page):
    page.set_input_files("#files", {"name": "<u>a.txt", "mimeType": "text/plain", "buffer": MARKUP.encode()})
    page.get_by_label("A question of your own").fill("Who signed the <i>lease</i>?")
    page.keyboard.press("Enter")
    expect(page.locator(".value")).to_contain_text("Ann Lee")
    expect(page.locator("#record .text")).to_have_text(MARKUP)
    assert (page.locator("main img, main script, b, i, u").count(), page.title()) == (0, "<u>a.txt · Quoth")
    page.keyboard.type("j")
    assert "Ann Lee" in page.evaluate("[...CSS.highlights.get('current')].join()")
    page.keyboard.type("a")
    expect(page.locator(".answer")).to_contain_text("accepted by Ida")
    page.keyboard.type("cthe lease\n")
    expect(page.locator(".value")).to_contain_text("; The lease")
    expect(page.locator(".editor")).to_be_hidden()
    page.keyboard.type("c")
    drag_over(page, "signed")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".value")).to_contain_text("; The lease; signed")


def test_the_description_page_loads_nothing_from_outside(page, server):
    page.goto(f"{server.url}/docs")
    expect(page.get_by_text("/v1/ask", exact=True)).to_be_visible()


def example(root, name, *arguments, typed="", **variables):
    command = [sys.executable, root / "examples" / name, *arguments]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, env=os.environ | variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_openai_client_example(root, server):
    first, _, second = example(root, "openai_client.py", server.url, QUOTH_TOKEN=TOKEN).partition("Confidence")
    assert ("12 euros [1]" in first, "5 euros [1]" in second) == (True, True)


def test_the_support_bot_example(root):
    out = example(root, "support_bot.py", typed="Hello\nHow long does the crossing take?\nWho is the captain?\n")
    assert ("45 minutes [1]" in out, out.rstrip().endswith("to a colleague.")) == (True, True)


def test_the_agent_example(root, serve):
    call = {"name": "ask_documents", "arguments": '{"question": "How long does the crossing take?"}'}
    provider = serve(call, "Three quarters of an hour.")
    out = example(root, "agent.py", "openai:m", "How long?", OPENAI_BASE_URL=provider.url, OPENAI_API_KEY="none")
    assert "Evidence: '45 minutes' in on_board.txt" in out
    assert provider.requests[1]["messages"][-1]["content"].startswith("45 minutes [1]")


def test_openais_client_lists_the_model_counts_tokens_and_names_errors(server):
    client = openai.OpenAI(base_url=f"{server.url}/v1", api_key=TOKEN)
    messages = [{"role": "user", "content": [{"type": "text", "text": "How long does the crossing take?"}]}]
    with client.chat.completions.stream(model="quoth", messages=messages, stream_options={"include_usage": True}) as s:
        whole = s.get_final_completion()
    assert (whole.choices[0].message.content.startswith("45 minutes"), whole.usage.total_tokens > 0) == (True, True)
    assert [model.id for model in client.models.list()] == ["quoth"]
    with pytest.raises(openai.AuthenticationError, match="send the token"):
        client.with_options(api_key="wrong").models.list()


def test_schemathesis_finds_no_server_error(server):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--seed", "0"]
    flags = ["--checks", "not_a_server_error", "--max-examples", "10", "--phases", "fuzzing"]
    done = subprocess.run([*command, *flags, "-H", f"Authorization: Bearer {TOKEN}"], capture_output=True, text=True)
    assert (done.returncode, re.findall(r".* 500 \d+ ms", server.log.read_text())) == (0, []), done.stdout


def test_a_kill_loses_no_correction_and_sigterm_lets_the_work_finish(started, serve):
    entered, may_leave = threading.Semaphore(0), threading.Event()
    provider = serve(lambda: entered.release() or (may_leave.wait(60) and "1. Ann"))
    flags = ["--llm", "openai:m", "--base-url", provider.url, "--corrections", "book.db"]
    first = started(*flags)
    sent = httpx.post(f"{first.url}/v1/records", files={"files": ("a", b"Ann and Bo.")}, data={"question": "Who?"})
    path, acknowledged = f"/v1/records/{sent.json()['id']}", 0
    httpx.post(f"{first.url}{path}/questions", json={"question": "Who else?"})
    assert entered.acquire(timeout=60)
    threading.Timer(0.5, first.kill).start()
    with httpx.Client() as client, pytest.raises(httpx.TransportError):  # noqa: PT012
        while True:
            client.put(f"{first.url}{path}/answers/question 1", json={"values": ["Bo"]}).raise_for_status()
            acknowledged += 1

    second = started(*flags)
    state = httpx.post(f"{second.url}{path}/run").json()
    assert 0 <= len(state["review"]["audit"]["corrections"]) - acknowledged <= 1
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(
            httpx.post, f"{second.url}/v1/ask", json={"question": "Who?", "document": "Ann."}, timeout=60
        )
        assert all(entered.acquire(timeout=60) for _ in range(1 + len(state["waiting"])))
        second.send_signal(signal.SIGTERM)
        threading.Timer(0.5, may_leave.set).start()
    assert (asked.result().json()["values"], second.wait(60)) == (["Ann"], 0)
    assert b'"values":["Ann"]' in Path("book.db").read_bytes()
