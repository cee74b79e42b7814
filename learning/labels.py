"""Check a user's labels, and hold a part of them out by document."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice
from typing import TypeVar

from sklearn.model_selection import GroupKFold

from quoth.answers import AnswerType
from quoth.chains.llm.examples import typed
from quoth.checklists import Checklist
from quoth.documents.examples import Example, ExampleSource, placed_examples
from quoth.errors import InputError
from quoth.evals import records
from quoth.learning.verdicts.labels import JUDGED_TYPES, label_of, settled
from quoth.learning.wording import wording_of
from quoth.models.learned import attempt_key, question_key
from quoth.tools.questions import other_wording
from quoth.tools.quotes import Locator, is_inside, locate
from quoth.tools.reader.candidates import key

T = TypeVar("T")
LEARNED_TYPES: tuple[AnswerType, ...] = ("spans", "keyphrases")
FEWEST, MOST = 20, 50_000
_FEWEST_OF_A_TYPE = 10
_HELD_OUT_SHARE, _FEWEST_HELD_OUT, _MOST_HELD_OUT = 0.15, 5, 300
_FEWEST_OF_A_WORDING, _SHARE_OF_A_WORDING = 3, 0.8


@dataclass(frozen=True)
class Labels:
    """`places` has the file and line of each example, by its key."""

    examples: list[Example]
    places: dict[str, str]
    warnings: list[str]
    span_wordings: list[str]

    @property
    def tuned(self) -> list[Example]:
        return [example for example in self.examples if example.type in LEARNED_TYPES]

    @property
    def judged(self) -> list[Example]:
        return [example for example in self.examples if example.type in JUDGED_TYPES]


locator_of = lru_cache(maxsize=64)(Locator)


def key_of(example: Example) -> str:
    return attempt_key(" ".join([example.question, *sorted(example.choices)]), example.document)


def check(source: ExampleSource, checklist: Checklist | None = None, *, for_routes: bool = False) -> Labels:
    """Free answers teach a chat model's routes, and nothing else."""
    of_record = partial(records.examples, checklist=checklist) if checklist else None
    given = list(islice(placed_examples(source, of_record), MOST + 1))
    if len(given) > MOST:
        raise InputError(f"{given[-1][0]}: more than the limit of {MOST:,} examples.")
    rows = [(place, _parted(one)) for place, one in settled(given, [_typed(example) for _, example in given])]
    dated = {question_key(item.text) for item in (checklist.questions if checklist else ()) if item.brief.look_back}
    warnings: list[tuple[int, str]] = []
    groups: dict[str, list[tuple[int, Example]]] = defaultdict(list)
    counts = Counter(_family(example) for _, example in rows)
    for number, (_, example) in enumerate(rows):
        if example.type == "free" and not for_routes:
            warnings.append((number, "a free answer teaches only a chat model's routes; skipped."))
        elif question_key(example.question) in dated:
            warnings.append((number, "its question has a look-back period, and a label has no as-of date; skipped."))
        elif counts[_family(example)] < _FEWEST_OF_A_TYPE <= max(counts.values()):
            warnings.append((number, f"there are fewer than {_FEWEST_OF_A_TYPE} examples of {example.type}; skipped."))
        else:
            kept, faults = _located(example)
            warnings += [(number, fault) for fault in faults]
            if kept:
                groups[key_of(kept)].append((number, kept))
    usable = {}
    for own, group in groups.items():
        (first, example), *later = group
        if len({_said(one) for _, one in group}) == 1:
            usable[own] = first, example
            warnings += [(number, f"a duplicate of {_line(rows[first][0])}; skipped.") for number, _ in later]
        else:
            for number, one in group:
                other = next(n for n, e in group if _said(e) != _said(one))
                warnings.append(
                    (number, f"contradicts {_line(rows[other][0])}, which asks the same; both are skipped.")
                )
    warnings += _one_sided(usable.values())
    return Labels(
        [example for _, example in usable.values()],
        {own: rows[number][0] for own, (number, _) in usable.items()},
        [f"{rows[number][0]}: {warning}" for number, warning in sorted(warnings)],
        _span_wordings([example for _, example in rows]),
    )


def require_enough(own: Labels) -> None:
    if len(own.examples) < FEWEST:
        raise InputError(f"too few examples: {len(own.examples)} can be used, and learning needs at least {FEWEST}.")
    if own.judged and len(classes := set(map(label_of, own.judged))) == 1:
        raise InputError(
            f"all {len(own.judged)} verdicts have one label, {classes.pop()}; learning needs examples of another too."
        )
    if any(len(by_document(examples)) == 1 for examples in (own.examples, own.tuned)):
        raise InputError("all the examples are on one document; at least two are needed, so that one can be held out.")


