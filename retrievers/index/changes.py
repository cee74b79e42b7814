"""What must change for an index to hold the Documents that it was given, or to forget some."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from langchain_core.documents import Document

from quoth.documents.files import as_document, check_encodable
from quoth.documents.pages import own_metadata
from quoth.errors import InputError
from quoth.retrievers.filters import Filter, plain
from quoth.retrievers.index.entries import TENANT, Card, Labels, may_take, owner_of, source_for
from quoth.retrievers.index.plans import Plan
from quoth.retrievers.index.scanning import absolute, is_pattern, is_within
from quoth.storage import digest


def checked(items: Sequence[object], labels: Labels | None) -> list[Document | Path]:
    """Refuse bad input before anything is written. A str is text, never a path."""
    found = [Path(item) if isinstance(item, os.PathLike) else as_document(item, n) for n, item in enumerate(items, 1)]
    for item in found:
        if isinstance(item, Path) and not (os.path.exists(item) or is_pattern(item)):  # noqa: PTH110 (a long name raises)
            raise InputError(f"{item}: no such file or folder.")
        if isinstance(item, Document):
            check_encodable(
                json.dumps([item.id, item.metadata], ensure_ascii=False, default=str, skipkeys=True), "metadata"
            )
    documents = [item for item in found if isinstance(item, Document) and item.id]
    ids = Counter((one.id, owner_of(labels or {}, plain(one.metadata))) for one in documents)
    if twice := [id for (id, _), count in ids.items() if count > 1]:
        raise InputError(f"two documents have the id {twice[0]!r}.")
    return found


def with_cards(documents: Sequence[Document], labels: Labels) -> list[tuple[Card, Document]]:
    """Those with one source and the same metadata are the parts of one thing, and are named by their group."""
    parts, found = Counter[str](), []
    for document in documents:
        fingerprint, metadata = digest(document.page_content, plain(document.metadata)), plain(own_metadata(document))
        group = digest(metadata | labels)
        name = f"{group}/{parts[group]}" if metadata.get("source") else digest(fingerprint, labels)
        parts[group] += bool(metadata.get("source")) and not document.id
        card = Card(
            name=document.id or name, kind="id" if document.id else "text", fingerprint=fingerprint, labels=labels
        )
        card.metadata = metadata | labels | {"source": source_for(card, document)}
        found.append((card, document))
    return found


def plan_documents(plan: Plan, documents: Sequence[tuple[Card, Document]], *, relabel: bool) -> None:
    """The parts of one thing replace its former parts."""
    groups = {card.name.partition("/")[0] for card, _ in documents if card.kind == "text" and "/" in card.name}
    seen = set()
    for card, document in documents:
        known = plan.namesakes(card)
        own = [old for old in known if old.owner == card.owner or card.kind == "text"]
        alike = [old for old in known if old.fingerprint == card.fingerprint and may_take(card.labels, old.labels)]
        plan.want(card, document, own or (known if relabel and len(known) == 1 else alike))
        seen.add((card.name, card.owner))

    def is_former_part(card: Card) -> bool:
        return card.kind == "text" and card.name.partition("/")[0] in groups

    plan.forget(filter(is_former_part, plan.cards))
    plan.ledger.pending = [c for c in plan.ledger.pending if (c.name, c.owner) not in seen and not is_former_part(c)]


def plan_removal(plan: Plan, items: Sequence[object] | None, filter: Filter | None) -> None:
    """What a stopped run left pending is given up in the same way."""

    def meant(cards: Sequence[Card]) -> list[Card]:
        allowed = [card for card in cards if not filter or filter.matches(card.metadata)]
        if items is None:
            return allowed
        named = [_named(allowed, item) for item in items]
        for item, own in zip(items, named, strict=True):
            if not filter and _is_ambiguous(item, own):
                name = own[0].source if isinstance(item, Document) else item
                raise InputError(f"{name}: several owners have documents of this name; say whose with a filter.")
        return [card for own in named for card in own]

    ledger = plan.ledger
    plan.forget(meant(plan.cards))
    given_up = {id(card) for card in meant(ledger.pending)}
    ledger.pending = [card for card in ledger.pending if id(card) not in given_up]
    gone, tops = (
        {card.slot for card in plan.gone},
        [absolute(Path(i)) for i in items or () if isinstance(i, os.PathLike)],
    )
    holding = {(card.labelled, card.owner) for card in plan.cards if card.slot not in gone}
    for folder, labels in ledger.owners():
        is_named = items is None or any(is_within(folder, top) for top in tops)
        if is_named and (not filter or filter.matches(labels)) and (folder, owner_of(labels)) not in holding:
            ledger.take(folder, owner_of(labels))
    if filter and items is None:
        left = {print: [one for one in own if not filter.matches(one)] for print, own in ledger.departed.items()}
        ledger.departed = {print: own for print, own in left.items() if own}


def _named(cards: Sequence[Card], item: object) -> list[Card]:
    """By id or source, or all at or under a path."""
    if isinstance(item, Document):
        if item.id:
            tenant = plain(item.metadata).get(TENANT)
            return [
                c for c in cards if (c.kind, c.name) == ("id", item.id) and tenant in (None, c.metadata.get(TENANT))
            ]
        if not item.metadata.get("source"):
            fingerprint = digest(item.page_content, plain(item.metadata))
            return [card for card in cards if card.fingerprint == fingerprint]
        group = digest(plain(own_metadata(item)))
        return [card for card in cards if card.kind == "text" and card.name.startswith(group)]
    if isinstance(item, os.PathLike):
        top = absolute(Path(item))
        return [c for c in cards if (is_within(c.name, top) if c.kind == "file" else c.source == os.fspath(item))]
    if not isinstance(item, str):
        raise InputError(f"expected a source, an id, a Path or a Document, not {type(item).__name__}.")
    return [card for card in cards if item == card.source or (card.kind != "text" and item == card.name)]


def _is_ambiguous(item: object, cards: Sequence[Card]) -> bool:
    """A folder that holds several owners' folders means them all. One that they have used in turn does not."""
    owners = defaultdict(set)
    for card in cards:
        for place in (card.name, card.labelled or card.name) if isinstance(item, os.PathLike) else ("",):
            owners[place].add(card.owner)
    return any(len(own) > 1 for own in owners.values())
