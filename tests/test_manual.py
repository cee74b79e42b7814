"""The docs' examples, run as they stand, in one folder and in the order of the pages.

Those that need a reader's own files or a server are only checked against the command's flags or Python's imports.
The embedded models are real, with a small judge where no verdict is printed. Hosted ones are a server on loopback.
"""

import ast
import os
import re
import shlex
import shutil
import tomllib
from glob import glob
from pathlib import Path

import pytest
import typer

from quoth import Settings
from quoth.checklists import load_checklist
from quoth.cli.app import app
from quoth.config import load_settings
from quoth.evals import experiments

pytestmark = pytest.mark.usefixtures("small_judge")
ROOT = Path(__file__).resolve().parents[1]
PAGES = [
    "README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md")),
]
NOT_RUN = re.compile(
    r"--llm local|--ray|quoth (?:serve|mcp|chat|learn|corrections)|--learned|--langsmith|--base-url|tenant="
    r"|\.pdf|\.json\b|\bhandbook --index|\btest\.jsonl|learn\(|OpenAI\(base_url"
)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, *languages):
    return [code for kind, code in re.findall(r"^```(\w*)\n(.*?)^```", text_of(page), re.M | re.S) if kind in languages]


def commands(group=None, name="quoth"):
    for own, command in (group or typer.main.get_command(app)).commands.items():
        yield from commands(command, f"{name} {own}") if hasattr(command, "commands") else [(f"{name} {own}", command)]


def flags(command):
    return {flag for one in command.params for flag in (*one.opts, *one.secondary_opts) if flag.startswith("-")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(ROOT / "examples", tmp_path_factory.mktemp("manual") / "examples").parent


@pytest.fixture(scope="module")
def printed():
    """What each command printed, so that one that stands on two pages is run once."""
    return {}


@pytest.fixture(autouse=True)
def _surroundings(_own_folder, folder, serve, monkeypatch):
    url = serve("Answer: not stated").url
    for name, value in {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "key", "OLLAMA_HOST": url}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.chdir(folder)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh", "console")])
def test_the_commands_work(page, run, printed, monkeypatch):
    if page == "docs/evaluation.md":
        monkeypatch.setenv("QUOTH_CHECK_ANSWERS", "false")
    known = dict(commands())
    for block in blocks(page, "sh", "console"):
        for line in re.findall(r"\bquoth [a-z]+\b[^>&#\n]*", block.replace("\\\n", " ")):
            name = next(name for name in known if line.startswith(name))
            assert set(re.findall(r"(?<= )--?[a-z][\w-]*", line)) <= flags(known[name]), line
            words = tuple(path for word in shlex.split(line)[1:] for path in sorted(glob(word)) or [word])  # noqa: PTH207
            if page != "docs/measurements.md" and not NOT_RUN.search(line) and words not in printed:
                status, printed[words], err = run(*words)
                assert status == 0, (line, err)
            if shown := block.partition(f"$ {line}\n")[2].strip():
                # The confidence, at the end, differs a little between processors.
                assert printed[words].startswith(shown.rstrip("0123456789"))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_python_gives_what_its_comments_say(page, capsys, monkeypatch):
    if page == "README.md":
        monkeypatch.delenv("QUOTH_JUDGE")
    for block in blocks(page, "python"):
        names = {}
        for statement in ast.parse(block).body:
            code, comment = ast.unparse(statement), block.split("\n")[statement.end_lineno - 1].partition("  # ")[2]
            if NOT_RUN.search(block) and not isinstance(statement, ast.Import | ast.ImportFrom):
                continue
            if isinstance(statement, ast.Expr) and comment:
                capsys.readouterr()
                value = eval(code, names)
                assert (capsys.readouterr().out.strip() or repr(value)) == comment
            else:
                exec(code, names)


def test_the_settings_checklists_and_experiments_load(write):
    for block in (block for page in PAGES for block in blocks(page, "toml")):
        assert load_settings(write("sample.toml", block)).model_fields_set >= tomllib.loads(block).keys()
    assert load_checklist(write("sample.yaml", blocks("docs/checklists.md", "yaml")[0])).decision
    assert experiments.load(str(write("sample.yaml", blocks("docs/evaluation.md", "yaml")[0]))).rows


def test_the_references_have_every_command_flag_and_setting():
    reference = text_of("docs/commands.md")
    names = {name for own, command in commands() for name in (own, *flags(command))}
    assert {name for name in names if not re.search(f"`{name}[ `]", reference)} == set()
    settings = text_of("docs/settings.md").partition("## The cache")[0]
    assert set(re.findall(r"^\| `(\w+)`", settings, re.M)) == set(Settings.model_fields)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = os.path.normpath(Path(page).parent / target) if target else page
        assert (ROOT / linked).exists(), target
        headings = re.findall(r"^#+ (.*)", text_of(linked), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], (target, anchor)
