"""The state of a conversation: the document that it is about, and its last question."""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from quoth.documents.spans import Span
from quoth.models.encoder import Encoder
from quoth.retrievers import terms
from quoth.retrievers.directory import Directory
from quoth.retrievers.identity import KINDS
from quoth.tools.follow_ups import DOCUMENT, Turn, resolved
from quoth.tools.intents import without_lead
from quoth.tools.naming import Naming, named, pronoun, which, with_words
from quoth.tools.references import Reference, TextsWith

# All that may stand beside a name in "and the MPL?" or "no, I meant the other one".
_SWITCH = frozenset(
    "about abt again and as back but for go going how i in instead is it just let lets mean meant no now of ok okay "
    "one only or please question s same so that the then there thing to too true under well what with".split()
)
_AGAIN = re.compile(
    r"\bthe (?P<which>other|first|second|previous|earlier)"
    r"(?: (?:one|agreement|licen[cs]e|nda|contract|lease|document)\b|(?=\W*$))",
    re.IGNORECASE,
)
_PERSON = r"(?i)\b(?:the[ym]|s?he|him|(?P<owns>their|his|her(?= \w))|her)\b"
_BACK = re.compile(r"^\W*(?:(?:let['’]?s|go|going) )*back to \ue000\W+(?=\w)", re.IGNORECASE)


class State(NamedTuple):
    """`sources` is None while no document is named, and empty after one that is not there."""

    template: str = ""
    words: str = ""
    sources: frozenset[str] | None = None
    # `words` stand for the document, and not for a party to it.
    is_document: bool = False
    reply: str = ""
    is_switch: bool = False

    @property
    def question(self) -> str:
        return re.sub(r"\b(an? )the ", r"\1", self.template.replace(DOCUMENT, self.words), flags=re.IGNORECASE)


class Dialogue:
    def __init__(self, directory: Directory, texts_with: TextsWith, encoder: Callable[[], Encoder | None]) -> None:
        self._directory, self._texts_with, self._encoder = directory, texts_with, encoder

    def state(self, turns: Sequence[Turn]) -> State:
        state, seen = State(), list[frozenset[str]]()
        for turn in turns:
            state = self._after(state, turn.question.replace(DOCUMENT, " "), seen)._replace(reply=turn.reply)
            seen += [state.sources] if state.sources and seen[-1:] != [state.sources] else []
            # A page of a handbook is nothing to keep to.
            known = self._directory.identities.keys() - self._directory.unknown if turn.cited else ()
            cited = [source for source in known if turn.cited in (source, PurePath(source).name)]
            if state.sources is None and len(cited) == 1:
                state = state._replace(sources=frozenset(cited), is_document=False, words="")
        return state

    def _after(self, state: State, message: str, seen: Sequence[frozenset[str]]) -> State:
        if which(without_lead(message), self._directory):
            return State(message)
        naming = self._again(message, seen) or named(message, self._directory, self._texts_with)
        spans, sources = [one.span for one in naming.references], naming.sources
        if spans and naming.is_by_kind and not naming.is_every and state.sources and sources:
            sources = state.sources & sources or sources
        if spans:
            if state.template and _SWITCH.issuperset(terms.words(without_lead(with_words(message, spans, "/")))):
                words = message[spans[0].start : spans[-1].end]
                return State(state.template, words, sources, naming.references[0].by != "party", is_switch=True)
            main = next((one for one in naming.references if one.by != "party"), naming.references[0])
            template = without_lead(with_words(message, [main.span], DOCUMENT))
            if _BACK.match(template) and (it := pronoun(template := _BACK.sub("", template))):
                template = with_words(template, [it], DOCUMENT)
            return State(
                template if pronoun(template) else self._whole(template, state),
                main.span.of(message),
                sources,
                main.by != "party",
            )
        is_likely = DOCUMENT in state.template or state.is_switch
        if state.sources is not None and (it := pronoun(message, is_likely=is_likely)):
            words = state.words if state.is_document else it.of(message)
            return State(without_lead(with_words(message, [it], DOCUMENT)), words, state.sources, state.is_document)
        if (
            state.sources is not None
            and state.words
            and not state.is_document
            and (they := self._party(state, message))
        ):
            owns = "'s" * bool(they["owns"])
            template = without_lead(with_words(message, [Span(*they.span())], DOCUMENT + owns))
            return State(template, state.words, state.sources)
        rest = [word for word in terms.words(message) if word not in _SWITCH]
        is_fragment = (
            DOCUMENT in state.template
            and 0 < len(rest) < 3
            and re.match(r"(?i)(?:and|what about|how about) (?!for |in )", message)
        )
        if is_fragment and not any(any(True for _ in self._texts_with([word])) for word in rest):
            return State(state.template, " ".join(rest), frozenset(), state.is_document, is_switch=True)
        template = self._whole(message, state)
        # A document that was only cited, or is not there, is kept for what leans on the last question.
        is_kept = (state.sources and state.words) or template != message
        return State(template, state.words, state.sources, state.is_document) if is_kept else State(template)

    def _party(self, state: State, message: str) -> re.Match[str] | None:
        """A pronoun for the party that was named. A firm is no he or she."""
        is_firm = any(self._directory[source].kinds for source in state.sources or ())
        return re.search(r"(?i)\b(?:the[ym]|(?P<owns>their))\b" if is_firm else _PERSON, message)

    def _whole(self, message: str, state: State) -> str:
        if not state.template:
            return message
        found = resolved(message, Turn(state.template, state.reply), self._encoder)
        return message if found.count(DOCUMENT) > 1 else found

    def _again(self, message: str, seen: Sequence[frozenset[str]]) -> Naming | None:
        """ "The first one" is of those that were talked of. So is "the other one", unless none else was."""
        if not seen or not (said := _AGAIN.search(message)):
            return None
        place = {"first": 0, "second": 1}.get(said["which"].lower(), len(seen) - 2)
        kinds = {self._directory[source].kinds for source in seen[-1]}
        alike = frozenset(source for source in self._directory.numbers if self._directory[source].kinds in kinds)
        sources = seen[place] if 0 <= place < len(seen) else alike - seen[-1]
        if said["which"].lower() == "other" and not sources <= alike and KINDS.get(said[0].split()[-1].lower()):
            sources = alike - seen[-1]
        return Naming(sources, (Reference(Span(*said.span()), sources, "name"),)) if sources else None
