"""A vote of several strategies, weighted by question type, which Vatsal et al. (arXiv 2402.18419) leave open.

By default the method that did best on a type in that paper weighs most, but two others outvote it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda, RunnableParallel

from quoth.answers import Usage, Vote
from quoth.chains.job import Job
from quoth.chains.router import kind_of
from quoth.config import QuestionKind, Settings, Voter
from quoth.documents.windows import merged
from quoth.retrievers.terms import words
from quoth.tools.findings import Finding, best_grounded
from quoth.tools.questions import wants_explanation

WEIGHTS: dict[QuestionKind, dict[Voter, float]] = {
    "time": {"implicit_rag": 1.5, "cot": 1, "analogical": 1},
    "verdict": {"cot": 1.5, "implicit_rag": 1, "analogical": 1},
    "choice": {"cot": 1.5, "implicit_rag": 1, "analogical": 1},
    "spans": {"zero_shot": 1, "cot": 1, "implicit_rag": 1},
    "free": {"cot": 1.5, "implicit_rag": 1, "zero_shot": 1},
}
Ballot = tuple[float, Job]


def build(strategies: Mapping[str, Runnable[Job, Job]], settings: Settings) -> Runnable[Job, Job]:
    def member(name: Voter) -> Runnable[Job, Job]:
        def stand(job: Job) -> Job:
            return replace(job, route=replace(job.route, strategy=name))

        return RunnableLambda(stand) | strategies[name]

    def vote(job: Job, config: RunnableConfig) -> Job:
        weights = weights_for(job, settings)
        results = RunnableParallel({name: member(name) for name in weights}).invoke(job, config)
        return _counted(job, sorted(((w, results[name]) for name, w in weights.items()), key=lambda b: -b[0]))

    return RunnableLambda(vote).with_config(metadata={"strategy": "vote"})


def weights_for(job: Job, settings: Settings) -> Mapping[Voter, float]:
    kind = kind_of(job.route.type, job.request.question)
    return settings.vote_weights.get(kind) or job.route.weights or WEIGHTS[kind]


def _counted(job: Job, ballots: Sequence[Ballot]) -> Job:
    """An outcome needs more than half of all the weight, so a member that failed counts against every outcome."""
    cast = [(weight, member) for weight, member in ballots if not member.error]
    half = sum(weight for weight, _ in ballots) / 2
    support: dict[tuple[str, ...], float] = defaultdict(float)
    for weight, member in cast:
        for key in _keys(member):
            support[key] += weight
    won = {key for key, weight in support.items() if weight > half}
    winners = [member for _, member in cast if won & _keys(member)]
    votes = tuple(
        Vote(
            strategy=member.route.strategy,
            weight=weight,
            status=member.status,
            values=list(member.finding.values),
            agrees=not member.error and _keys(member) == won,
        )
        for weight, member in ballots
    )
    job = replace(job, votes=votes, usage=sum((member.usage for _, member in ballots), Usage()))
    if sum(weight for weight, _ in cast) <= half:
        failed = next(member for _, member in ballots if member.error)
        return replace(job, error=failed.error, fault=failed.fault)
    dissent = [f"{v.strategy} ({'; '.join(v.values) or v.status.replace('_', ' ')})" for v in votes if not v.agrees]
    heard = winners or [member for _, member in cast]
    job = replace(
        job,
        prompt=", ".join(member.prompt for _, member in cast if member.prompt),
        passages=tuple(merged([passage for member in heard for passage in member.passages], job.request.texts)),
        claim=heard[0].claim if winners else None,
        finding=_finding(heard, won, conflict=any("conflict" in member.finding.flags for _, member in cast)),
    ).warned(*dict.fromkeys(warning for member in heard for warning in member.warnings))
    return job.warned(f"{'Outvoted' if won else 'No majority'}: {', '.join(dissent)}.") if dissent else job


def _keys(member: Job) -> set[tuple[str, ...]]:
    """What a member votes for: each of its values, or else the reason why it has none."""
    if not member.finding.values:
        return {("", member.finding.reason or "")}
    # No two explanations have the same words, so they vote only on whether there is one.
    if member.route.type == "free" and wants_explanation(member.request.question):
        return {("explained",)}
    return {_key(value, member) for value in member.finding.values}


def _key(value: str, member: Job) -> tuple[str, ...]:
    return (value,) if member.request.choices else tuple(words(value)) or (value,)


def _finding(heard: Sequence[Job], won: set[tuple[str, ...]], conflict: bool) -> Finding:
    findings = [member.finding for member in heard]
    quoted = tuple(dict.fromkeys(quote for finding in findings for quote in finding.quoted))
    if not won:
        return Finding(reason="unsure", quoted=quoted, flags=("conflict",) if conflict else ())
    best = best_grounded(findings)
    if heard[0].route.type == "spans" and best.values:
        texts = heard[0].request.texts
        places = {_key(quote.of(texts), heard[0]): quote for quote in reversed(quoted)}
        quoted = tuple(quote for quote in quoted if quote in places.values() and _key(quote.of(texts), heard[0]) in won)
        best = replace(best, values=tuple(quote.of(texts) for quote in quoted))
    return replace(best, quoted=quoted, confidence=None, flags=("conflict",) if conflict else best.flags)
