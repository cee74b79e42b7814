"""Whatever three tenants do to one index, none sees another's text or file name, or loses a document of its own."""

import json
import random
import re
import shutil
from itertools import count
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from quoth.web.server.app import create_app
from quoth.web.service import Service

TENANTS = ("acme", "bolt", "zeta")
QUESTION = "Which code words are there?"


class World:
    """`files` has each tenant's files on the disk, and `owed` the words that its index must hold."""

    def __init__(self, qa, run, provider, seed):
        self.qa, self.run, self.provider, self.draw, self.numbers = qa, run, provider, random.Random(seed), count()
        self.files, self.owed = {tenant: {} for tenant in TENANTS}, {tenant: set() for tenant in TENANTS}
        self.staged = {}
        self.homes = {tenant: Path("all", tenant) for tenant in TENANTS}
        for tenant, home in self.homes.items():
            home.mkdir(parents=True)
            self.write(tenant)
            self.index(tenant, labelled=True)

    def word(self, tenant):
        return f"{tenant}{next(self.numbers)}x"

    def add(self, path, tenant):
        if self.draw.random() < 0.5:
            self.qa.index.add(path, metadata=tenant and {"tenant": tenant}, quiet=True)
        else:
            self.run("index", path, *(["--metadata", f"tenant={tenant}"] if tenant else []))

    def write(self, tenant):
        word = self.word(tenant)
        file = self.homes[tenant] / f"{self.draw.choice([word, 'lease'])}.txt"
        file.write_text(f"The code word is {word}.")
        self.owed[tenant].discard(self.files[tenant].get(file))
        self.files[tenant][file] = word

    def index(self, tenant, labelled=None):
        labelled = self.draw.random() < 0.5 if labelled is None else labelled
        self.add(self.homes[tenant], tenant if labelled else None)
        self.owed[tenant] |= {
            word for file, word in self.files[tenant].items() if file.is_relative_to(self.homes[tenant])
        }

    def index_all(self, tenant):
        self.add(Path("all"), None)
        for own, files in self.files.items():
            self.owed[own] |= set(files.values())

    def stage(self, tenant):
        """Each tenant's upload has the same name and folder, and is deleted when it is indexed."""
        Path("stage").mkdir(exist_ok=True)
        word = self.word(tenant)
        Path("stage/upload.txt").write_text(f"The code word is {word}.")
        self.add(Path("stage"), tenant)
        Path("stage/upload.txt").unlink()
        self.owed[tenant].discard(self.staged.get(tenant))
        self.staged[tenant] = word
        self.owed[tenant].add(word)

    def known_file(self, tenant):
        return self.draw.choice(
            [None, *(file for file, word in self.files[tenant].items() if word in self.owed[tenant])]
        )

    def move(self, tenant):
        if file := self.known_file(tenant):
            folder = self.draw.choice([file.parent, self.homes[tenant] / "old", Path("all/archive")])
            folder.mkdir(exist_ok=True)
            self.files[tenant][file.rename(folder / f"{self.word(tenant)}.txt")] = self.files[tenant].pop(file)
            self.index_all(tenant)

    def rename_folder(self, tenant):
        self.index(tenant)
        old, new = self.homes[tenant], Path("all", self.word(tenant))
        if any(old.rglob("*.txt")):
            self.homes[tenant] = Path(shutil.move(old, new))
            self.files[tenant] = {
                new / file.relative_to(old) if file.is_relative_to(old) else file: word
                for file, word in self.files[tenant].items()
            }
            self.index(tenant, labelled=False)

    def delete(self, tenant):
        if file := self.known_file(tenant):
            file.unlink()
            self.owed[tenant].discard(self.files[tenant].pop(file))

    def remove(self, tenant):
        if file := self.known_file(tenant):
            assert self.run("index", file, "--remove", "--filter", f"tenant={tenant}").out == "1 removed.\n"
            file.unlink()
            self.owed[tenant].discard(self.files[tenant].pop(file))

    def link(self, tenant):
        if file := self.known_file(self.draw.choice([other for other in TENANTS if other != tenant])):
            (link := self.homes[tenant] / "link.txt").symlink_to(file.absolute())
            self.draw.choice([self.index, self.index_all])(tenant)
            link.unlink()

    def ask(self, tenant):
        """Returns all that the tenant and the chat model are shown."""
        own, qa = {"tenant": tenant}, self.qa

        def served():
            with TestClient(create_app(Service(qa, (), own)), base_url="http://localhost") as api:
                chat = {"messages": [{"role": "user", "content": QUESTION}]}
                return (
                    api.post("/v1/chat/completions", json=chat).text
                    + api.post("/v1/search", json={"query": "code"}).text
                )

        flags = ["--filter", f"tenant={tenant}", "--json", "--llm", "openai:m", "--base-url", self.provider.url]
        ways = [
            lambda: qa.invoke(QUESTION, filter=own),
            lambda: qa.bind(filter=own).batch([QUESTION]),
            lambda: self.run("ask", QUESTION, *flags),
            lambda: qa.as_chat().invoke(QUESTION, filter=own),
            lambda: qa.as_tool(filter=own).invoke(QUESTION),
            served,
        ]
        self.provider.requests.clear()
        return f"{self.draw.choice(ways)()!r} {json.dumps(self.provider.requests)}"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.usefixtures("unchecked")
def test_no_tenant_sees_anothers_text_or_loses_its_own(seed, indexed, indexing, run, serve, monkeypatch):
    monkeypatch.setenv("QUOTH_INDEX_PASSAGES", "100")
    provider = serve(lambda: "\n".join(f"1. {w}" for w in re.findall(r"is (\w+\d+x)", str(provider.requests[-1]))))
    world = World(indexed("openai:m", base_url=provider.url), run, provider, seed)
    steps = "write write index index_all stage stage move rename_folder delete remove link".split()
    for step in world.draw.sample(steps * 2, 2 * len(steps)):
        getattr(world, step)(world.draw.choice(TENANTS))
        for tenant in TENANTS:
            shown = world.ask(tenant)
            assert not [other for other in TENANTS if other != tenant and other in shown], step
            assert not [word for word in world.owed[tenant] if word not in shown], step
