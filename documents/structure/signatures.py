"""Who signed for each firm, from signature blocks that stand below one another or side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from quoth.documents.spans import Span
from quoth.documents.structure.definitions import FIRM

_WORD = r"(?!(?i:by|name|title|its|date|signature)\b)\p{Lu}[\w.'’-]*"
_SIGNED = regex.compile(rf"(?:(?i:by): *(?:/s/|(?=\p{{Lu}}\p{{Ll}}))|/s/)[ |]*(?P<name>{_WORD}(?: {_WORD}){{1,3}})")
_FIRM = regex.compile(rf",?\s{FIRM}")
_LINES_ABOVE = 5


class Signature(NamedTuple):
    """`party` is its name in the opening."""

    party: Span
    name: Span


def signatures_of(text: str, lines: Sequence[Span], parties: Sequence[Span]) -> list[Signature]:
    """Only where the line above names as many parties as there are signatures."""
    found: list[Signature] = []
    leads = {
        party: regex.compile(rf"(?i)\b{regex.escape(party.of(text).split()[0].rstrip(','))}\b") for party in parties
    }
    for number, line in enumerate(lines):
        names = [Span(*one.span("name")) for one in _SIGNED.finditer(text, *line)]
        if not names or any(_FIRM.match(text, name.end) or _FIRM.search(text, *name) for name in names):
            continue
        for above in reversed(lines[max(number - _LINES_ABOVE, 0) : number]):
            named = sorted((one.start(), party) for party, lead in leads.items() if (one := lead.search(text, *above)))
            if len(named) == len(names):
                found += [
                    Signature(party, name)
                    for (_, party), name in zip(named, names, strict=True)
                    if _FIRM.search(text, *party)
                ]
            if named or "/s/" in above.of(text):
                break
    return found
