import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright

from quoth import Quoth
from quoth.web.server.app import create_app
from quoth.web.service import Service


@pytest.fixture(scope="module")
def browser(pytestconfig):
    with sync_playwright() as playwright:
        if firefox := pytestconfig.getoption("firefox"):
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=shutil.which(firefox))
            return
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        chromium = shutil.which("chromium")
        assert chromium, "`make test` installs Chromium."
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def client():
    """A client of a server in this process."""
    with ExitStack() as stack:

        def start(qa=None, token=None, checklists=(), filter=None, **settings):
            qa = qa if isinstance(qa, Quoth) else Quoth(qa, **{"corrections": "book.db"} | settings)
            app = create_app(Service(qa, checklists, filter), token)
            return stack.enter_context(TestClient(app, base_url="http://localhost:8000"))

        yield start


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """Start `quoth serve`. The process has its `url` and the path of its `log`."""
    processes = []

    def start(*flags):
        log = tmp_path_factory.mktemp("server") / "log"
        command = [sys.executable, "-m", "quoth.cli", "serve", "--port", "0", *map(str, flags)]
        with log.open("w") as file:
            processes.append(process := subprocess.Popen(command, stdout=file, stderr=file))
        while not (address := re.search(r"Review page: (\S+)/\n", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)
        process.url, process.log = address[1], log
        return process

    yield start
    for process in processes:
        process.kill()
        process.wait()
