"""Conditions on metadata. Every retriever is held to the documents that one evaluation of them allows."""

import json
import operator
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from pydantic_core import to_jsonable_python

from quoth.errors import InputError, at, unknown

Metadata = Mapping[str, Any]
Test = Callable[[Metadata], bool]

MAX_DEPTH = 20
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_OPERATORS = ("$eq", "$ne", "$in", "$nin", *_ORDERS, "$under")


@dataclass(frozen=True)
class Filter:
    """It holds if all its `clauses` do. Filters with the same ones are equal, in whatever order they were given."""

    clauses: frozenset[str]
    matches: Test = field(compare=False, repr=False)

    @classmethod
    def of(cls, given: "Metadata | Filter | None") -> "Filter | None":
        """None for no conditions. Whatever is unclear is refused, since a guess could show another tenant's text."""
        if isinstance(given, Filter | None):
            return given
        with at("`filter`"):
            test = _all(given, 0) if given != {} else None
        return test and cls(frozenset(_clauses(plain(given))), test)

    @property
    def spelling(self) -> str:
        return " and ".join(sorted(self.clauses))

    @property
    def fixed(self) -> dict[str, Any]:
        """The names for which it allows a single value."""
        pairs = (pair for clause in self.clauses for pair in json.loads(clause).items())
        return {name: wanted for name, wanted in pairs if _kind(wanted) and name != "source"}


def both(one: Filter | None, other: Filter | None) -> Filter | None:
    if not one or not other:
        return one or other
    return Filter(one.clauses | other.clauses, lambda found: one.matches(found) and other.matches(found))


def plain(value: Any) -> Any:
    """As JSON holds it: a date, a path or a UUID becomes text."""
    try:
        return to_jsonable_python(value, fallback=str, bytes_mode="base64", inf_nan_mode="null")
    except UnicodeEncodeError:
        raise InputError("a name in the filter or metadata holds a broken character.") from None


def _clauses(conditions: Metadata) -> Iterator[str]:
    for name, wanted in conditions.items():
        if name == "$and":
            yield from (clause for part in wanted for clause in _clauses(part))
        else:
            yield json.dumps({name: wanted}, sort_keys=True)


def _all(conditions: object, depth: int) -> Test:
    if not isinstance(conditions, Mapping) or not conditions or not all(isinstance(key, str) for key in conditions):
        raise InputError('expected names of metadata with their values, such as {"tenant": "acme"}.')
    if depth > MAX_DEPTH:
        raise InputError(f"nested deeper than the limit of {MAX_DEPTH}.")
    tests = [_joined(key, v, depth) if key.startswith("$") else _field(key, v) for key, v in conditions.items()]
    return lambda metadata: all(test(metadata) for test in tests)


def _joined(word: str, parts: object, depth: int) -> Test:
    if word not in ("$and", "$or"):
        raise InputError(unknown("operator", word, ("$and", "$or")))
    if not isinstance(parts, list | tuple) or not parts:
        raise InputError(f"{word} takes a list of one or more filters.")
    tests, join = [_all(part, depth + 1) for part in parts], all if word == "$and" else any
    return lambda metadata: join(test(metadata) for test in tests)


def _field(name: str, wanted: object) -> Test:
    if not isinstance(wanted, Mapping):
        wanted = {"$in" if isinstance(wanted, list | tuple | set | frozenset) else "$eq": wanted}
    with at(name):
        if not wanted:
            raise InputError("no value is given.")
        tests = [_comparison(word, operand) for word, operand in wanted.items()]

    def holds(metadata: Metadata) -> bool:
        # A document without the field meets no condition on it, not even $ne.
        value = metadata.get(name)
        return value is not None and all(test(value if isinstance(value, list) else [value]) for test in tests)

    return holds


def _comparison(word: object, operand: object) -> Callable[[list[Any]], bool]:
    if word not in _OPERATORS:
        raise InputError(unknown("operator", word, _OPERATORS))
    is_several = isinstance(operand, list | tuple | set | frozenset)
    if is_several != (word in ("$in", "$nin")):
        raise InputError(f"{word} takes {'one value' if is_several else 'a list of values'}.")
    operands = plain(operand if is_several else [operand])
    if not all(_kind(one) for one in operands):
        raise InputError("a value must be text, a number, true or false.")
    if word in _ORDERS:
        order, [limit] = _ORDERS[str(word)], operands
        return lambda values: any(_kind(value) == _kind(limit) and order(value, limit) for value in values)
    if word == "$under":
        if not isinstance(operands[0], str) or not operands[0].strip():
            raise InputError("$under takes the path of a folder.")
        return lambda values: any(isinstance(value, str) and is_under(value, operands[0]) for value in values)
    listed, is_wanted = {(_kind(one), one) for one in operands}, word in ("$eq", "$in")
    return lambda values: is_wanted == any(_kind(v) and (_kind(v), v) in listed for v in values)


def is_under(path: str, folder: str) -> bool:
    """By whole names, so that acme/ does not hold acme-2/."""
    inner, outer = (PurePath(os.path.normpath(one)) for one in (path, folder))
    return inner.is_relative_to(outer) and ".." not in inner.relative_to(outer).parts


def _kind(value: object) -> str | None:
    """Keeps true apart from 1."""
    return {bool: "flag", int: "number", float: "number", str: "text"}.get(type(value))
