import json
import threading
import uuid
from collections import defaultdict
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from langsmith import Client

from quoth.trace_client import own_client

TIME = "2025-01-01T00:00:00Z"


class StandIn(BaseHTTPRequestHandler):
    """As much of LangSmith's API as its real client needs for traces, data sets and experiments."""

    def do_GET(self):
        address = urlsplit(self.path)
        self.server.sent += self.path.encode()
        rows = self.server.rows[address.path]
        if address.path == "/examples":
            rows = rows[int(parse_qs(address.query)["offset"][0]) :][:100]
        self._send({"instance_flags": {"zstd_compression_enabled": True}} if address.path == "/info" else rows)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.sent += body
        if self.path == "/runs/multipart":
            self.server.is_up.wait()
            form = message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body)
            for part in form.get_payload():
                _, id, *field = part.get_param("name", header="content-disposition").split(".")
                value = json.loads(part.get_payload(decode=True))
                self.server.runs[id] |= {field[0]: value} if field else {k: v for k, v in value.items() if v}
            return self._send({})
        content, path = json.loads(body), urlsplit(self.path).path.removesuffix("/bulk")
        made = {"id": str(uuid.uuid4()), "tenant_id": str(uuid.uuid4()), "created_at": TIME, "start_time": TIME}
        same = [row for row in self.server.rows[path] if path == "/sessions" and row["name"] == content["name"]]
        rows = same or [made | row for row in (content if isinstance(content, list) else [content])]
        self.server.rows[path] += [] if same else rows
        return self._send(rows if isinstance(content, list) else rows[0])

    def _send(self, content):
        body = json.dumps(content).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def langsmith(monkeypatch):
    """`sent` holds every byte, `runs` the runs by id, and `rows` whatever else was created, by path."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    server.sent, server.runs, server.rows, server.is_up = b"", defaultdict(dict), defaultdict(list), threading.Event()
    server.url, server.handle_error = f"http://127.0.0.1:{server.server_port}", lambda *arguments: None
    server.is_up.set()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("LANGSMITH_ENDPOINT", server.url)
    monkeypatch.setenv("LANGSMITH_API_KEY", "lsv2_secret_key")
    own_client.cache_clear()

    def trees():
        """For each trace, its runs in the order in which they began."""
        assert own_client().deliver()
        found = defaultdict(list)
        for run in sorted(server.runs.values(), key=lambda run: run["dotted_order"]):
            assert "parent_run_id" not in run or run["parent_run_id"] in server.runs
            found[run["trace_id"]].append(run)
        return list(found.values())

    server.trees = trees
    yield server
    server.is_up.set()
    own_client.cache_clear()
    server.shutdown()
    server.server_close()


@pytest.fixture
def host_client(langsmith):
    client = Client(info={})
    yield client
    client.close()
