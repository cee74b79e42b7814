"""What `learn` returns, and `quoth learn --json` prints."""

from pydantic import BaseModel, Field

from quoth.answers import AnswerType
from quoth.evals.bootstrap import Estimate
from quoth.learning.routing import RoutingResult
from quoth.models.learned import Group
from quoth.tools.judge.learned.precision import Acceptance


class Change(BaseModel):
    before: Estimate
    after: Estimate
    difference: Estimate


class Bin(BaseModel):
    """The answers within a range of confidence: their mean confidence, and the share that was right."""

    answers: int
    confidence: float
    right: float


class Result(BaseModel):
    """On held-out examples. The first of `scores` decides on `used`, and `confident_half` is that score too."""

    used: bool
    examples: int
    documents: int
    scores: dict[str, Change]
    confident_half: float
    calibration: list[Bin]


class ByQuestion(BaseModel):
    question: str
    examples: int
    commonest: float
    accuracy: float
    evidence_map: float | None


class VerdictResult(Result):
    """`change` is the accuracy on the `compared` examples, which the unlearned judge answered too.

    `candidates` has each one's log loss, `confusion` a row for each label, and `curve` the precision by share.
    """

    model: str
    candidates: dict[str, float]
    compared: int
    change: Change
    accuracy: Estimate
    commonest: float
    calibration_error: float
    evidence_map: float | None
    by_question: list[ByQuestion]
    confusion: dict[str, dict[str, int]]
    curve: list[tuple[float, float]]
    acceptance: Acceptance | None


class Retention(BaseModel):
    """Of some general questions of one kind, how many were answered rightly."""

    questions: int
    before: int
    after: int


class Mistake(BaseModel):
    place: str
    question: str
    labels: list[str]
    said: list[str]
    confidence: float


class Report(BaseModel):
    """`kept_earlier`: nothing got better, so the model that the folder already held is still there."""

    base_model: str
    examples: int
    trained_on: int = 0
    passes: float = 0
    planned_passes: int = 0
    minutes: float = 0
    results: dict[AnswerType, Result] = Field(default_factory=dict)
    verdicts: dict[Group, VerdictResult] = Field(default_factory=dict)
    routing: RoutingResult | None = None
    general: dict[str, Retention] = Field(default_factory=dict)
    mistakes: list[Mistake] = Field(default_factory=list)
    warnings: list[str]
    losses: list[float] = Field(default_factory=list)
    kept_earlier: bool = False
    page: str = ""

    @property
    def used(self) -> bool:
        """Whether anything was learned that changes the answers with `learned`."""
        return any(one.used for one in (*self.results.values(), *self.verdicts.values(), self.routing) if one)
