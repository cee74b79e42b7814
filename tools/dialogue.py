"""The state of a conversation: the document that it is about, and its last question."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from quoth.documents.spans import Span
from quoth.models.encoder import Encoder
from quoth.retrievers.directory import Directory
from quoth.tools.follow_ups import DOCUMENT, Turn, resolved
from quoth.tools.intents import without_lead
from quoth.tools.naming import Naming, named, pronoun, which, with_words
from quoth.tools.references import Reference, TextsWith

_SWITCH = re.compile(
    rf"(?:\W*\b(?:and|but|or|now|then|no|what|how|about|abt|i|mean|meant|same|the|question|thing|for|in|under|with|of"
    rf"|one|too|as|well|instead|please|lets|let|s|go|going|back|to|again|is|it|that|true|there)\b)*[^\w{DOCUMENT}]*",
    re.IGNORECASE,
)
_OTHER = re.compile(r"\bthe other(?: one| agreement| licen[cs]e| nda| contract| document)?\b(?! (?:party|side))", re.I)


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
        state = State()
        for turn in turns:
            state = self._after(state, turn.question.replace(DOCUMENT, " "))._replace(reply=turn.reply)
            cited = [source for source in self._directory.numbers if source.endswith(turn.cited)] if turn.cited else []
            if state.sources is None and len(cited) == 1:
                state = state._replace(sources=frozenset(cited), is_document=False, words="")
        return state

    def _after(self, state: State, message: str) -> State:
        if which(without_lead(message), self._directory):
            return State(message)
        naming = self._other(state, message) or named(message, self._directory, self._texts_with)
        spans, sources = [one.span for one in naming.references], naming.sources
        if spans and naming.is_by_kind and not naming.is_every and state.sources and sources:
            sources = state.sources & sources or sources
        if spans:
            if _SWITCH.fullmatch(with_words(message, spans, " ")) and state.template:
                words = message[spans[0].start : spans[-1].end]
                return State(state.template, words, sources, naming.references[0].by != "party", is_switch=True)
            main = next((one for one in naming.references if one.by != "party"), naming.references[0])
            template = without_lead(with_words(message, [main.span], DOCUMENT))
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
        template = self._whole(message, state)
        # A document that was only cited, or is not there, is kept for what leans on the last question.
        is_kept = (state.sources and state.words) or template != message
        return State(template, state.words, state.sources, state.is_document) if is_kept else State(template)

    def _whole(self, message: str, state: State) -> str:
        if not state.template:
            return message
        found = resolved(message, Turn(state.template, state.reply), self._encoder)
        return message if found.count(DOCUMENT) > 1 else found

    def _other(self, state: State, message: str) -> Naming | None:
        """ "The other one", where only one is of the same kind."""
        if not state.sources or not (other := _OTHER.search(message)):
            return None
        kinds = {self._directory[source].kinds for source in state.sources}
        alike = frozenset(source for source in self._directory.numbers if self._directory[source].kinds in kinds)
        rest = alike - state.sources
        return Naming(rest, (Reference(Span(*other.span()), rest, "name"),)) if rest else None
