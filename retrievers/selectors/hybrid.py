"""One semantic, one lexical and one syntactic example, and so on in turn."""

from collections.abc import Sequence

from quoth.retrievers.selectors.base import Ranker
from quoth.retrievers.selectors.lexical import TfidfExampleSelector
from quoth.retrievers.selectors.semantic import SemanticExampleSelector
from quoth.retrievers.selectors.syntactic import SyntacticExampleSelector


class HybridExampleSelector(SemanticExampleSelector):
    def rankers(self, questions: Sequence[str]) -> list[Ranker]:
        others = TfidfExampleSelector([]), SyntacticExampleSelector([])
        return [self.fit(questions), *(selector.fit(questions) for selector in others)]
