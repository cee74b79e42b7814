"""Quoth as its users get it."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import Image

from quoth.extras import MODULES

PACKAGES = "core chains checklists cli documents evals learning models prompts retrievers tools web".split()
HOST = """
import prompts, tools
from quoth import ConfigError, Quoth
from quoth.cli.app import app
from quoth.tools import locate
answer = Quoth().invoke({"question": "Who signed the lease?", "documents": ["The lease was signed by Ann Lee."]})
[verdict] = Quoth().invoke({"question": "Does she smoke?", "documents": ["She smokes daily."]}).values
print(prompts.OWNER, tools.OWNER, answer.values, tuple(locate("b", "a b")), verdict)
for command in (
    "ask Who? tools.py --llm anthropic:claude",
    "index tools.py --index idx",
    "learn tools.py --out tuned",
    "ask Who? tools.py --llm local",
    "mcp .",
    "ask Who? scan.png",
    "ask Who? tools.py --llm ollama:llama",
    "review nda tools.py --each --ray local",
    "serve",
):
    try:
        app(command.split(), standalone_mode=False)
    except ConfigError as error:
        print(error)
"""


def call(*command, **variables):
    left_out = "PYTHONPATH", "PIP_CONSTRAINT"
    environment = {name: value for name, value in os.environ.items() if name not in left_out} | variables
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    for name in PACKAGES:
        shutil.copytree(root / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(root / name, folder)
    git = [
        "git",
        "-C",
        folder,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "-c",
        "commit.gpgsign=false",
    ]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        call(*git, *arguments)
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, clone)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_and_nothing_at_the_top_level(wheel, clone):
    files = {
        file.relative_to(clone).as_posix() for name in PACKAGES for file in (clone / name).rglob("*") if file.is_file()
    }
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {f"quoth/{file.removeprefix('core/')}" for file in files}


@pytest.fixture(scope="module")
def light(clone, tmp_path_factory):
    """A new environment with Quoth from git, no extra and no constraints. The value is its folder of commands."""
    folder = tmp_path_factory.mktemp("env")
    call(sys.executable, "-m", "venv", "--without-pip", folder)
    install(folder / "bin", f"git+{clone.as_uri()}")
    return folder / "bin"


def install(commands, *arguments):
    call(sys.executable, "-m", "pip", "--python", commands / "python", "install", "--no-compile", *arguments)


def test_a_bare_install_is_light_and_answers_the_readmes_first_question(light, wheel, root):
    [site] = light.parent.glob("lib/*/site-packages")
    sizes = {file: file.stat().st_size for file in site.rglob("*") if file.is_file()}
    # Compiled, each module takes up to as much again.
    assert sum(size * (1 + (file.suffix == ".py")) for file, size in sizes.items()) < 900e6
    assert not {"torch", "transformers", "chromadb", "fastapi", "rapidocr", "ray"} & {
        one.name for one in site.iterdir()
    }
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert {file.relative_to(site).as_posix() for file in sizes if file.is_relative_to(site / "quoth")} == packed
    asked = light / "quoth", "ask", "Which medicines were stopped?", root / "examples/discharge.txt"
    # With an empty cache, the model is converted without torch too.
    assert "[[warfarin]] and [[aspirin]]" in call(*asked, QUOTH_CACHE_DIR="cache")


def test_the_wheel_works_beside_a_hosts_own_modules_and_names_each_extra_that_is_missing(light, wheel):
    call(sys.executable, "-m", "pip", "--python", light / "python", "uninstall", "-y", "quoth")
    install(light, "--no-index", wheel)
    for name in ("tools", "prompts"):
        Path(f"{name}.py").write_text("OWNER = 'host'")
    Path("host.py").write_text(HOST)
    Image.linear_gradient("L").save("scan.png")
    answered, *refused = call(light / "python", "host.py").splitlines()
    assert answered == "host host ['Ann Lee'] (2, 3) yes"
    assert [re.search(r"pip install '\.\[(\w+)\]'", line)[1] for line in refused] == sorted(MODULES)


def test_each_extra_brings_the_modules_that_are_asked_for(root):
    extras = tomllib.loads((root / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert extras["all"] == [f"quoth[{','.join(MODULES)}]"]
    assert all(find_spec(module) for modules in MODULES.values() for module in modules)
