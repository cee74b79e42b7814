"""The errors that Quoth raises, and the wording that they share."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import TypeVar

Name = TypeVar("Name", bound=str)


class QuothError(Exception):
    """Bad input or configuration. The message names the place and the cause."""


class InputError(QuothError):
    """A question, document or data file cannot be used."""


class ConfigError(QuothError):
    """A setting, prompt file, model name or key cannot be used."""


class NoIndexError(InputError):
    """The index has not been built."""


class UnwritableError(InputError):
    """A full disk or a missing permission, which would meet whatever is written next."""


class DamagedIndexError(InputError):
    """An index's files are not as they were written."""


class UnavailableError(QuothError):
    """A Chroma server or a provider of embeddings failed. For a question, this becomes the status "failed"."""


def cause_of(error: Exception) -> str:
    """Another library's error on one line, without the password of any address in it."""
    if isinstance(error, FileExistsError):
        return "a file stands where a folder is needed"
    cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:400] or type(error).__name__
    return without_passwords(cause)


def without_passwords(text: str) -> str:
    """Each address in `text` loses its name and password, and its query, which may hold a key."""
    return re.sub(r"(?<=//)(?:[^/\s]*@)?([^\s?'\"]*)(?:\?[^\s'\"]+)?", r"\1", text)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put `place` in front of the message of any QuothError raised inside."""
    try:
        yield
    except QuothError as error:
        raise type(error)(f"{place}: {error}") from error.__cause__


def nearest(name: str, known: Collection[str], cutoff: float = 0.8) -> str | None:
    """The known name of which `name` looks like a misspelling."""
    return next(iter(get_close_matches(name.lower(), known, n=1, cutoff=cutoff)), None)


def unknown(kind: str, name: object, known: Collection[str]) -> str:
    """The message for a name that is not among the known ones."""
    guess = nearest(str(name), known, cutoff=0.6)
    hint = f"did you mean {guess!r}?" if guess else f"use one of {', '.join(known)}."
    return f"unknown {kind} {name!r}; {hint}"


def one_of(kind: str, given: object, known: Collection[Name]) -> Name:
    """The known name that `given` spells, in any letter case and with spaces or hyphens for underscores."""
    spelt = str(given).strip().lower().replace("-", "_").replace(" ", "_")
    for name in known:
        if name == spelt:
            return name
    raise InputError(unknown(kind, given, known))
