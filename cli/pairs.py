"""The values of --filter and --metadata: NAME=VALUE, or a JSON object."""

import json
import re
from collections.abc import Sequence
from typing import Any

from quoth.errors import InputError, at
from quoth.rows import parse_json

_LITERAL = re.compile(r"true|false|-?(?:0|[1-9]\d{0,17})(?:\.\d*[1-9])?")


def conditions(flags: Sequence[str] | None) -> dict[str, Any] | None:
    """All must hold. A shell has no types, so year=2024 matches the number as well as the text."""
    parts = []
    for flag in flags or ():
        with at("--filter"):
            found = _parsed(flag)
        if not flag.lstrip().startswith("{"):
            found = {name: [v, json.loads(v)] if _LITERAL.fullmatch(v) else v for name, v in found.items()}
        parts.append(found)
    return {"$and": parts} if parts else None


def metadata(flags: Sequence[str] | None) -> dict[str, Any] | None:
    merged: dict[str, Any] = {}
    with at("--metadata"):
        for name, value in (pair for flag in flags or () for pair in _parsed(flag).items()):
            if name in merged:
                raise InputError(f'{name} is given twice. For several values, write \'{{"{name}": ["a", "b"]}}\'.')
            merged[name] = value
    return merged if flags else None


def _parsed(flag: str) -> dict[str, Any]:
    if flag.lstrip().startswith("{"):
        return dict(parse_json(flag))
    name, _, value = (part.strip() for part in flag.partition("="))
    if not name or not value or name[-1] in "!<>" or value[0] == "=":
        raise InputError(f"expected NAME=VALUE or a JSON object, as in tenant=acme, not {flag!r}.")
    return {name: value}
