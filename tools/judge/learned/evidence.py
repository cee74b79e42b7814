"""Find the learned model that a question belongs to, and rank a record's sentences by it."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from quoth.checklists.brief import Brief
from quoth.checklists.conditions import spelt
from quoth.models.learned import Group, Learned, question_key
from quoth.retrievers.record import Hit
from quoth.retrievers.selection import Selector
from quoth.tools.judge.learned import ranker
from quoth.tools.judge.learned.classifiers import Classifier
from quoth.tools.judge.learned.features import VerdictFeatures, features_of
from quoth.tools.judge.learned.sentences import Array, Sentences
from quoth.tools.reader.query import Query

UNSEEN = "The labels have no such question, or none with these choices"
_UNLIKE = "This text is unlike the labelled ones"
_PERIOD = "A look-back period is not learned"


class Located(NamedTuple):
    """`chances` is 0 for a sentence after the as-of date."""

    group: Group
    record: Sentences
    chances: Array
    features: VerdictFeatures

    def hits(self) -> Iterator[Hit]:
        order = np.argsort(-self.chances, kind="stable").tolist()
        return (Hit(unit, float(self.chances[unit]), ()) for unit in order if self.chances[unit])


class Finder:
    """Safe to share between threads."""

    def __init__(self, learned: Learned, selector: Selector) -> None:
        assert learned.manifest.verdicts
        self.verdicts, settings = learned.manifest.verdicts, selector.settings
        with learned.reading():
            self.classifiers = {group: Classifier.load(learned.model, group) for group in self.verdicts.groups}
        self._columns = {question_key(asked.text): number for number, asked in enumerate(self.verdicts.questions)}
        is_same = settings.encoder == self.verdicts.encoder and settings.encoder_candidates
        own = settings.model_copy(update={"encoder": self.verdicts.encoder, "encoder_candidates": 1})
        self._selector = selector if is_same else Selector(own)
        self._record, self._scoring = lru_cache(maxsize=4)(self._scored), threading.Lock()

    def locate(self, query: Query, brief: Brief) -> Located | str:
        """Or else why no learned model may answer."""
        column = self._column(query)
        group: Group = "varied" if column is None else "recurring"
        classifier = self.classifiers.get(group)
        if not classifier or (column is None and query.type not in classifier.terms.types):
            return UNSEEN
        if brief.look_back:
            return _PERIOD
        if not any(map(str.strip, query.texts)):
            return _UNLIKE
        with self._scoring:
            record, scores = self._record(tuple(query.texts), group)
        counts = np.array(list(map(self._selector.select(query.texts).counts, range(len(record)))))
        if not counts.any() or record.subject @ classifier.subject < classifier.terms.least_likeness:
            return _UNLIKE
        if column is not None:
            asked = self.verdicts.questions[column]
            query = replace(query, question=asked.text, type=asked.type, choices=asked.choices)
        described = ranker.sentence_features(
            record, query.topic, None if scores is None else scores[:, column] * counts
        )
        chances = ranker.chances(described, classifier.terms.finder) * counts
        return Located(
            group, record, chances, features_of(query, column, record, described, chances, classifier.ranker)
        )

    def _column(self, query: Query) -> int | None:
        """With an option that the labels never offered, it is another question."""
        if (column := self._columns.get(question_key(query.question))) is None:
            return None
        known = replace(query, type="verdict", choices=self.verdicts.questions[column].choices).options
        return column if {*map(spelt, query.options)} <= {*map(spelt, known), "not_applicable"} else None

    def _scored(self, texts: tuple[str, ...], group: Group) -> tuple[Sentences, Array | None]:
        record, own = Sentences.of(self._selector.index(texts)), self.classifiers[group].ranker
        return record, own.scores(record) if own else None
