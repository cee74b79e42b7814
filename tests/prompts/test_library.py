import hashlib
import json
from pathlib import Path

import pytest

from quoth import Quoth, QuothError

ASKED = {"question": "Who?", "documents": ["Ann."]}


def write(name, content):
    file = Path("mine") / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content)


def test_a_published_version_never_changes(root):
    """To change a prompt, add a version, and add its hash to published.json."""
    files = (root / "prompts").glob("*/*.yaml")
    hashes = {f"{f.parent.name}@{f.stem}": hashlib.sha256(f.read_text().encode()).hexdigest() for f in files}
    assert hashes == json.loads((root / "tests/prompts/published.json").read_text())


def test_the_highest_own_version_is_used_unless_one_is_pinned(scripted):
    write("zero_shot/v2.yaml", "system: Two.")
    write("zero_shot/v10.yaml", "system: Ten {{braces}}.")
    for pinned, label, start in [
        (None, "v10", "Ten {braces}."),
        ("v2", "v2", "Two."),
        ("v1", "v1", "You answer"),
    ]:
        model = scripted("1. Ann")
        answer = Quoth(model, prompt_dir="mine", prompt_versions=pinned and {"zero_shot": pinned}).invoke(ASKED)
        assert answer.prompt == f"zero_shot@{label}"
        assert model.prompts[0].startswith(start)


def test_an_own_file_cannot_pass_for_a_published_version(scripted):
    write("zero_shot/v1.yaml", "system: Mine.")
    assert Quoth(scripted("1. Ann"), prompt_dir="mine").invoke(ASKED).prompt == "zero_shot@v1+custom"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cott/v2.yaml", "system: x", "did you mean 'cot'"),
        ("cot/v2.yaml", "sytem: x", "did you mean 'system'"),
        ("cot/v2.yaml", "system: [", "not valid YAML"),
        ("cot/v2.yaml", "- a", "expected names of parts"),
        ("cot/v2.yaml", "user: Say {question}", r"\{document\} is missing"),
        ("cot/v2.yaml", "user: Say {question.__class__} {document}", "unknown field"),
        ("cot/v2.yaml", "user: Say {question} {document", "brace is not closed"),
    ],
)
def test_a_faulty_file_is_named(name, content, message):
    write(name, content)
    with pytest.raises(QuothError, match=f"{name}[:,] .*{message}"):
        Quoth(prompt_dir="mine")


def test_a_version_that_does_not_exist_is_refused():
    with pytest.raises(QuothError, match="cot has no version 'v9'; use v1"):
        Quoth(prompt_versions={"cot": "v9"})
