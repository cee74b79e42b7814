"""Whether a chat model's own quotes bear out its verdict or choice."""

import re
from dataclasses import replace

from quoth.checklists.brief import Brief
from quoth.tools.findings import Finding
from quoth.tools.judge.judge import Judge
from quoth.tools.reader import Query
from quoth.wording import words_for

# T5 takes what is only suspected for a fact. "May" alone grants a right.
_HEDGE = re.compile(
    r"\b(?:possibl[ey]|probabl[ey]|perhaps|(?:un)?likely|suspect(?:ed)?|suspicio\w+|presumed|questionable|equivocal"
    r"|unconfirmed|unclear|uncertain|might|may (?:have|represent|indicate)"
    r"|(?:can ?not|to) be (?:ruled out|excluded))\b",
    re.IGNORECASE,
)
_IDIOM = re.compile(r"\b(?:as \w+ as|where(?:ver)?|if|when(?:ever)?|extent)(?: reasonably)? possible\b", re.IGNORECASE)


def read_quotes(judge: Judge, quoted: Query, brief: Brief, claimed: str) -> Finding:
    """`quoted` is the question with the quotes as its text."""
    look_back = brief.look_back if rests_on_absence(claimed, brief) else None
    return judge.unlearned(quoted, replace(brief, silence_means_no=False, look_back=look_back)).finding


def rests_on_absence(claimed: str, brief: Brief) -> bool:
    return claimed == "not_applicable" or (claimed == "no" and brief.silence_means_no)


def objection(found: Finding, quoted: Query, brief: Brief, claimed: str) -> str | None:
    """`found` is what `read_quotes` gave. None if there is nothing to object."""
    read = found.values[0] if found.values and "conflict" not in found.flags else None
    if rests_on_absence(claimed, brief):
        # The text need only not say yes.
        return _differs(claimed, "yes") if found.values == ("yes",) else None
    if read != claimed:
        return _differs(claimed, read)
    hedges = _HEDGE.findall(_IDIOM.sub("", "\n".join(quoted.texts)))
    hedge = next((word for word in hedges if word.lower() not in quoted.question.lower()), None)
    return hedge and f"The quoted text is not sure of it: it says {hedge!r}."


def _differs(claimed: str, read: str | None) -> str:
    reading = f"as {words_for(read)}" if read else "as not settling it"
    return f"The model answered {words_for(claimed)}, but the embedded judge reads the text {reading}."