def by_document(examples: Sequence[Example]) -> list[list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[_document_key(example)].append(example)
    return list(groups.values())


def by_question(items: Iterable[T], example_of: Callable[[T], Example]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[question_key(example_of(item).question)].append(item)
    return groups


def folds(examples: Sequence[Example], count: int) -> list[tuple[Sequence[int], Sequence[int]]]:
    """For each of at most `count` folds by document, the rows to fit on and the rows to hold out."""
    documents = list(map(_document_key, examples))
    if (count := min(count, len(set(documents)))) < 2:
        return [((), range(len(examples)))]
    return list(GroupKFold(count).split(documents, groups=documents))


def held_out(examples: Sequence[Example], seed: int) -> Iterator[list[Example]]:
    """Whole documents, for each type until its share is reached, and never all of them."""
    totals, held = Counter(example.type for example in examples), Counter[str | None]()
    wanted = {kind: min(max(n * _HELD_OUT_SHARE, _FEWEST_HELD_OUT), _MOST_HELD_OUT) for kind, n in totals.items()}
    groups = by_document(examples)
    random.Random(seed).shuffle(groups)
    for group in groups:
        own = Counter(example.type for example in group)
        if any(held[kind] < wanted[kind] for kind in own) and all(held[k] + own[k] <= totals[k] / 2 for k in own):
            held += own
            yield group
    if not held:
        yield min(groups, key=len)


def _document_key(example: Example) -> str:
    return attempt_key("", example.document.casefold())


def _one_sided(rows: Iterable[tuple[int, Example]]) -> Iterator[tuple[int, str]]:
    questions = by_question((row for row in rows if row[1].type in JUDGED_TYPES), lambda row: row[1])
    for own in questions.values() if len(questions) > 1 else ():
        label, *others = {label_of(example) for _, example in own}
        if len(own) >= _FEWEST_OF_A_TYPE and not others:
            yield own[0][0], f"all {len(own)} labels of this question are {label}, so no other answer can be learned."


def _typed(example: Example) -> Example:
    known = typed(example)
    if not example.type and known.type == "free" and example.answers and _holds(example, example.answers[0]):
        return replace(example, type="spans")
    return replace(known, question="") if known.type == "keyphrases" else known


def _parted(example: Example) -> Example:
    """A list that was typed as one label, "a; b", is taken apart where that is the only reading."""
    if len(example.answers) != 1 or example.type not in LEARNED_TYPES or _holds(example, example.answers[0]):
        return example
    for separator in ";|,":
        parts = tuple(filter(None, map(str.strip, example.answers[0].split(separator))))
        may_be_absent = example.type == "keyphrases"
        if parts[1:] and (may_be_absent or all(_holds(example, part) for part in parts)):
            return replace(example, answers=parts)
    return example


def _family(example: Example) -> str | None:
    return "verdict" if example.type in JUDGED_TYPES else example.type


def _located(example: Example) -> tuple[Example | None, list[str]]:
    """Without the spans and quotes that are not in its document, and a warning for each."""
    if example.type in JUDGED_TYPES:
        found = {quote: locator_of(example.document).find(quote) for quote in example.evidence}
        lost = [quote[:80] for quote, span in found.items() if not span]
        warnings = [f"the quote {quote!r} is not in the document; only the quote is skipped." for quote in lost]
        return replace(example, evidence=tuple(filter(found.get, found))), warnings
    if example.type == "spans":
        worded = (
            None if _holds(example, one) else wording_of(one, example.document, example.question)
            for one in example.answers
        )
        example = replace(example, answers=tuple(own or one for own, one in zip(worded, example.answers, strict=True)))
    missing = [label for label in example.answers if example.type == "spans" and not _holds(example, label)]
    kept = tuple(dict.fromkeys(label for label in example.answers if label not in missing))
    warnings = [f"{label!r} is not in the document; the {'span' if kept else 'row'} is skipped." for label in missing]
    return replace(example, answers=kept) if kept or not missing else None, warnings


def _said(example: Example) -> frozenset[str]:
    return frozenset(example.answers if example.type in JUDGED_TYPES else map(key, example.answers))


def _holds(example: Example, label: str) -> bool:
    start = example.document.find(label)
    is_plain = start >= 0 and not any(is_inside(example.document, edge) for edge in (start, start + len(label)))
    return bool(key(label)) and (is_plain or locate(label, example.document) is not None)


def _line(place: str) -> str:
    return place.rpartition(", ")[2]


def _span_wordings(examples: Sequence[Example]) -> list[str]:
    kinds = defaultdict(list)
    for example in examples:
        if example.answers and not example.choices and (wording := other_wording(example.question)):
            kinds[wording].append(example.type)
    return sorted(
        wording
        for wording, own in kinds.items()
        if own.count("spans") >= max(_FEWEST_OF_A_WORDING, _SHARE_OF_A_WORDING * len(own))
    )
