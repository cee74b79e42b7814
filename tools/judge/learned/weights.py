"""The judge's verdict by the weights of a learned folder."""

import logging
from collections.abc import Callable
from dataclasses import replace

from quoth.answers import NOT_STATED
from quoth.checklists.conditions import spelt
from quoth.models.learned import Learned
from quoth.retrievers.selection import Selector
from quoth.tools.findings import Finding
from quoth.tools.judge.inquiry import Inquiry
from quoth.tools.judge.learned import LABEL, views
from quoth.tools.judge.learned.classifiers import Classifier
from quoth.tools.judge.learned.evidence import UNSEEN, Finder, Located
from quoth.tools.judge.learned.features import VerdictFeatures
from quoth.tools.judge.learned.precision import Acceptance, acceptance
from quoth.tools.judge.verdicts import Verdict
from quoth.wording import words_for

_SILENT = "The text may not say, and no label was of that kind"
_THOROUGH = "The learned model would read only a part"
_NEW = "T5 reads the text as {!r}, and no labelled record was like that. Check this answer."
# How many sentences are evidence at most, and the chance that any but the first needs.
_EVIDENCE, _LEAST_EVIDENCE = 8, 0.03
_STATED = 0.5


class LearnedWeights:
    def __init__(self, learned: Learned, selector: Selector) -> None:
        self._settings, self.finder = selector.settings, Finder(learned, selector)
        self._verdicts = self.finder.verdicts
        self.label, self.t5 = LABEL, self._verdicts.judge
        precision = self._verdicts.precision if self._settings.precision is None else self._settings.precision
        self._acceptances = {
            group: acceptance(classifier.terms.held_out, precision)
            for group, classifier in self.finder.classifiers.items()
            if precision
        }
        self.has_precision = bool(self._acceptances)
        for group, found in self._acceptances.items():
            if found.threshold is None:
                message = "The labels do not support a precision of %s, so no answer to %s questions is accepted."
                logging.getLogger("quoth").warning(message, precision, group)

    def verdict(self, inquiry: Inquiry, general: Callable[[Inquiry], Finding]) -> Verdict | str:
        if isinstance(located := self.finder.locate(inquiry.query, inquiry.brief), str):
            return located
        classifier = self.finder.classifiers[located.group]
        features, units = self._read(inquiry, located)
        if classifier.terms.consults:
            features = replace(features, general=general(inquiry.about(features.query)))
        if cause := _unlike(features, classifier):
            return cause
        if self._settings.thorough and len(units) < (located.chances > 0).sum():
            return _THOROUGH
        inquiry.premises.read.update(units)
        chances = dict(zip(features.outcomes, classifier.regression.chances(features).tolist(), strict=True))
        is_new = _lacks_precedent(features, max(chances, key=chances.__getitem__), classifier.terms.precedents)
        doubt = _NEW.format(words_for(str(features.reply))) if is_new else None
        return _verdict(inquiry, located, chances, self._acceptances.get(located.group), doubt)

    def _read(self, inquiry: Inquiry, located: Located) -> tuple[VerdictFeatures, list[int]]:
        """The ranker of a recurring question has weighed every sentence, so all count as read."""
        features, verifier, is_recurring = located.features, inquiry.verifier, located.group == "recurring"
        shown = views.shown(located.record.index, located.chances, verifier.model.size, is_recurring=is_recurring)
        parts = self._verdicts.templates
        prompts = views.prompts_for(features.query, shown.text, parts, inquiry.reword, is_recurring=is_recurring)
        reading, usage = views.read(verifier.model, prompts)
        verifier.usage += usage
        return replace(features, reading=reading), [hit.unit for hit in located.hits()] if is_recurring else shown.units


def _unlike(features: VerdictFeatures, classifier: Classifier) -> str | None:
    is_known = {*features.outcomes} <= {*classifier.regression.outcomes}
    if not (features.general or "choice" in features.reading or is_known):
        return UNSEEN
    return _SILENT if (features.silence or 0) > classifier.terms.most_silence else None


def _lacks_precedent(features: VerdictFeatures, outcome: str, precedents: dict[str, list[str]]) -> bool:
    """The model overrules T5 where the labels never did, as on a wording or a denial that they lack."""
    return bool(features.situation and outcome not in (features.reply, *precedents.get(features.situation, ())))


def _verdict(
    inquiry: Inquiry, located: Located, chances: dict[str, float], needed: Acceptance | None, doubt: str | None
) -> Verdict:
    offered, outcome = (
        {spelt(option): option for option in inquiry.query.options},
        max(chances, key=chances.__getitem__),
    )
    is_accepted, chance = not needed or (needed.accepts(chances[outcome]) and not doubt), chances[outcome]
    evidence, is_silence = views.likeliest(located.chances, _EVIDENCE, _LEAST_EVIDENCE), False
    if inquiry.brief.silence_means_no and "no" in offered and outcome in ("no", NOT_STATED):
        is_silence = bool(outcome == NOT_STATED or located.chances[evidence[0]] < _STATED)
        outcome, chance = "no", min(chances.get("no", 0) + chances[NOT_STATED], 1)
    if is_accepted and outcome in (*offered, NOT_STATED):
        return Verdict(offered.get(outcome), chance, evidence, doubt=doubt, is_silence=is_silence)
    why = "which is not offered"
    if needed and not is_accepted:
        lack = "but the labels are too few" if needed.threshold is None else "too little"
        why = f"{lack} for a precision of {needed.precision:g}"
    leaning = f"The learned model leans to {words_for(offered.get(outcome, outcome))} at {chance:.2f}, {why}."
    return Verdict(None, chance, evidence, doubt=" ".join(filter(None, (leaning, doubt))))
