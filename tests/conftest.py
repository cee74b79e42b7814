import gc
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
import urllib.request
import zlib
from collections import namedtuple
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import ctranslate2
import pytest
from huggingface_hub import snapshot_download
from hypothesis import HealthCheck, settings
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from platformdirs import user_cache_path
from pydantic import Field

from quoth import Quoth
from quoth.cli.app import main
from quoth.models.t5_int8 import Int8Runtime
from quoth.storage import Store, digest

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=100,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
Result = namedtuple("Result", "status out err")
Raw = namedtuple("Raw", "status content headers", defaults=[None])
# A worker takes the next file when it has finished one. These go first, so that none is left to run alone at the end.
SLOWEST = (
    "real_chat_model install served learn collection judge interruptions manual verdicts page ray conversion".split()
)


def pytest_addoption(parser):
    parser.addoption("--firefox", metavar="COMMAND", help="Run the browser tests in this Firefox.")


def pytest_collection_modifyitems(items):
    places = {f"test_{name}.py": place for place, name in enumerate(SLOWEST)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))
    # What has been imported stays, so no later collection needs to walk over it.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test sees the developer's settings, keys or cache, or sends a trace."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("QUOTH_", "LANGSMITH_", "LANGCHAIN_", "OPENAI_", "ANTHROPIC_", "OLLAMA_")):
                patch.delenv(name)
        folder = tmp_path_factory.mktemp("cache")
        # Each model is converted once, for all workers and all runs.
        (folder / "models").symlink_to(user_cache_path("quoth-tests", ensure_exists=True))
        if "PYTEST_XDIST_WORKER" in os.environ:
            # Torch's threads spin while they wait, on the core that the other worker needs.
            patch.setenv("OMP_WAIT_POLICY", "passive")
        patch.setenv("QUOTH_CACHE_DIR", str(folder))
        patch.setenv("XDG_DATA_HOME", str(folder / "data"))
        patch.chdir(tmp_path_factory.mktemp("start"))
        yield


@pytest.fixture(scope="session", autouse=True)
def _each_prompt_once(tmp_path_factory):
    """Many tests put the same sentences to the judge. It reads each once in a run, for all workers."""
    base = tmp_path_factory.getbasetemp()
    store = Store(base.parent if "PYTEST_XDIST_WORKER" in os.environ else base, "logits")
    first_logits = Int8Runtime.first_logits

    def remembered(runtime, sources, tokens):
        keys = [digest(str(runtime.folder.resolve()), source, tokens) for source in sources]
        new = {key: source for key, source in zip(keys, sources, strict=True) if store.get(key) is None}
        for key, row in zip(new, first_logits(runtime, list(new.values()), tokens), strict=True):
            store.put(key, row)
        return [store.get(key) for key in keys]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Int8Runtime, "first_logits", remembered)
        yield


@pytest.fixture(scope="session", autouse=True)
def _published_models_stay_loaded():
    """From test to test. A model that a test has made is freed with its last user, or the run would fill the memory."""
    published = user_cache_path("quoth-tests").resolve()

    def keeping(load):
        kept = cache(load)

        def loaded(path, **options):
            real = Path(path).resolve()
            return (kept if real.parent == published else load)(str(real), **options)

        return loaded

    with pytest.MonkeyPatch.context() as patch:
        for name in ("Translator", "Encoder"):
            patch.setattr(ctranslate2, name, keeping(getattr(ctranslate2, name)))
        yield


@pytest.fixture(scope="module", autouse=True)
def _dropped_models_are_freed():
    """The collector does not know that a few small objects in a cycle hold a model's weights and threads."""
    yield
    gc.collect()
    gc.freeze()


@pytest.fixture
def small_judge(monkeypatch):
    """For tests of wiring, which need some verdict and not the right one."""
    monkeypatch.setenv("QUOTH_JUDGE", "google/flan-t5-small")


@pytest.fixture
def unchecked(monkeypatch):
    """For tests of wiring with many answers, each of which the embedded models would otherwise read again."""
    monkeypatch.setenv("QUOTH_CHECK_ANSWERS", "false")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def reader():
    """Quoth with its defaults: the real flan-t5-base, as int8."""
    return Quoth()


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the `quoth` command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["quoth", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code, *capsys.readouterr())

    return run


class ScriptedModel(BaseChatModel):
    """Gives its replies in turn, and the last one from then on. For wiring only."""

    replies: list
    seen: list = Field(default_factory=list)

    @property
    def _llm_type(self):
        return "scripted"

    @property
    def prompts(self):
        return ["\n".join(message.text for message in messages) for messages in self.seen]

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        reply = self.replies[min(len(self.seen), len(self.replies) - 1)]
        self.seen.append(messages)
        reply = reply(messages) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        return ChatResult(generations=[ChatGeneration(message=AIMessage(reply) if isinstance(reply, str) else reply)])


@pytest.fixture
def scripted():
    return lambda *replies: ScriptedModel(replies=list(replies))


