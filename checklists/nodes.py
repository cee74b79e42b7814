"""YAML as text, lists and mappings that know their line. A bare `yes` stays the text "yes"."""

from collections.abc import Collection
from dataclasses import dataclass

import yaml

from quoth.documents.files import check_encodable
from quoth.errors import InputError, at, unknown
from quoth.yaml_files import composed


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
    def convert(node: yaml.Node) -> Node:
        place = f"{source}, line {node.start_mark.line + 1}"
        if isinstance(node, yaml.MappingNode):
            return Node(place, [(convert(key), convert(value)) for key, value in node.value], True)
        if isinstance(node, yaml.SequenceNode):
            return Node(place, list(map(convert, node.value)))
        return Node(place, "" if node.tag.endswith(":null") else node.value)

    if (root := composed(text, source)) is None:
        raise InputError(f"{source}: the checklist is empty.")
    return convert(root)
