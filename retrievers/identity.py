"""What a document is called: its file name, title, kind, parties and short forms. English only."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import Any, NamedTuple
from urllib.parse import unquote

import regex

from quoth.documents.spans import Span
from quoth.documents.structure import Structure
from quoth.documents.structure.definitions import FIRM, firms_of
from quoth.retrievers.terms import FUNCTION_WORDS

# Stored with the identities. Raise it with a change to what `identity_of` gives, and they are worked out again.
VERSION = 1
Name = tuple[str, ...]
AGREEMENT = "agreement"
# From each noun to the kind of document that it stands for.
KINDS = {
    **dict.fromkeys(["agreement", "contract", "deed"], AGREEMENT),
    **dict.fromkeys(["license", "licence", "eula"], "license"),
    **dict.fromkeys(["manual", "guide", "handbook"], "manual"),
    **{kind: kind for kind in ("nda", "lease", "policy")},
}
# These say which kind an "agreement" is of.
NARROWING = {
    **dict.fromkeys(["nondisclosure", "disclosure", "confidentiality", "secrecy"], "nda"),
    **dict.fromkeys(["tenancy", "rental"], "lease"),
}
# Their titles say what they are about, in words that a question may well replace.
TOPICAL = frozenset({"policy", "manual"})
# Common in titles and in firms' names, and no name by themselves.
PLAIN = FUNCTION_WORDS | frozenset(
    "american buyer client company consultant contractor copy customer data discloser disclosing distributor draft "
    "employee employer end entities example executed final first form free general global good group holdings "
    "international landlord licensee licensor master mutual national new no non office one open parties party provider "
    "public receiving recipient sample scan seller services signed software source standard supplier template tenant "
    "terms two united universal user vendor way".split()
)

_TOKEN = regex.compile(r"\p{L}+(?:['’](?!s\b)\p{L}+)?|\d+(?:\.\d+)*")
_VERSION_MARK = re.compile(r"(?:(?<=[A-Za-z]{2})v|\b(?i:v|ver|version)\.? ?)(?=\d)|['’]s\b")
_KIND = re.compile(rf"\b(?:{'|'.join(KINDS)})\b", re.IGNORECASE)
_ITSELF = re.compile(rf"\b(?:[Tt]his|THIS) ((?=[A-Z])(?i:{'|'.join(KINDS)}))\b")
_OPENS_AS = re.compile(rf"\W*this (?:[\w-]+ ){{0,3}}?({'|'.join(KINDS)})\b", re.IGNORECASE)
# These belong to another document, and are read with it.
_ANNEX = re.compile(r"\b(?:amendment|addendum|rider|annex|schedule|appendix)\b", re.IGNORECASE)
_PERSON = regex.compile(
    r"^\W*(?i:(?:patient|member|client|customer|employee|insured)(?:['’]s)?(?: name)?|(?:full )?name)\W*[:|][\s*]*"
    r"(\p{Lu}[\w'’-]+,?(?: \p{Lu}[\w'’.-]*(?![\w ]{0,12}:)){1,3})",
    regex.MULTILINE,
)
_ACRONYMS = r"[A-Z]{3,}(?![a-z])", r"\b[A-Z]{2}\d\b"
_UNNAMED = re.compile(r"text [0-9a-f]{8}|document \d+|[\W\d]*")
# In characters, lines and words.
_OPENING, _PREAMBLE, _TITLE_LINES, _LONGEST_TITLE, _LONGEST_HEADING = 4000, 1500, 6, 14, 8


class Identity(NamedTuple):
    """All but `title` are in the form of `tokens`."""

    title: str = ""
    kinds: tuple[str, ...] = ()
    # With a noun such as "agreement", any of these may pick it out.
    words: tuple[str, ...] = ()
    # Each of these does so alone, and stands for the document itself.
    names: tuple[Name, ...] = ()
    # The firms or people that it is of, and their short forms.
    parties: tuple[Name, ...] = ()
    file: Name = ()
    # A party's name, and last, as written, what the text calls it.
    roles: tuple[Name, ...] = ()

    @classmethod
    def restored(cls, fields: list[Any]) -> "Identity":
        title, kinds, words, names, parties, file, roles = fields
        names, parties, roles = (tuple(map(tuple, own)) for own in (names, parties, roles))
        return cls(title, tuple(kinds), tuple(words), names, parties, tuple(file), roles)

    def joined(self, other: "Identity") -> "Identity":
        """Of a document that was given in parts."""
        own = ((*dict.fromkeys((*one, *two)),) for one, two in zip(self[1:5], other[1:5], strict=True))
        return Identity.restored([self.title or other.title, *own, self.file, self.roles or other.roles])


class Token(NamedTuple):
    word: str
    start: int
    end: int


def tokens(text: str) -> list[Token]:
    """Words in lower case, with "GPLv3.0" as gpl and 3, and without a possessive ending."""
    blanked = _VERSION_MARK.sub(lambda mark: " " * len(mark[0]), text)
    return [Token(one[0].casefold().removesuffix(".0"), *one.span()) for one in _TOKEN.finditer(blanked)]


def name_of(text: str) -> Name:
    return tuple(token.word for token in tokens(text))


def identity_of(text: str, metadata: Mapping[str, Any]) -> Identity:
    source, opening = str(metadata.get("source") or ""), text[:_OPENING]
    stem = "" if _UNNAMED.fullmatch(source) else re.sub(r"\.[A-Za-z]\w{1,3}$", "", unquote(PurePath(source).name))
    given = metadata.get("title")
    title = " ".join(given.split())[:200] if isinstance(given, str) and given.strip() else _title(opening)
    called = f"{title} {stem.replace('_', ' ')}"
    itself = _OPENS_AS.match(text) or _ITSELF.search(text)
    kinds = () if _ANNEX.search(title) else _kinds(name_of(f"{called} {itself[1] if itself else ''}"))
    layout = Structure(opening if kinds or _ANNEX.search(title) else "")
    people = [name_of(person[1]) for person in _PERSON.finditer(opening)][:1]
    parties = tuple(dict.fromkeys(_parties(layout) if layout.text else people))
    called_as = ((name_of(party.of(opening)), layout.short_name(party)) for party in layout.parties.names)
    roles = tuple((*name, short) for name, short in called_as if short)
    shouted = "" if stem.isupper() and " " in stem else stem
    names = [name_of(word) for pattern in _ACRONYMS for word in re.findall(pattern, shouted)]
    if kinds:
        names += [*_proper(title, text), *_proper(stem, text, must_stand=True), *_initials(title)]
        names += [(short.casefold(),) for short in re.findall(r"\(\W*(?:the\W+)?([A-Z]{2,6})\W*\)", title)]
    names = [name for name in dict.fromkeys(names) if name[0] not in KINDS and name[0] not in PLAIN]
    words = {*name_of(called), *(word for name in (*names, *parties) for word in name)} - FUNCTION_WORDS - {*KINDS}
    return Identity(title, kinds, tuple(sorted(words)), tuple(names), parties, name_of(stem), roles)


def is_lower_case_in(word: str, text: str) -> bool:
    """As a word of its own, and not in an address."""
    return word in text and bool(re.search(rf"(?<![\w./@-]){re.escape(word)}(?![\w/@]|\.\w)", text))


def _title(opening: str) -> str:
    """The first of the top lines that says what kind of document this is, with its version. Or else a heading."""
    lines = [" ".join(line.strip("#*=_ \t").split()) for line in opening.splitlines()]
    top = [line for line in lines if line][:_TITLE_LINES]
    for line, after in zip(top, [*top[1:], ""], strict=False):
        is_prose = len(line.split()) > _LONGEST_TITLE or re.search(r"[a-z][.,;:]$|^(?i:this)\b|^\d+\.", line)
        if is_prose and len(line) > 60:
            break
        if not is_prose and (_KIND.search(line) or _ANNEX.match(line)) and not after[:1].islower():
            version = re.match(r"(?i:version) \d+(?:\.\d+)*", after)
            return f"{line} {version[0]}" if version else line
    is_heading = len(top) > 1 and len(top[0].split()) <= _LONGEST_HEADING and not re.search(r"[.,;?!]$|[:|]", top[0])
    return top[0] if is_heading and not _KIND.search(top[0]) and not top[1][0].islower() else ""


def _kinds(words: Name) -> tuple[str, ...]:
    found = {KINDS[word] for word in words if word in KINDS}
    found |= {NARROWING[word] for word in words if word in NARROWING and AGREEMENT in found}
    return tuple(sorted(found | {AGREEMENT} if found & {"nda", "lease"} else found))


def _proper(title: str, text: str, *, must_stand: bool = False) -> list[Name]:
    """Its first word, if the text never uses that as an ordinary one. A file name's must stand in the text."""
    word = next((word for word in name_of(title) if word.isalpha() and word not in {*KINDS, "the"}), "")
    is_name = len(word) > 2 and word not in NARROWING and not is_lower_case_in(word, text)
    return [(word,)] * (is_name and (not must_stand or word.capitalize() in text or word.upper() in text))


