"""Tell a reply's own words from those that it copied, so that a document cannot supply the answer line."""

import re
from typing import NamedTuple

from quoth.prompts.lists import InDocument

LABEL = re.compile(
    r"""(?<![^\W_]|["“'])(?:answers?|verdict)[*_]{0,2} ?[:：][*_]{0,2}"""
    r"""|"answer" ?:(?= ?")|^#+ *(?:final )?answers? *$""",
    re.I | re.M,
)
SAID_IN_PASSING = re.compile(r"\b(?:the|my) (?:final |correct )?answer is\b:?", re.IGNORECASE)
QUOTE_LINE = re.compile(
    r"^[ \t]*+(?:[-*•]|\d+[.)])?[ \t]*[*_]{0,2}(?:quote|extract|excerpt|evidence)(?: ?#?\d+)?[*_]{0,2}:[*_]{0,2}"
    r"(?:[ \t]*\n(?=[ \t]*[\"“>]))?[ \t>]*(.*)|^[ \t]*>[ \t]*(.*)",
    re.IGNORECASE | re.MULTILINE,
)
# A mark is compared together with this many words beside it, from within this many characters.
_WORDS, _REACH = 2, 200


class OwnWords(NamedTuple):
    """`text` is the reply with spaces for its quotes, and `blanked` has spaces for its copied answer lines too."""

    text: str
    blanked: str


def own_words(reply: str, in_document: InDocument) -> OwnWords:
    text = QUOTE_LINE.sub(lambda line: _without_quote(line[0], in_document), reply)
    blanked = list(text)
    for mark in (*LABEL.finditer(text), *SAID_IN_PASSING.finditer(text)):
        end = mark.start() + len(line_from(reply, mark.start()))
        if is_copied(reply, mark.start(), end, in_document):
            blanked[mark.start() : end] = " " * (end - mark.start())
    return OwnWords(text, "".join(blanked))


def line_from(reply: str, start: int) -> str:
    return reply[start : start + _REACH].partition("\n")[0]


def is_copied(reply: str, start: int, end: int, in_document: InDocument) -> bool:
    """Whether the document has this stretch of the reply, with the same words before it or after it."""
    stretch = reply[start:end].rstrip('"”* ')
    if not in_document(stretch):
        return False
    before = QUOTE_LINE.sub(lambda line: line[1] or line[2] or "", reply[max(start - _REACH, 0) : start])
    earlier, later = (
        " ".join(before.split()[-_WORDS:]).lstrip('"“'),
        " ".join(reply[end : end + _REACH].split()[:_WORDS]),
    )
    return bool(earlier and in_document(f"{earlier} {stretch}")) or bool(later and in_document(f"{stretch} {later}"))


def _without_quote(line: str, in_document: InDocument) -> str:
    """A quote line as spaces, but for an answer that the model put at its end."""
    labels = list(LABEL.finditer(line))
    keep = labels[-1].start() if labels else len(line)
    if not line[:keep].rstrip("* ").endswith(('"', "”")) and in_document(line[keep:].strip('"”* ')):
        keep = len(line)
    return " " * keep + line[keep:]
