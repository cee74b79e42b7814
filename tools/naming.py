"""What a question is put to, and how it reads once that is known. English only."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from quoth.documents.spans import Span
from quoth.retrievers.directory import Directory
from quoth.retrievers.identity import KINDS, Identity, name_of
from quoth.retrievers.terms import FUNCTION_WORDS, content_terms, words
from quoth.tools.questions import ASKING, AUXILIARY, infer_type
from quoth.tools.references import Reference, References, TextsWith

_IT = r"(?P<it>it|(?:this|that)(?: one)?)"
_TELLS = (
    r"(?:say|state|mention|allow|let|permit|require|contain|grant|define|specify|talk|prohibit|forbid|ban|restrict"
    r"|come with)"
)
_DOES = r"(?:cover|include|have|give|provide|offer|expire|end|last|run|start|begin|limit|renew|terminate|take effect)"
# Only a document can be meant by the first of these. The others may as well be about a warranty or a notice period.
_SURELY = [
    rf"\b{_IT} (?:also |even |still )?{_TELLS}s?\b",
    rf"\b(?:governs?|signed|wrote|published|summari[sz]e|summary of|under|parties to|sum) {_IT}"
    r"(?: up)?(?=\W*$| for\b| in\b)",
    rf"\b(?:is|was) {_IT} (?:signed|published|dated|governed|about|mutual)\b",
    r"\b(?P<it>(?:this|that|the (?:other|first|second|previous|earlier)) one)\b",
]
_PERHAPS = [
    rf"\b{_IT} (?:also |even |still )?{_DOES}s?\b",
    rf"\b(?:in|terminate|cancel|assign|renew|end|breach|violate) {_IT}(?=\W*$| early\b| without\b)",
    rf"\b(?:is|was|can) {_IT} (?:effective|valid|be (?:terminated|cancelled|assigned|renewed))\b",
]
_WHICH = re.compile(
    r"^\W*(?:which|what)(?: of)?(?: the| these| those| our| my| your)? (?P<noun>[\w-]+) "
    r"(?:(?P<be>is|are|was|were)|(?P<modal>can|may|must|will)|do(?:es)?(?P<denied>n['’]?t| not)?|(?P<verb>[a-z]+)) "
    r"(?P<rest>.+)",
    re.IGNORECASE | re.DOTALL,
)
_ASKS = re.compile(rf"(?:{ASKING}|{AUXILIARY})\b", re.IGNORECASE)
_COUNTED = {"ones": None, "one": None, "policies": "policy", **KINDS, **{f"{n}s": kind for n, kind in KINDS.items()}}


class Naming(NamedTuple):
    """`sources` is None if the question names nothing, and empty if what it names is not there."""

    sources: frozenset[str] | None = None
    references: tuple[Reference, ...] = ()
    # It asks about each of them, and not about whichever answers.
    is_every: bool = False

    @property
    def is_by_kind(self) -> bool:
        return all(one.by == "kind" for one in self.references)


def named(question: str, directory: Directory, texts_with: TextsWith) -> Naming:
    """A name that is not there is only a subject, if a document that is there is named too."""
    every = tuple(References(question, directory, texts_with))
    found = [one for one in every if one.sources]
    missing = [one for one in every if not one.sources]
    if missing and not any(one.by == "name" for one in found):
        return Naming(frozenset(), (missing[0],))
    if not (deciding := [one for one in found if one.by != "kind"] or found[:1]):
        return Naming()
    common = frozenset.intersection(*(one.sources for one in deciding))
    narrowed = common.intersection(*(one.sources for one in found))
    sources = narrowed or common or frozenset().union(*(one.sources for one in deciding))
    return Naming(sources, tuple(found), not common or any(one.is_every for one in deciding))


def pronoun(question: str, *, is_likely: bool = True) -> Span | None:
    """One that stands for a document. Unless that `is_likely`, only one that can stand for nothing else."""
    matches = (re.search(pattern, question, re.IGNORECASE) for pattern in [*_SURELY, *_PERHAPS * is_likely])
    return next((Span(*match.span("it")) for match in matches if match), None)


def as_its_own(question: str, references: Sequence[Reference], identity: Identity) -> tuple[str, str | None]:
    """The question as the document would put it, and what is left to search for once the document is known.

    It calls itself "this Agreement", its reader "you", and a party by its short name.
    """
    asked = question
    for one in reversed(references):
        before, said, after = asked[: one.span.start], one.span.of(asked), asked[one.span.end :]
        if one.by == "party":
            roles = [role[-1] for role in identity.roles if {*name_of(said)} - {"the"} <= {*role[:-1]}]
            is_actor = len(roles) == 1 and not re.match("['’]", after) and not re.search(r"\b(?:for|of|at) $", before)
            asked = f"{before}{roles[0] if is_actor else said}{after}"
        elif _describes(one.span, question):
            asked = before + "the " * said.lower().startswith("the ") + after.lstrip()
        else:
            asked = f"{before}\0{after}"
    asked = re.sub(r"\0(?:\W*(?:and|or|vs|versus)\W*\0)+", "\0", asked)
    asked = re.sub(r"^(?:do|are)(?= \0)", lambda verb: "does" if len(verb[0]) == 2 else "is", asked, flags=re.I)
    topic = " ".join(re.sub(r"(?:\b(?:under|in|of|per) )?\0", " ", asked).split())
    if identity.kinds and infer_type(asked) == "verdict":
        asked = re.sub(r"(?i) (?:under|according to|per) \0", "", re.sub(r"(?i)^am(?= i )", "are", asked))
        asked = re.sub(r"\b(?:[Ii]|we|me|us|(my|our))\b(?![.-])", lambda own: "your" if own[1] else "you", asked)
    kind = next((kind for kind in ("license", "lease", "agreement", "policy") if kind in identity.kinds), None)
    own = asked.replace("\0", f"this {kind.capitalize() if kind else 'document'}")
    own = re.sub(r"\bi\b(?!\.)", "I", re.sub(r"(?i)\b(what|who|when|where)['’]?s\b", r"\1 is", own))
    own = f"{own[:1].upper()}{own[1:]}{'?' * (own[-1:].isalnum() and bool(_ASKS.match(own)))}"
    return own, topic if content_terms(topic) else None


def _describes(span: Span, question: str) -> bool:
    """As in "a GPL violation" and "Apache code"."""
    before, after = words(question[: span.start])[-1:], re.match(r" (\w+)", question[span.end :])
    if not after or after[1].lower() in FUNCTION_WORDS or words(span.of(question))[-1] in {*KINDS, "it", "one"}:
        return False
    is_subject = not before or before[0] in ("under", "in", "if") or re.fullmatch(AUXILIARY, before[0])
    return not is_subject or bool(re.fullmatch(r"code|software|licen[cs]ed|works?|binar\w+|librar\w+", after[1]))


def with_words(question: str, spans: Iterable[Span], other: str) -> str:
    """`other` in place of each span, or of several that are joined by "and"."""
    merged: list[Span] = []
    for span in spans:
        if merged and re.fullmatch(r"\W*(?:and|or|vs|versus)?\W*", question[merged[-1].end : span.start]):
            span = Span(merged.pop().start, span.end)
        merged.append(span)
    for start, end in reversed(merged):
        question = f"{question[:start]}{other}{question[end:]}"
    return question


def which(question: str, directory: Directory, *, is_each: bool = False) -> tuple[str, frozenset[str]] | None:
    """ "Which agreements are governed by Ohio law?" as a yes-or-no question for each, and which those are."""
    match = _WHICH.match(question)
    noun = match["noun"].lower() if match else ""
    is_any = is_each and noun.removesuffix("s") in ("document", "file", "record")
    if not match or not (noun in _COUNTED or is_any):
        return None
    kind, verb, rest = _COUNTED.get(noun), (match["verb"] or "").lower(), match["rest"]
    sources = directory.by_kind.get(kind, set()) if kind else directory.numbers.keys() - directory.without_kind
    is_singular = not noun.endswith("s") or noun == "ones"
    if not is_each and (
        len(sources) < 2 or (is_singular and verb and not re.fullmatch(rf"has|have|(?:{_TELLS}|{_DOES})s?", verb))
    ):
        return None
    subject = f"this {kind.replace('nda', 'agreement') if kind else 'document'}"
    if re.match(r"(?:i|we|you)\b", rest, re.IGNORECASE) and not verb:
        asked = f"{(match['be'] or match['modal'] or 'do').capitalize()} {rest.rstrip('?. ')} under {subject}?"
    elif match["be"] or match["modal"]:
        asked = f"{(match['modal'] or ('was' if match['be'][0] in 'wW' else 'is')).capitalize()} {subject} {rest}"
    else:
        plain = "have" if verb == "has" else re.sub(r"(?<!s)s$", "", verb)
        asked = " ".join(filter(None, ["Does", subject, match["denied"] and "not", plain, rest]))
    return asked, frozenset(sources)
