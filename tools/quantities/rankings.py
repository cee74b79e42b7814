"""Which of several readings a question wants: the highest, the latest and the like."""

import re
from typing import NamedTuple

from quoth.documents.spans import Span

_RANKS = {"second": 2, "2nd": 2, "third": 3, "3rd": 3}
_RANKING = re.compile(
    r"\b(?:(?P<rank>second|2nd|third|3rd)[ -])?"
    r"(?:(?P<top>highest|longest|largest|biggest|greatest|heaviest|maximum|max|peak|most expensive"
    r"|the most(?! recent)|(?<=how )high)"
    r"|(?P<bottom>lowest|shortest|smallest|lightest|minimum|nadir|cheapest|(?<=how )low)"
    r"|(?P<latest>latest|most recent(?:ly)?|newest|current(?:ly)?|final|last(?= \w))"
    r"|(?P<earliest>first|earliest|initial|baseline))\b"
    # Neither "the last 12 months" nor "a maximum of 5" picks a reading.
    r"(?! (?:of )?(?:[\w.]+ )?(?:day|week|month|quarter|half|year)s?\b| of [\d$€£])",
    re.IGNORECASE,
)


class Ranking(NamedTuple):
    """The `rank`th from the top or the bottom, by date or by value. `span` is its words in the question."""

    is_by_date: bool
    is_top: bool
    rank: int = 1
    span: Span = Span(0, 0)

    def without(self, question: str) -> str:
        return question[: self.span.start] + question[self.span.end :].lstrip()


def rankings(question: str) -> list[Ranking]:
    return [
        Ranking(
            bool(found["latest"] or found["earliest"]),
            bool(found["top"] or found["latest"]),
            _RANKS.get((found["rank"] or "").lower(), 1),
            Span(*found.span()),
        )
        for found in _RANKING.finditer(question)
    ]
