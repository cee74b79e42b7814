"""Load `<name>/<version>.yaml`: a mapping from the name of a part to its template."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Formatter

import yaml

from quoth.errors import ConfigError, InputError, at, unknown
from quoth.yaml_files import read_yaml

BUILT_IN = Path(__file__).parent
# A template that drops one of these would run, and answer something that was not asked.
_ESSENTIAL = {"document", "question", "choices", "examples"}


@dataclass(frozen=True)
class Prompt:
    label: str
    parts: Mapping[str, str]

    def fill(self, part: str, **values: str) -> str:
        """Values are inserted once and never read as a template, so their braces stay text."""
        return self.parts[part].format(**values).strip()


class PromptLibrary:
    """The version in use of every prompt: the pinned one, or else the highest, in `folder` or built in."""

    def __init__(self, folder: Path | None = None, pinned: Mapping[str, str] | None = None) -> None:
        pinned = pinned or {}
        names = sorted(file.parent.name for file in BUILT_IN.glob("*/v1.yaml"))
        for name in pinned:
            if name not in names:
                raise ConfigError(f"prompt_versions: {unknown('prompt', name, names)}")
        if folder is not None:
            _check_folder(folder, names)
        self._prompts = {name: _load(name, folder, pinned.get(name)) for name in names}

    def __getitem__(self, name: str) -> Prompt:
        return self._prompts[name]

    def __iter__(self) -> Iterator[Prompt]:
        return iter(self._prompts.values())


def _check_folder(folder: Path, names: list[str]) -> None:
    files = sorted(folder.glob("*/*.y*ml"))
    if not files:
        raise ConfigError(f"prompt_dir: {folder} holds no prompt, such as {folder / 'cot' / 'v2.yaml'}.")
    for file in files:
        if file.parent.name not in names:
            raise ConfigError(f"{file}: {unknown('prompt', file.parent.name, names)}")


def _versions(folder: Path) -> dict[str, Path]:
    return {file.stem: file for file in folder.glob("*.y*ml")}


def _load(name: str, folder: Path | None, pin: str | None) -> Prompt:
    built_in = _versions(BUILT_IN / name)
    own = _versions(folder / name) if folder else {}
    files = built_in | own
    version = pin or max(own or built_in, key=lambda v: ([int(n) for n in re.findall(r"\d+", v)], v))
    if version not in files:
        raise ConfigError(f"prompt_versions: {name} has no version {version!r}; use {' or '.join(sorted(files))}.")
    first = _published(built_in["v1"])
    parts = _read(files[version]) if version in own else _published(files[version])
    with at(str(files[version])):
        for part, template in parts.items():
            if part not in first:
                raise ConfigError(unknown("part", part, first))
            with at(part):
                _check_fields(template, _fields(first[part]))
    # A published name must always mean the published words.
    return Prompt(f"{name}@{version}{'+custom' if version in own and version in built_in else ''}", first | parts)


@cache
def _published(file: Path) -> dict[str, str]:
    return dict(yaml.load(file.read_bytes(), yaml.CSafeLoader))


def _read(file: Path) -> dict[str, str]:
    try:
        parts = read_yaml(file)
    except InputError as error:
        raise ConfigError(str(error)) from error
    if not isinstance(parts, dict) or not all(isinstance(template, str) for template in parts.values()):
        raise ConfigError(f"{file}: expected names of parts with a text each, such as `system: You are ...`.")
    return parts


def _fields(template: str) -> set[str]:
    try:
        found = [(name, spec, how) for _, name, spec, how in Formatter().parse(template) if name is not None]
    except ValueError as error:
        raise ConfigError("a brace is not closed; write {{ and }} for braces that are text.") from error
    return {name + (f"!{how}" if how else "") + (f":{spec}" if spec else "") for name, spec, how in found}


def _check_fields(template: str, offered: set[str]) -> None:
    used = _fields(template)
    if strange := sorted(used - offered):
        known = ", ".join(f"{{{name}}}" for name in sorted(offered)) or "none"
        raise ConfigError(f"unknown field {{{strange[0]}}} (known: {known}); write {{{{ and }}}} for braces.")
    if missing := sorted((offered & _ESSENTIAL) - used):
        raise ConfigError(f"the field {{{missing[0]}}} is missing.")
