"""Find the learned model that a question belongs to, and rank a record's sentences by it."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from quoth.checklists.brief import Brief
from quoth.checklists.conditions import spelt
from quoth.config import Settings
from quoth.documents.timeline import Window
from quoth.models.learned import Group, Learned, question_key
from quoth.retrievers.record import Hit, Indexer
from quoth.tools.reader.query import Query
from quoth.tools.verdicts import ranker
from quoth.tools.verdicts.clues import Clues, clues_of
from quoth.tools.verdicts.panels import Panel
from quoth.tools.verdicts.sentences import Array, Sentences

UNSEEN = "The labels have no such question, or none with these choices"
_UNLIKE = "This text is unlike the labelled ones"
_PERIOD = "A look-back period is not learned"


class Located(NamedTuple):
    """`chances` is 0 for a sentence after the as-of date."""

    group: Group
    record: Sentences
    chances: Array
    clues: Clues

    def hits(self) -> Iterator[Hit]:
        order = np.argsort(-self.chances, kind="stable").tolist()
        return (Hit(unit, float(self.chances[unit]), ()) for unit in order if self.chances[unit])


class Finder:
    """Safe to share between threads."""

    def __init__(self, learned: Learned, settings: Settings, indexer: Indexer) -> None:
        assert learned.manifest.verdicts
        self.verdicts, self._as_of = learned.manifest.verdicts, settings.as_of
        with learned.reading():
            self.panels = {group: Panel.load(learned.model, group) for group in self.verdicts.groups}
        self._columns = {question_key(asked.text): number for number, asked in enumerate(self.verdicts.questions)}
        is_same = settings.encoder == self.verdicts.encoder and settings.encoder_candidates
        own = settings.model_copy(update={"encoder": self.verdicts.encoder, "encoder_candidates": 1})
        self._indexer = indexer if is_same else Indexer(own)
        self._record, self._scoring = lru_cache(maxsize=4)(self._scored), threading.Lock()

    def locate(self, query: Query, brief: Brief) -> Located | str:
        """Or else why no learned model may answer."""
        column = self._column(query)
        group: Group = "varied" if column is None else "recurring"
        panel = self.panels.get(group)
        if not panel or (column is None and query.type not in panel.terms.types):
            return UNSEEN
        if brief.look_back:
            return _PERIOD
        if not any(map(str.strip, query.texts)):
            return _UNLIKE
        with self._scoring:
            record, scores = self._record(tuple(query.texts), group)
        counts = np.array(list(map(record.index.within(Window.of(self._as_of, None)), range(len(record)))))
        if not counts.any() or record.subject @ panel.subject < panel.terms.least_likeness:
            return _UNLIKE
        if column is not None:
            asked = self.verdicts.questions[column]
            query = replace(query, question=asked.text, type=asked.type, choices=asked.choices)
        signs = ranker.signs(record, query.topic, None if scores is None else scores[:, column] * counts)
        chances = ranker.chances(signs, panel.terms.finder) * counts
        space = panel.ranker.space if panel.ranker else None
        return Located(group, record, chances, clues_of(query, column, record, signs, chances, space))

    def _column(self, query: Query) -> int | None:
        """With an option that the labels never offered, it is another question."""
        if (column := self._columns.get(question_key(query.question))) is None:
            return None
        known = replace(query, type="verdict", choices=self.verdicts.questions[column].choices).options
        return column if {*map(spelt, query.options)} <= {*map(spelt, known), "not_applicable"} else None

    def _scored(self, texts: tuple[str, ...], group: Group) -> tuple[Sentences, Array | None]:
        record, own = Sentences.of(self._indexer.index(texts)), self.panels[group].ranker
        return record, own.scores(record) if own else None
