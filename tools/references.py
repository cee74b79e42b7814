"""Which documents of a collection a question names, and whether it names one that is not there. English only."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, partial
from itertools import islice
from typing import Literal, NamedTuple

from quoth.documents.spans import Span
from quoth.retrievers.directory import Directory
from quoth.retrievers.identity import (
    AGREEMENT,
    KINDS,
    NARROWING,
    PLAIN,
    TOPICAL,
    Identity,
    is_lower_case_in,
    name_of,
    tokens,
)
from quoth.retrievers.terms import FUNCTION_WORDS
from quoth.tools.questions import AUXILIARY

# Nouns for a document of any kind.
ANY_KIND = frozenset("document doc file pdf record chart report article one".split())
_NOUNS = {*KINDS, *ANY_KIND}
_PLURALS = {f"{noun.removesuffix('y')}{'ies' if noun.endswith('y') else 's'}": noun for noun in _NOUNS}
_DEFINITE = frozenset("the this that our these those".split())
_EVERY = frozenset("each every all both any either".split())
_GOVERNS = frozenset("under in per of for with by about to from and or vs versus than between does governs".split())
_STOPS = FUNCTION_WORDS | _GOVERNS | _EVERY | {"my", "me", "summarise", "summarize", "explain", "describe", "show"}
_VAGUE = PLAIN | frozenset(
    "current earlier entire existing full last latest old original other previous same second".split()
)
_OBJECT = frozenset("the a an its it their them my our any this".split())
_TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "patient"})
_NO_TYPOS = frozenset({"contact", "contacts"})
_SAMPLE = 40


class Reference(NamedTuple):
    """With no `sources`, what it names is not there. A `kind` is only a noun, as in "the lease"."""

    span: Span
    sources: frozenset[str]
    by: Literal["name", "party", "kind"]
    is_every: bool = False


# The passages that hold some form of each of the words, with their documents.
TextsWith = Callable[[Sequence[str]], Iterable[tuple[str, str]]]


class References:
    """Of one question, from left to right."""

    def __init__(self, question: str, directory: Directory, texts_with: TextsWith) -> None:
        self._question, self._directory, self._texts_with = question, directory, texts_with
        self._tokens, self._usage = tokens(question), cache(partial(_usage, directory, texts_with))
        self._written = [self._corrected(token.word) for token in self._tokens]
        self._words = [_PLURALS.get(word, word) for word in self._written]

    def __iter__(self) -> Iterator[Reference]:
        start = 0
        while start < len(self._words):
            found = self._at(start)
            yield from [found] if found else []
            start = sum(token.start < found.span.end for token in self._tokens) if found else start + 1

    def _at(self, start: int) -> Reference | None:
        """The longest run of words that some document has all of, and the nouns after it."""
        end, sources = start, None
        while (word := self._word(end)) and word not in _NOUNS:
            if word not in NARROWING and word != "non":
                own = self._directory.by_word.get(word, set())
                if not (own := own if sources is None else own & sources):
                    break
                sources = own
            end += 1
        last = end
        while self._word(last) in (KINDS if last > end else _NOUNS):
            last += 1
        if last > end and not self._is_verb(start, last) and (found := self._with_noun(start, end, last, sources)):
            return found
        return (sources and self._bare(start, end, sources)) or self._stranger(start)

    def _with_noun(self, start: int, end: int, last: int, sources: set[str] | None) -> Reference | None:
        kinds = {KINDS[word] for word in self._words[end:last] if word in KINDS}
        kinds |= {NARROWING[word] for word in self._words[start:end] if word in NARROWING and AGREEMENT in kinds}
        first = self._phrase_start(start)
        is_every = self._written[last - 1] in _PLURALS or self._word(self._opening(first) - 1) in _EVERY
        unknown = [place for place in range(first, start) if self._words[place] not in _VAGUE]
        partner = last + 1 + (self._word(last + 1) == "the")
        if kinds and self._word(last) in ("with", "between") and self._is_unheard_of(partner):
            return self._reference(first, partner + 1, (), "name")
        if (
            sources
            and sources <= self._directory.unknown
            and (self._words[end] == "one" or not self._stands_alone(first, last))
        ):
            return None
        if sources and (self._words[end] != "one" or "the" in self._words[max(start - 2, 0) : start]):
            fitting = {source for source in sources if self._fits(source, kinds)}
            if any(self._is_name(place) or self._is_unheard_of(place) for place in unknown):
                return self._reference(first, last, (), "name")
            if (fitting and not unknown) or self._bare(start, end, sources):
                return self._versioned(first, last, fitting, is_every)
        unknown += [place for place in range(start, end) if sources and self._words[place] not in _VAGUE]
        if not (kinds or unknown or self._word(first - 1) in ("this", "that")) or not self._stands_alone(first, last):
            return None
        if unknown:
            is_missing = not is_every and self._is_missing(unknown, kinds, self._words[first:last])
            return self._reference(first, last, (), "name") if is_missing else None
        if not kinds:
            return self._reference(first, last, self._directory.numbers, "kind")
        specific = kinds - {AGREEMENT} or kinds
        found = {source for kind in specific for source in self._directory.by_kind.get(kind, ())}
        if not found and (self._directory.without_kind or AGREEMENT in specific):
            found = set(self._directory.numbers)
        if not found and self._usage(self._words[last - 1]):
            return None
        return self._reference(first, last, found | self._directory.without_kind, "kind", is_every)

    def _bare(self, start: int, end: int, sources: set[str]) -> Reference | None:
        if self._word(end) in ("law", "laws", "court", "courts"):
            return None
        run, directory = set(self._words[start:end]), self._directory
        extension = re.match(r"\.[a-z]\w{1,3}\b", self._question[self._tokens[end - 1].end :], re.IGNORECASE)
        # As "scan_0042" is, and the subject "Apollo 13" is not.
        is_code = re.fullmatch(
            r"(?=.*\d)(?=.*[^\W\d])\S+", self._question[self._tokens[start].start : self._tokens[end - 1].end]
        )

        def is_called(own: Identity) -> bool:
            is_file = bool(own.file) and {*own.file} - _NOUNS <= run and bool(extension or is_code)
            return is_file or any(run.issuperset(name) for name in own.names)

        parties = {source for source in sources if self._is_party(start, end, directory[source])}
        if not parties and (called := {source for source in sources if is_called(directory[source])}):
            first = self._phrase_start(start)
            if any(self._is_name(place) for place in range(first, start)) or (
                first == start - 1 and self._word(first - 1) == "the" and self._is_unheard_of(first)
            ):
                return self._reference(first, end, (), "name")
            return self._versioned(start, end + bool(extension), called, False)
        if not parties:
            return None
        if not any(directory[source].kinds for source in parties) and (whole := self._namesake(start, end)):
            return self._reference(*whole, (), "party")
        if not directory.has_several_parties:
            return self._reference(start, end, directory.numbers, "party")
        # A text that is of no known party may be about this one.
        others = {source for source, _ in self._texts_with([*run])} if directory.unknown else set()
        return self._reference(start, end, parties | others & directory.unknown, "party")

    def _namesake(self, start: int, end: int) -> tuple[int, int] | None:
        """Ann Smith is not Ann Lee, although "Ann" alone would be."""

        def goes_with(place: int, left: int) -> bool:
            if not self._word(place) or self._words[place] in _STOPS | _NOUNS | _TITLES or self._is_possessive(left):
                return False
            is_named = self._words[place] in self._directory.by_word or (place and self._as_written(place).istitle())
            is_first = place < start and re.fullmatch(f"{AUXILIARY}|for|of", self._word(place - 1))
            return bool(is_named or (self._is_unheard_of(place) and (is_first or self._is_possessive(left + 1))))

        if end - start > 1:
            return None
        return (
            (start, end + 1) if goes_with(end, start) else (start - 1, end) if goes_with(start - 1, start - 1) else None
        )

    def _is_possessive(self, place: int) -> bool:
        return self._question[self._tokens[place].end :][:2] in ("'s", "’s")

    def _is_party(self, start: int, end: int, own: Identity) -> bool:
        run = set(self._words[start:end])
        for name in own.parties:
            if (shared := run.intersection(name)) == {*name} and (len(name) > 1 or self._usage(name[0]) != "word"):
                return True
            if len(shared) > 1 and (name[0] in shared or not own.kinds):
                return True
            word, before = self._words[start], self._word(start - 1)
            is_placed = not before or before in _GOVERNS | {"the"} or not own.kinds or re.fullmatch(AUXILIARY, before)
            is_lead = word in name[: 1 if own.kinds else None] and word not in PLAIN and len(word) > 2
            if is_lead and is_placed and self._usage(word) != "word":
                return True
        return False

    def _stranger(self, place: int) -> Reference | None:
        """A name with no noun that no text has: "the LGPL", "Ann Lee's"."""
        directory, written, before = self._directory, self._as_written(place), self._word(place - 1)
        end = place + 1 + (self._is_unheard_of(place + 1) and not self._is_possessive(place))
        is_named = place and (written[0].isupper() or end > place + 1) and self._is_unheard_of(place)
        if directory.has_several_parties and is_named and self._is_possessive(end - 1):
            return self._reference(place, end, (), "party")
        is_in_full = written.istitle() and self._word(place + 1) and self._as_written(place + 1).istitle()
        is_subject = re.fullmatch(f"{AUXILIARY}|for|of", before) and self._is_unheard_of(place)
        if is_in_full and is_subject and directory.has_several_parties and not directory.by_kind:
            return self._reference(place, place + 2, (), "party")
        has_acronyms = any(own.names and own.kinds for own in directory.identities.values())
        is_acronym = 2 < len(written) < 6 and written.isalpha() and not re.search("[aeiouy]", written[1:])
        governor = self._word(place - 1 - (before == "the"))
        is_placed = governor in ("under", "does", "and", "about") and self._word(place + 1) not in _NOUNS
        is_variant = self._words[place][1:] in directory.by_word and self._usage(self._words[place]) != "word"
        if has_acronyms and is_acronym and (is_variant or (is_placed and self._is_unheard_of(place))):
            return self._reference(place, place + 1, (), "name")
        return None

    def _versioned(self, first: int, last: int, sources: set[str], is_every: bool) -> Reference:
        """A number after a name tells the GPL 2 from the GPL 3."""
        number, directory = self._word(last), self._directory
        numbered = {source for source in sources if any(word[0].isdigit() for word in directory[source].words)}
        if (
            numbered
            and re.fullmatch(r"\d(?:\.\d)?", number)
            and not re.match("(?:day|week|month|year)", self._word(last + 1))
        ):
            sources = {
                one for one in numbered if any(f"{word}.".startswith(f"{number}.") for word in directory[one].words)
            }
            last += 1
        return self._reference(first, last, sources, "name", is_every)

    def _is_missing(self, unknown: Sequence[int], kinds: set[str], phrase: Sequence[str]) -> bool:
        """ "The patent license" is a term of the texts, and "the pet policy" may be a part of a handbook."""
        said = " ".join(phrase)
        if not kinds and len(self._directory.unknown) == len(self._directory.numbers):
            return False
        if any(said in " ".join(name_of(text)) for _, text in islice(self._texts_with(phrase), _SAMPLE)):
            return False
        if phrase[-1] == "one" and self._directory.by_kind:
            return any(self._usage(self._words[place]) != "word" for place in unknown)
        if kinds and kinds <= TOPICAL & self._directory.by_kind.keys():
            return any(map(self._is_unheard_of, unknown))
        if not kinds or kinds <= TOPICAL:
            return any(self._is_unheard_of(place) and not self._as_written(place).islower() for place in unknown) or (
                not kinds and self._directory.has_several_parties and any(map(self._is_unheard_of, unknown))
            )
        return not self._directory.without_kind or any(map(self._is_unheard_of, unknown))

    def _fits(self, source: str, kinds: set[str]) -> bool:
        own = self._directory[source].kinds
        return own in ((), (AGREEMENT,)) or kinds <= {AGREEMENT} or bool(kinds.intersection(own) - {AGREEMENT})

    def _phrase_start(self, start: int) -> int:
        """Before the words that describe it, if an article or the like shows where those begin."""
        first = start
        while first and start - first < 3 and self._words[first - 1] not in _STOPS | _NOUNS:
            first -= 1
        before = self._word(first - 1)
        is_bare = first == start - 1 and (not before or before in _GOVERNS or re.fullmatch(AUXILIARY, before))
        return first if before in _DEFINITE - {"that"} or (is_bare and self._is_unheard_of(first)) else start

    def _stands_alone(self, first: int, last: int) -> bool:
        """Unlike "a license", and "the license" in "the license fee"."""
        before, after = self._word(self._opening(first) - 1), self._word(last)
        is_definite = self._word(first - 1) in _DEFINITE | _EVERY or (first < last - 1 and self._is_unheard_of(first))
        is_subject = not before or before in ("under", "in", "per") or re.fullmatch(AUXILIARY, before)
        is_asked_for = before in ("is", "are") and self._word(self._opening(first) - 2) in ("what", "when", "much")
        return is_definite and bool(
            not after or after in _STOPS or after[0].isdigit() or (is_subject and not is_asked_for)
        )

    def _is_verb(self, start: int, last: int) -> bool:
        """As in "can the tenant lease the flat"."""
        before = self._word(self._opening(self._phrase_start(start)) - 1)
        return self._word(last) in _OBJECT and before in ("can", "may", "must", "will", "does", "did", "i", "we", "to")

    def _is_name(self, place: int) -> bool:
        word = self._words[place]
        return word not in _VAGUE and (
            self._usage(word) == "name" or (self._as_written(place)[0].isupper() and place > 0)
        )

    def _is_unheard_of(self, place: int) -> bool:
        word = self._word(place)
        return bool(word) and word not in _STOPS | _VAGUE | _NOUNS | _TITLES and not self._usage(word)

    def _corrected(self, word: str) -> str:
        """Letters swapped, dropped or doubled, or in a long word changed. A person's name is never guessed at."""
        if len(word) < 5 or word in _NO_TYPOS or word in _NOUNS or word in _PLURALS or word in self._directory.by_word:
            return word
        for known in (*KINDS, *self._directory.by_word):
            if known[0] == word[0] and _is_typo(word, known) and not self._usage(word):
                owners = self._directory.by_word.get(known, ())
                return known if all(self._directory[source].kinds for source in owners) else word
        return word

    def _reference(
        self,
        first: int,
        last: int,
        sources: Iterable[str],
        by: Literal["name", "party", "kind"],
        is_every: bool = False,
    ) -> Reference:
        first = self._opening(first)
        if is_every:
            first -= self._word(first - 1) == "of" and self._word(first - 2) in _EVERY
            first -= self._word(first - 1) in _EVERY
        return Reference(Span(self._tokens[first].start, self._tokens[last - 1].end), frozenset(sources), by, is_every)

    def _opening(self, first: int) -> int:
        """At its article. "The IT contract" has a word after that which is otherwise a pronoun."""
        first -= self._words[max(first - 2, 0) : first] == ["the", "it"]
        return first - (self._word(first - 1) in _DEFINITE)

    def _word(self, place: int) -> str:
        return self._words[place] if 0 <= place < len(self._words) else ""

    def _as_written(self, place: int) -> str:
        return self._question[self._tokens[place].start : self._tokens[place].end]


def _usage(directory: Directory, texts_with: TextsWith, word: str) -> Literal["word", "name"] | None:
    texts = [text for _, text in islice(texts_with([word]), _SAMPLE)]
    if any(is_lower_case_in(word, text) for text in texts):
        return "word"
    if word in directory.by_word or any(word.capitalize() in text or word.upper() in text for text in texts):
        return "name"
    # It is there in another form, unless only as a part of an address.
    return "word" if any(word not in text for text in texts) else None


def _is_typo(word: str, known: str) -> bool:
    if abs(len(word) - len(known)) > 1 or len(known) < 5 or word.startswith(known):
        return False
    same = sum(block.size for block in SequenceMatcher(None, word, known).get_matching_blocks())
    return same == min(len(word), len(known)) or (
        same == len(word) - 1 and (same > (5 if known in KINDS else 7) or sorted(word) == sorted(known))
    )
