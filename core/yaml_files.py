"""Users' YAML, within limits on its size and nesting."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from quoth.errors import InputError
from quoth.rows import MAX_WRITTEN_BYTES, read_text

MAX_NODES, MAX_DEPTH = 50_000, 40


def read_yaml(file: Path) -> Any:
    root = composed(read_text(file, max_bytes=MAX_WRITTEN_BYTES), str(file))
    with _faults(str(file)):
        return root and yaml.SafeLoader("").construct_document(root)


def composed(text: str, source: str) -> yaml.Node | None:
    """The tree of `text`, whose values are still text and know their lines."""
    remaining = MAX_NODES

    def check(node: yaml.Node, depth: int) -> None:
        nonlocal remaining
        # Aliases let a few lines stand for millions of nodes, or for themselves.
        if (remaining := remaining - 1) < 0 or depth > MAX_DEPTH:
            place = f"{source}, line {node.start_mark.line + 1}"
            raise InputError(f"{place}: past the limit of {MAX_NODES:,} values or {MAX_DEPTH} levels of nesting.")
        for item in () if isinstance(node, yaml.ScalarNode) else node.value:
            for inner in item if isinstance(item, tuple) else [item]:
                check(inner, depth + 1)

    with _faults(source):
        # Text pasted from a page or a word processor brings no-break spaces, which YAML does not take for spaces.
        root: yaml.Node | None = yaml.compose(text.replace("\u00a0", " "), yaml.SafeLoader)
    if root:
        check(root, 0)
    return root


@contextmanager
def _faults(source: str) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Text that holds ? or : or a comma needs quote marks." * (
            "?" in str(error.problem) or "mapping values" in str(error.problem)
        )
        raise InputError(f"{source}{line}: not valid YAML: {error.problem}.{hint}") from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(f"{source}: not valid YAML: {' '.join(str(error).split())}") from error
    except RecursionError:
        raise InputError(f"{source}: past the limit of {MAX_DEPTH} levels of nesting.") from None
