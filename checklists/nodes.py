"""YAML as text, lists and mappings that know their line. A bare `yes` stays the text "yes"."""

from collections.abc import Collection
from dataclasses import dataclass

import yaml

from quoth.documents.files import check_encodable
from quoth.errors import InputError, at, unknown

MAX_NODES, MAX_DEPTH = 50_000, 40


@dataclass(frozen=True)
class Node:
    place: str
    value: "str | list[Node] | list[tuple[Node, Node]]"
    is_mapping: bool = False

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def text(self, what: str) -> str:
        if not isinstance(self.value, str):
            raise self.fault(f"{what} must be text; put it in quote marks if it holds a colon or brackets.")
        if not self.value.strip():
            raise self.fault(f"{what} is empty.")
        with at(self.place):
            check_encodable(self.value, what)
        return " ".join(self.value.split())

    def items(self, what: str) -> list["Node"]:
        """A list. One value alone is a list of one."""
        if isinstance(self.value, str) or self.is_mapping:
            return [self]
        if not self.value:
            raise self.fault(f"{what} is empty.")
        return [item for item in self.value if isinstance(item, Node)]

    def pairs(self, what: str, *, any_case: bool = True) -> list[tuple["Node", "Node"]]:
        if not self.is_mapping:
            raise self.fault(f"{what} must be names with values, such as `name: value`.")
        pairs = [pair for pair in self.value if isinstance(pair, tuple)]
        seen = set()
        for key, _ in pairs:
            if (name := key.text("a name").lower() if any_case else key.text("a name")) in seen:
                raise key.fault(f"{name!r} is given twice.")
            seen.add(name)
        return pairs

    def fields(self, what: str, known: Collection[str], required: Collection[str] = ()) -> dict[str, "Node"]:
        """The fields that have a value, by lower-case name."""
        found = {}
        for key, value in self.pairs(what):
            name = key.text("a name").lower().replace("-", "_")
            if name not in known:
                hint = " Text with a comma needs quote marks between { and }." if " " in name else ""
                raise key.fault(unknown("field", key.value, known) + hint)
            if value.value != "":
                found[name] = value
        for name in required:
            if name not in found:
                raise self.fault(f"{what} has no `{name}`.")
        return found


def read(text: str, source: str) -> Node:
    remaining = MAX_NODES

    def convert(node: yaml.Node, depth: int) -> Node:
        nonlocal remaining
        place = f"{source}, line {node.start_mark.line + 1}"
        # Aliases let a few lines stand for millions of nodes, or for themselves.
        if (remaining := remaining - 1) < 0 or depth > MAX_DEPTH:
            raise InputError(f"{place}: past the limit of {MAX_NODES:,} values or {MAX_DEPTH} levels of nesting.")
        if isinstance(node, yaml.MappingNode):
            return Node(place, [(convert(k, depth + 1), convert(v, depth + 1)) for k, v in node.value], True)
        if isinstance(node, yaml.SequenceNode):
            return Node(place, [convert(item, depth + 1) for item in node.value])
        return Node(place, "" if node.tag.endswith(":null") else node.value)

    try:
        # Text pasted from a page or a word processor brings no-break spaces, which YAML does not take for spaces.
        root = yaml.compose(text.replace("\u00a0", " "), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Text that holds ? or : or a comma needs quote marks." * (
            "?" in str(error.problem) or "mapping values" in str(error.problem)
        )
        raise InputError(f"{source}{line}: not valid YAML: {error.problem}.{hint}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{source}: not valid YAML: {' '.join(str(error).split())}") from error
    except RecursionError:
        raise InputError(f"{source}: past the limit of {MAX_DEPTH} levels of nesting.") from None
    if root is None:
        raise InputError(f"{source}: the checklist is empty.")
    return convert(root, 0)