class WordEmbeddings(Embeddings):
    """Counts of hashed words, and a record of what was embedded. For wiring only."""

    def __init__(self, model="words", size=64):
        self.model, self.size, self.seen = model, size, []
        # From some words to the error that a text with them raises.
        self.faults = {}

    def embed_documents(self, texts):
        self.seen += texts
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        for words, error in self.faults.items():
            if words in text:
                raise error
        places = [zlib.crc32(word.encode()) % self.size for word in re.findall(r"\w+", text.lower())]
        return [places.count(place) + 0.01 for place in range(self.size)]


@pytest.fixture
def word_embeddings():
    return WordEmbeddings


@pytest.fixture
def indexed():
    """Quoth with the index `idx`, and no model to load for it."""

    def make(llm=None, **settings):
        return Quoth(llm, **{"index": "idx", "embeddings": WordEmbeddings(), "reranker": "none"} | settings)

    return make


@pytest.fixture
def indexing(indexed, word_embeddings, monkeypatch):
    """Lets the command use the index of `indexed`, with no model to load."""
    monkeypatch.setattr("langchain.embeddings.init_embeddings", lambda *names, **options: word_embeddings())
    for name, value in {"INDEX": "idx", "EMBEDDINGS": "word:words", "RERANKER": "none"}.items():
        monkeypatch.setenv(f"QUOTH_{name}", value)


@pytest.fixture
def write():
    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
        return Path(name)

    return write


@pytest.fixture(scope="session")
def free_port():
    def pick():
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            return probe.getsockname()[1]

    return pick


@pytest.fixture(scope="session")
def chat_model(free_port, tmp_path_factory):
    """The settings for a real model on loopback, too small to answer well."""
    folder = snapshot_download(CHAT_MODEL, allow_patterns=["*.json", "*.safetensors", "*.txt"])
    port, log = free_port(), tmp_path_factory.mktemp("serve") / "log"
    command = [Path(sys.executable).with_name("transformers"), "serve", folder, "--host", "127.0.0.1"]
    with log.open("w") as file:
        process = subprocess.Popen(
            [*command, "--port", str(port), "--device", "cpu", "--dtype", "float32"],
            stdout=file,
            stderr=file,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
        )
    try:
        for _ in range(600):
            assert process.poll() is None, log.read_text()
            try:
                urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5).close()
                break
            except OSError:
                time.sleep(0.3)
        yield {"llm": f"openai:{folder}", "base_url": f"http://127.0.0.1:{port}/v1"}
    finally:
        process.kill()
        process.wait()


class Provider(BaseHTTPRequestHandler):
    """Speaks enough of OpenAI's, Anthropic's and Ollama's protocols for their real clients."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(json.loads(body))
        self.server.headers.append(str(self.headers))
        if self.path.endswith("/embeddings") and self.server.replies == ("vectors",):
            rows = WordEmbeddings().embed_documents(self.server.requests[-1]["input"])
            return self._send(200, {"data": [{"index": n, "embedding": row} for n, row in enumerate(rows)]})
        reply = self.server.replies[min(len(self.server.requests), len(self.server.replies)) - 1]
        reply = reply() if callable(reply) else reply
        if reply is ConnectionError:
            return self.connection.close()
        if isinstance(reply, Raw):
            return self._send(*reply)
        if isinstance(reply, int):
            return self._send(reply, {"error": {"message": "out of order"}})
        text, is_whole = reply if isinstance(reply, tuple) else (reply, True)
        message, stop = {"role": "assistant", "content": text}, "stop" if is_whole else "length"
        if isinstance(text, dict):
            call = {"id": "1", "type": "function", "function": text}
            message, stop = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
        if self.path.endswith("/messages"):
            answer = {
                "id": "1",
                "type": "message",
                "role": "assistant",
                "content": [{"type": "text", "text": text}],
            }
            answer |= {"stop_reason": "end_turn" if is_whole else "max_tokens"}
            answer |= {"usage": {"input_tokens": 7, "output_tokens": 3}}
        elif self.path.endswith("/api/chat"):
            answer = {
                "message": message,
                "done": True,
                "done_reason": stop,
                "prompt_eval_count": 7,
                "eval_count": 3,
            }
        else:
            answer = {"id": "1", "choices": [{"index": 0, "message": message, "finish_reason": stop}]}
            answer |= {"usage": {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}}
        return self._send(200, answer | {"model": "m"})

    def _send(self, status, content, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(body)}
        for name, value in (usual | ({"Retry-After": 0.01} if status == 429 else {}) | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Listener(ThreadingHTTPServer):
    request_queue_size = 128


@pytest.fixture
def serve():
    """Start a provider on loopback. A reply is a text, (text, False) if cut off, a status, or a function.

    A dictionary of `name` and `arguments` calls a tool, ConnectionError hangs up, and `serve.Raw` is sent as it is.
    """
    servers = []

    def start(*replies):
        server = Listener(("127.0.0.1", 0), Provider)
        server.replies, server.requests, server.url = replies, [], f"http://127.0.0.1:{server.server_port}"
        server.headers = []
        server.handle_error = lambda *arguments: None  # a client that timed out has hung up
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    start.Raw = Raw
    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
