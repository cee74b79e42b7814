"""Read a checklist from YAML, and refuse with its line whatever could not be asked or decided."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError
from pathlib import Path

from quoth.answers import QUESTION_TYPES, VERDICTS, QuestionType
from quoth.checklists import nodes
from quoth.checklists.brief import Brief, Part
from quoth.checklists.checklist import Checklist, Item
from quoth.checklists.conditions import OPERATORS, read_rule, spelt
from quoth.checklists.nodes import Node
from quoth.config import STRATEGIES
from quoth.documents.dates import Period
from quoth.documents.units import is_unit
from quoth.errors import InputError, at, one_of, unknown
from quoth.rows import MAX_WRITTEN_BYTES, read_text

MAX_QUESTIONS = 500
_FOLDER = Path(__file__).parent
_FIELDS = ("name", "version", "description", "role", "definitions", "abbreviations", "questions", "decision")
_VERDICT_FIELDS = ("if_silent", "statement", "unless", "opposites", "parts")
_QUESTION_FIELDS = (
    "id",
    "text",
    "type",
    "choices",
    "when",
    "strategy",
    "look_back",
    "terms",
    "unit",
    "fields",
    *_VERDICT_FIELDS,
)
_INNER_FIELDS = ("id", "text", "type", "choices", "unit")


def built_in() -> list[str]:
    return sorted(file.stem for file in _FOLDER.glob("*.yaml"))


def load_checklist(source: str | os.PathLike[str] | Checklist) -> Checklist:
    """A built-in checklist by its name, or a YAML file."""
    if isinstance(source, Checklist):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a checklist's name, its path or a Checklist, not {type(source).__name__}.")
    file = Path(source)
    if isinstance(source, str) and source.lower() in built_in():
        file = _FOLDER / f"{source.lower()}.yaml"
    elif not file.suffix and not os.path.exists(file):  # noqa: PTH110 (Path raises on a long name)
        raise InputError(f"{unknown('checklist', str(source), built_in())} Or give the path of a YAML file.")
    return parse_checklist(read_text(file, max_bytes=MAX_WRITTEN_BYTES), str(file), file.stem)


def parse_checklist(text: str, place: str, name: str) -> Checklist:
    """`place` is for messages, and `name` serves if the text gives none."""
    if len(text) > MAX_WRITTEN_BYTES:
        raise InputError(f"{place}: larger than the limit of {MAX_WRITTEN_BYTES // 1_000_000} MB.")
    return replace(_checklist(nodes.read(text, place), name, hashlib.sha256(text.encode()).hexdigest()[:12]), text=text)


def _checklist(root: Node, name: str, digest: str) -> Checklist:
    fields = root.fields("a checklist", _FIELDS, required=["questions"])
    shared = Brief(_text(fields, "role"), _glossary(fields, "definitions"), _glossary(fields, "abbreviations"))
    listed = fields["questions"].items("`questions`")
    if len(listed) > MAX_QUESTIONS:
        raise listed[MAX_QUESTIONS].fault(f"more than the limit of {MAX_QUESTIONS} questions.")
    items: dict[str, Item] = {}
    conditions: dict[str, Node] = {}
    for node in listed:
        given = node.fields("a question", _QUESTION_FIELDS, required=["id", "text"])
        item = _item(given, shared)
        if item.id.lower() in map(str.lower, items):
            raise given["id"].fault(f"the id {item.id!r} is given twice.")
        items[item.id] = item
        conditions |= {item.id: given["when"]} if "when" in given else {}
    # A question that is skipped is not_applicable, whatever its choices.
    possible = {
        id: replace(item, choices=(*item.choices, *["not_applicable"] * (id in conditions)))
        for id, item in items.items()
    }
    checklist = Checklist(
        _text(fields, "name") or name,
        tuple(
            replace(i, when=read_rule(conditions[id], possible)) if id in conditions else i for id, i in items.items()
        ),
        read_rule(fields["decision"], possible) if "decision" in fields else None,
        _text(fields, "description") or "",
        "+".join(filter(None, [_text(fields, "version"), digest])),
    )
    try:
        list(checklist.rounds())
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise conditions[cycle[0]].fault(f"`when` goes round in a cycle: {' needs '.join(cycle)}.") from None
    return checklist


def _item(fields: Mapping[str, Node], shared: Brief) -> Item:
    id = fields["id"].text("`id`")
    if not re.fullmatch(r"\w[\w.-]{0,63}", id) or id.lower() in OPERATORS:
        raise fields["id"].fault(f"an id is up to 64 letters, digits, _ - or . and not {', '.join(OPERATORS)}.")
    kind, choices = _choices(fields)
    strategy = None
    if "strategy" in fields:
        name = fields["strategy"].text("`strategy`")
        with at(fields["strategy"].place):
            strategy = one_of("strategy", name, STRATEGIES)
    for name in _VERDICT_FIELDS:
        if name in fields and not (kind == "verdict" and {"yes", "no"} <= set(choices)):
            raise fields[name].fault(f"`{name}` is for questions whose choices are yes and no.")
    brief = replace(
        shared,
        terms=_texts(fields, "terms"),
        statement=_text(fields, "statement"),
        unless=_texts(fields, "unless"),
        opposites=_texts(fields, "opposites"),
        parts=tuple(map(_part, fields["parts"].items("`parts`"))) if "parts" in fields else (),
        silence_means_no="if_silent" in fields and _means_no(fields["if_silent"]),
        look_back=_period(fields["look_back"]) if "look_back" in fields else None,
    )
    if (unit := _text(fields, "unit")) and not (kind == "number" and is_unit(unit)):
        cause = f"{unit!r} is not a known unit" if kind == "number" else "only the type number takes a unit"
        raise fields["unit"].fault(f"{id}: {cause}.")
    if "fields" in fields and kind != "spans":
        raise fields["fields"].fault(f"{id}: `fields` are asked for each value of a question of the type spans.")
    listed = fields["fields"].items("`fields`") if "fields" in fields else []
    own = tuple(_item(node.fields("a field", _INNER_FIELDS, required=["id", "text"]), shared) for node in listed)
    if len({"name", *(one.id for one in own)}) <= len(own):
        raise fields["fields"].fault(f"{id}: its fields need ids that differ from each other and from `name`.")
    return Item(id, fields["text"].text("`text`"), kind, choices, None, strategy, brief, unit, own)


def _choices(fields: Mapping[str, Node]) -> tuple[QuestionType, tuple[str, ...]]:
    kind = None
    if "type" in fields:
        name = fields["type"].text("`type`")
        with at(fields["type"].place):
            kind = one_of("type", name, [kind for kind in QUESTION_TYPES if kind != "keyphrases"])
    if "choices" not in fields:
        if kind == "choice":
            raise fields["type"].fault("a choice needs `choices`.")
        return (kind, ()) if kind and kind != "verdict" else ("verdict", VERDICTS)
    choices, node = _texts(fields, "choices"), fields["choices"]
    plain = tuple(map(spelt, choices))
    if kind not in (None, "verdict", "choice"):
        raise node.fault(f"`choices` cannot be used with the type {kind}.")
    if len(set(plain)) < max(len(plain), 2):
        raise node.fault("`choices` must be two or more different options, such as [yes, no].")
    if set(plain) <= set(VERDICTS):
        return "verdict", plain
    if kind == "verdict":
        raise node.fault(f"the choices of a verdict are among {', '.join(VERDICTS)}.")
    return "choice", choices


def _part(node: Node) -> Part:
    fields = node.fields("a part", ("text", "terms", "unless"), ["text"]) if node.is_mapping else {"text": node}
    return Part(fields["text"].text("a part"), _texts(fields, "terms"), _texts(fields, "unless"))


def _means_no(node: Node) -> bool:
    if (value := spelt(node.text("`if_silent`"))) not in ("no", "not_found"):
        raise node.fault(f"`if_silent` is no or not_found, not {node.value!r}.")
    return value == "no"


def _period(node: Node) -> Period:
    period = Period.parse(node.text("`look_back`"))
    if not period or not period.count:
        raise node.fault(f"`look_back` is a number with days, weeks, months or years, not {node.value!r}.")
    return period


def _text(fields: Mapping[str, Node], name: str) -> str | None:
    return fields[name].text(f"`{name}`") if name in fields else None


def _texts(fields: Mapping[str, Node], name: str) -> tuple[str, ...]:
    items = fields[name].items(f"`{name}`") if name in fields else []
    return tuple(item.text(f"each of `{name}`") for item in items)


def _glossary(fields: Mapping[str, Node], name: str) -> dict[str, str]:
    pairs = fields[name].pairs(f"`{name}`", any_case=False) if name in fields else []
    return {term.text("a term"): meaning.text(f"the meaning of {term.value!r}") for term, meaning in pairs}
