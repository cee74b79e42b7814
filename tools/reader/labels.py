"""Answer from the field or the cell whose label says what the question says, and is about the same person."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from quoth.documents.dates import dates
from quoth.documents.sentences import BULLET
from quoth.documents.spans import Span
from quoth.documents.structure import Field, Structure, structure
from quoth.documents.structure.ticks import BOX
from quoth.documents.windows import Passage
from quoth.models.encoder import Encoder
from quoth.retrievers.terms import content_terms, stem
from quoth.tools.findings import LEFT_BLANK, Finding
from quoth.tools.quantities.values import holds_value
from quoth.tools.questions import expected_number
from quoth.tools.reader.candidates import key
from quoth.tools.reader.owners import PATIENT, PREMISES, PROVIDER, Owner, above, named_owner, owner_of, section_of
from quoth.tools.reader.query import Query

# Forms have their own words for what people ask about. The first of each line stands for the rest.
_ALIKE = {
    stem(word): stem(words.split()[0])
    for words in (
        "phone telephone tel",
        "drug medication medicine",
        "birth dob birthdate birthday born",
        "id identifier identification",
        "dose dosage",
        "sex gender",
        "zip postcode postal",
    )
    for word in words.split()
}
# These add nothing to another word: a phone number is a phone.
_VAGUE = content_terms("number no name named code value level result information full")
_TITLES = content_terms("mr mrs ms miss dr")
_UNSURE = 0.4
# After a date, brackets give an age.
_ASIDE = re.compile(r"(?<=\d\d) \(\d[^()]*\)$")
_GAP = re.compile(r"\s*\n\s*")
_LONGEST_VALUE, _MOST_FIELDS = 12, 400
# More fields with one label are the entries of a list.
_MOST_TWINS = 3
# Cosines of a label with the question: enough to be the field that is meant, the lead that settles it, and too little.
_ALIKE_ENOUGH, _LEAD, _UNLIKE = 0.42, 0.04, 0.3


class _Meaning(NamedTuple):
    terms: frozenset[str]
    owner: Owner | None

    @classmethod
    def of(cls, words: str, text: str = "") -> "_Meaning":
        owner = named_owner(words, text)
        own = words if owner == "another" else re.sub(r"\(.*?\)", "", words)
        if owner in ("patient", "provider"):
            own = re.sub(rf"(?i){PATIENT.pattern}|{PROVIDER.pattern}|{PREMISES.pattern}|\bchild\b", "", own)
        terms = {_ALIKE.get(term, term) for term in content_terms(own)}
        terms -= {stem("date")} if "birth" in terms else set()
        return cls(frozenset(terms - _VAGUE or terms - {stem("name")}), owner)


class _Labelled(NamedTuple):
    """A field that is not someone else's than the question's. `asked` is what its setting leaves of that question."""

    document: int
    field: Field
    wording: str
    label: _Meaning
    asked: frozenset[str]
    # How many of the question's terms its heading, or the name above it, has.
    placed: int


def from_label(query: Query, passages: Sequence[Passage]) -> Finding | None:
    if re.match(r"(?i)\W*how (?:many|much)\b", query.question):
        return _agreed(query, [cell]) if (cell := _named_figure(query, passages)) else None
    if (
        query.type != "spans"
        or not _asks_for_one(query)
        or not re.match(r"(?i)\W*(?:what|who|when|which)\b", query.question)
    ):
        return None
    fields, cells = _exact(_fields(query, passages)), [*_cells(query, passages)]
    values = [_value(query, one) for one in fields if _is_filled(query, one)]
    return _agreed(query, [place for place in (*cells, *values) if place.is_within(passages)])


def _named_figure(query: Query, passages: Sequence[Passage]) -> Passage | None:
    """The one cell whose row and column say all that the question does."""
    cells = [*_cells(query, passages)] if _asks_for_one(query) else []
    is_figure = len(cells) == 1 and cells[0].is_within(passages) and holds_value("number", cells[0].of(query.texts))
    return cells[0] if is_figure else None


def by_meaning(
    query: Query, passages: Sequence[Passage], read: Finding, encoder: Callable[[], Encoder | None]
) -> Finding:
    """The field that the question seems to mean overrules what was `read`, if it is blank or that is unsure."""
    if not _asks_for_one(query) or not (fields := _fields(query, passages)):
        return read
    is_unsure = query.type == "spans" and not read.reasoning and (not read.values or (read.confidence or 1) < _UNSURE)
    given = read.quoted and structure(query.texts[read.quoted[0].document]).field_at(read.quoted[0].span.start)
    if is_unsure or (given and not all(one.field.values for one in fields)):
        of_forms = [one for one in fields if structure(query.texts[one.document]).is_form]
        meant = _exact(fields) or _wider(fields) or (_likest(query, of_forms, encoder()) if of_forms else [])
        if meant and all(_is_blank(query, one, read) for one in meant) and (given or not read.values):
            blank = Passage(meant[0].document, meant[0].field.span)
            return Finding(reason="absent", retrieved=(blank,), warnings=(LEFT_BLANK,))
        if is_unsure and (found := _agreed(query, [_value(query, one) for one in meant if _is_filled(query, one)])):
            return found.doubted("The field's label is only like the question, so check it.")
    if given and not (given.values or given.ticks) and given.label.holds(read.quoted[0].span):
        return read.doubted("These words are the label of a field that has no value.")
    is_single = given and len(read.values) == 1 and query.type == "spans" and read.confidence and not read.reasoning
    if not given or not is_single:
        return read
    return _from_another_label(query, fields, given, read, encoder()) or _among_twins(query, fields, given, read)


def _from_another_label(
    query: Query, fields: Sequence[_Labelled], given: Field, read: Finding, encoder: Encoder | None
) -> Finding | None:
    """The reader likes a field's whole value, whatever its label says."""
    text, span = query.texts[read.quoted[0].document], read.quoted[0].span
    label, asked = given.label.of(text), _Meaning.of(query.question).terms
    is_whole = len(given.values) == 1 and not given.ticks and key(given.values[0].of(text)) == key(span.of(text))
    if not encoder or not is_whole or not structure(text).is_form or _Meaning.of(label).terms & asked:
        return None
    question, own = encoder.encode([query.question, label])
    if (read.confidence or 1) < _UNSURE and question @ own < _UNLIKE:
        warning = f"The nearest is {read.values[0]}, but its label is {label!r}."
        return Finding(reason="unsure", retrieved=read.quoted, warnings=(warning,))
    others = [one for one in fields if one.label.terms & asked and one.field.values and not one.field.ticks]
    if not others or question @ own >= _ALIKE_ENOUGH or not (likest := _likest(query, others, encoder)):
        return None
    return read.doubted(f"Its label is {label!r}, and {likest[0].wording!r} is more like the question.")