def _initials(title: str) -> Iterable[Name]:
    """ "GNU General Public License" is also the GPL."""
    ends = [kind.end() for kind in _KIND.finditer(title)]
    words = [word for word in name_of(title[: ends[0]]) if word not in FUNCTION_WORDS] if ends else []
    letters = "".join(word[0] for word in words if word.isalpha())
    return [(own,) for own in (letters, letters[1:] * bool(re.match(r"[A-Z]{2,4} ", title))) if len(own) > 2]


def _parties(layout: Structure) -> Iterator[Name]:
    opening = layout.text
    shorts = [one.term.of(opening) for one in layout.definitions]
    # Whatever the wording between them, a name that is then shortened is a party's.
    shortened = [
        name
        for one in layout.definitions
        if one.meaning < one.mark and one.mark.start < _PREAMBLE
        for name in regex.compile(rf"\b{regex.escape(one.term.of(opening))}(?: \p{{Lu}}\w+)+").finditer(
            opening, *one.meaning
        )
    ]
    for span in [*layout.parties.names, *firms_of(opening)[:2], *(Span(*name.span()) for name in shortened)]:
        name = tuple(word for word in name_of(span.of(opening)) if not regex.fullmatch(FIRM, word))
        if {*name} <= PLAIN:
            continue
        yield name[name[0] == "the" :]
        for short in shorts:
            own = name_of(short)
            is_acronym = short.isupper() and len(short) <= 6 and own[0][0] == name[0][0]
            if own and (is_acronym or {*own} <= {*name}) and not {*own} <= PLAIN | {*KINDS}:
                yield own
