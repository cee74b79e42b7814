from pathlib import Path

import pytest

from quoth import QuothError
from quoth.config import Settings, load_settings


def test_arguments_beat_variables_which_beat_the_file(monkeypatch):
    Path("quoth.toml").write_text("timeout = 1\nretries = 1\nconcurrency = 1")
    monkeypatch.setenv("QUOTH_TIMEOUT", "2")
    monkeypatch.setenv("QUOTH_RETRIES", "2")
    monkeypatch.setenv("QUOTH_ROUTES", '{"spans": "cot"}')
    settings = load_settings(timeout=3, retries=None)
    assert (settings.timeout, settings.retries, settings.concurrency) == (3, 2, 1)
    assert settings.routes == {"spans": "cot"}


def test_paths_in_a_file_are_relative_to_it():
    Path("project").mkdir()
    Path("project/q.toml").write_text('examples = "labels.jsonl"')
    assert load_settings("project/q.toml").examples == Path("project/labels.jsonl")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("timout = 1", "quoth.toml: timout: unknown setting 'timout'; did you mean 'timeout'"),
        ("timeout = -1", "quoth.toml: timeout: input should be greater than 0"),
        ("timeout =", "quoth.toml: not valid TOML"),
        ('base_url = "localhost:8000"', "expected an address"),
        ('routes = {span = "cot"}', "did you mean 'spans'"),
        ('routes = {spans = "cott"}', "did you mean 'cot'"),
    ],
)
def test_a_fault_in_the_file_is_named(content, message):
    Path("quoth.toml").write_text(content)
    with pytest.raises(QuothError, match=message):
        load_settings()


@pytest.mark.parametrize(
    ("name", "message"), [("QUOTH_STRATGY", "QUOTH_STRATEGY"), ("QUOTH_RETRIES", "integer"), ("QUOTH_ROUTES", "JSON")]
)
def test_a_fault_in_a_variable_is_named(name, message, monkeypatch):
    monkeypatch.setenv(name, "cot")
    with pytest.raises(QuothError, match=f"{name}: .*{message}"):
        load_settings()


def test_every_setting_is_documented(root):
    page = (root / "docs/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"| `{name}` |" not in page] == []


def test_a_name_that_only_begins_with_a_tilde_is_an_ordinary_path():
    assert load_settings(examples="~no such user/a.csv").examples == Path("~no such user/a.csv")


def test_an_empty_llm_sets_aside_what_goes_with_the_configured_one(write):
    write("quoth.toml", 'llm = "openai:m"\nbase_url = "http://host/v1"\ntimeout = 5\nroutes = {verdict = "cot"}')
    settings = load_settings(llm="")
    assert (settings.llm, settings.base_url, settings.routes, settings.timeout) == ("", None, {}, 5)


@pytest.mark.parametrize("path", [r"C:\Users\a.csv", r"data\labels.csv"])
def test_a_windows_path_in_double_quotes_gets_its_remedy(path, write):
    with pytest.raises(QuothError, match="backslashes in single quotes"):
        load_settings(write("quoth.toml", f'examples = "{path}"'))


@pytest.mark.parametrize(
    "line",
    [
        'llm = "openai:m"',
        'llm = "ollama:m:cloud"',
        'base_url = "http://127.0.0.1:9"',
        'embeddings = "openai:m"',
        'chroma_url = "http://127.0.0.1:9"',
        "trace_content = true",
        'cache_dir = "here"',
        'index = "../elsewhere"',
        'server_origins = ["https://other.example"]',
    ],
)
def test_a_file_that_was_only_found_cannot_choose_where_text_goes(line, write, monkeypatch):
    name = line.partition(" ")[0]
    write("quoth.toml", line)
    monkeypatch.delenv("QUOTH_CACHE_DIR")
    with pytest.raises(QuothError, match=f"sets {name}. .*--config quoth.toml"):
        load_settings()
    assert name in load_settings("quoth.toml").model_fields_set
    monkeypatch.setenv("QUOTH_CONFIG", "quoth.toml")
    assert name in load_settings().model_fields_set


def test_a_found_file_may_name_the_users_own_ollama_and_an_index_beside_it(write):
    write("quoth.toml", 'llm = "ollama:m"\nindex = "idx"')
    assert load_settings().llm == "ollama:m"


def test_a_message_does_not_repeat_a_password():
    with pytest.raises(QuothError) as raised:
        load_settings(base_url="ftp://ann:hunter2@host")
    assert "hunter2" not in str(raised.value)