def _among_twins(query: Query, fields: Sequence[_Labelled], given: Field, read: Finding) -> Finding:
    """The reader hardly tells one heading's "Phone" from another's."""
    own = next((one for one in fields if one.field == given), None)
    twins = [one for one in fields if own and one.label.terms == own.label.terms and one.placed >= own.placed]
    if not own or len(twins := _best_placed(twins)) > _MOST_TWINS or twins == [own]:
        return read
    found = _agreed(query, [_value(query, one) for one in twins if _is_filled(query, one)])
    if own in twins:
        return read.doubted("Another field has the same label.") if found and found.flags else read
    return found.doubted("Taken from under the heading that the question seems to name.") if found else read.doubted()


def _asks_for_one(query: Query) -> bool:
    return query.type in ("spans", "free") and (bool(query.value_type) or expected_number(query.question) != "several")


def _documents(passages: Sequence[Passage]) -> list[int]:
    return sorted({passage.document for passage in passages})


def _fields(query: Query, passages: Sequence[Passage]) -> list[_Labelled]:
    """If the question names the heading or the person of some, only those."""
    found = []
    for number in _documents(passages):
        text, layout = query.texts[number], structure(query.texts[number])
        asked = _Meaning.of(query.question, text)
        for field in (one for one in layout.fields if Passage(number, one.label).is_within(passages)):
            label = _Meaning.of(field.label.of(text), text)
            if len(layout.fields) > _MOST_FIELDS and not label.terms & asked.terms:
                continue
            owner, setting = owner_of(layout, field), _setting(layout, field) - label.terms
            if not asked.owner or owner == asked.owner or (not owner and asked.owner != "provider"):
                is_named = bool(label.terms or (label.owner and label.owner == asked.owner))
                left = asked.terms - setting - _TITLES or asked.terms
                placed = len(asked.terms - _TITLES - left)
                found += [_Labelled(number, field, field.label.of(text), label, left, placed)] * is_named
    return found


