"""A statement such as "She has tried two or more drugs". The reader finds the items, and code counts them."""

import re

from quoth.tools.judge.inquiry import Assessment, Inquiry
from quoth.tools.judge.verifier import Chances
from quoth.tools.quantities.figures import Quantity
from quoth.tools.quantities.thresholds import Threshold
from quoth.tools.questions import AUXILIARY

PLURAL = re.compile(r" (?:of (?:the|her|his|these) )?(?:[\w-]+ ){0,3}?(?:\w+s|children|people)\b")
_SURE = 0.9


def is_count(threshold: Threshold) -> bool:
    bound = threshold.bound
    is_whole = all(abs(end) == float("inf") or abs(end - round(end)) < 1e-6 for end in (bound.least, bound.most))
    return is_whole and not (bound.unit or bound.is_age) and bool(PLURAL.match(threshold.statement, bound.span.end))


def counted(inquiry: Inquiry, threshold: Threshold) -> Assessment | None:
    """None if nothing was found to count."""
    asked = Threshold.of(inquiry.query.question)
    before, after = (asked[0] if len(asked) == 1 else threshold).sides()
    before = re.sub(rf"^{AUXILIARY}\b", lambda verb: verb[0].lower(), before, flags=re.IGNORECASE)
    counts = inquiry.count(f"How many {after.strip(' .?')} {before.strip()}?")
    if not counts:
        return None
    sides = [
        [one for one in counts if threshold.is_met(Quantity(one.number, one.number, "", "", "")) is outcome]
        for outcome in (True, False)
    ]
    yes, no = (sum(one.chance for one in side) for side in sides)
    if yes + no < 0.5:
        return None
    best, chance = sides[no > yes][0], max(yes, no)
    units = list(dict.fromkeys(unit for place in best.places for unit in inquiry.index.overlapping(place)))
    reasoning = f"{best.working}; {'not ' * (no > yes)}{threshold.bound.words}"
    doubt = None if chance > _SURE else "The count is uncertain, so check what was counted."
    agreed = Chances(chance, chance, 0)
    if yes >= no:
        return Assessment(max(yes, 0.51), 0, units, agreed=agreed, reasoning=reasoning, doubt=doubt)
    return Assessment(0, max(no, 0.51), denials=units, is_denied=True, agreed=agreed, reasoning=reasoning, doubt=doubt)