def _setting(layout: Structure, field: Field) -> set[str]:
    section = section_of(layout, field)
    names = (one for one in above(layout, field) if section and one.label.of(layout.text).lower() == "name")
    people = (value.of(layout.text) for one in names for value in one.values)
    return content_terms(" ".join([layout.title, section.title if section else "", *people]))


def _best_placed(fields: Sequence[_Labelled]) -> list[_Labelled]:
    return [one for one in fields if one.placed == max(other.placed for other in fields)]


def _exact(fields: Sequence[_Labelled]) -> list[_Labelled]:
    """A label that a form repeats for the entries of a list gives way to one that stands once."""
    found = _best_placed([one for one in fields if one.asked == one.label.terms])
    repeats = Counter((one.document, one.wording) for one in found)
    return [one for one in found if repeats[one.document, one.wording] <= _MOST_TWINS] or found


def _wider(fields: Sequence[_Labelled]) -> list[_Labelled]:
    """With one word more than the question, as "Insurance ID" has for "ID"."""
    return _best_placed(
        [one for one in fields if one.asked and one.asked < one.label.terms and len(one.label.terms - one.asked) == 1]
    )


def _likest(query: Query, fields: Sequence[_Labelled], encoder: Encoder | None) -> list[_Labelled]:
    """The encoder is shown the question without the person, whom the fields' settings have already matched."""
    if not encoder:
        return []
    asked = " ".join(PATIENT.sub("", PROVIDER.sub("", re.sub(r"['’]s\b", "", query.question))).split())
    question, *labels = encoder.encode([asked, *(one.wording for one in fields)])
    scores = [float(question @ label) + _LEAD * 2 * one.placed for one, label in zip(fields, labels, strict=True)]
    best = [one for one, score in zip(fields, scores, strict=True) if score > max(scores) - _LEAD]
    return best if max(scores) >= _ALIKE_ENOUGH and len({one.label.terms for one in best}) == 1 else []


def _agreed(query: Query, places: Sequence[Passage]) -> Finding | None:
    if not places:
        return None
    first, *others = places
    finding = Finding((first.of(query.texts),), quoted=(first,))
    rivals = (one for one in others if not _agree(first.of(query.texts), one.of(query.texts)))
    return finding.contested(rival) if (rival := next(rivals, None)) else finding


def _agree(one: str, other: str) -> bool:
    """One says no more than the other, or both are the same day."""
    own, words = set(key(one).split()), set(key(other).split())
    days, others = ([found[1:] for found in dates(value, False)] for value in (one, other))
    return own <= words or words <= own or (len(days) == 1 and days == others)


def _cells(query: Query, passages: Sequence[Passage]) -> Iterator[Passage]:
    asked = _Meaning.of(query.question).terms
    for document in _documents(passages):
        text = query.texts[document]
        for cell in query.focus(document).cells:
            if row := structure(text).row_at(cell.start):
                named = _Meaning.of(" ".join([*row.table.columns, *row.texts])).terms
                yield from [Passage(document, cell)] * (asked <= named | content_terms(row.span.of(text)))


def _value(query: Query, one: _Labelled) -> Passage:
    text, (start, end) = query.texts[one.document], one.field.values[0]
    aside = _ASIDE.search(text, start, end)
    return Passage(one.document, Span(start, aside.start() if aside else end).stripped(text, " .*"))


def _is_blank(query: Query, one: _Labelled, read: Finding) -> bool:
    """And no heading of what follows it."""
    text, field = query.texts[one.document], one.field
    if field.values or field.ticks or _heads_a_list(text, field):
        return False
    following = (
        re.compile(r"\n(?=[^\n])").match(text, field.span.end) if field.span.of(text).rstrip().endswith(":") else None
    )
    after = following and structure(text).field_at(following.end())
    return not following or bool(after and not read.reasoning and not text[following.end()].isspace())


def _heads_a_list(text: str, field: Field) -> bool:
    gap = _GAP.match(text, field.span.end)
    return bool(gap and (BOX.match(text, gap.end()) or re.match(BULLET, text[gap.end() :][:9])))


def _is_filled(query: Query, one: _Labelled) -> bool:
    """With a few words that end with their line, and are not the form's own hint."""
    text, values = query.texts[one.document], one.field.values
    if len(values) != 1 or re.match(r"\n[a-z]", text[values[0].end : values[0].end + 2]):
        return False
    words = values[0].of(text)
    is_hint = re.match(r"\((?!\d)", words) or ": " in words or not any(map(str.isalnum, words))
    return len(words.split()) <= _LONGEST_VALUE and not is_hint and not query.focus(one.document).bars(values[0])
