"""Put a question to one document: in that document's words, and with as much of it as the question needs."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from quoth.chains.collection.corpus import Among, Corpus
from quoth.chains.job import Job
from quoth.chains.router import Router
from quoth.documents.windows import entire
from quoth.retrievers.selection import Selector
from quoth.retrievers.terms import FUNCTION_WORDS, words
from quoth.tools import extracts
from quoth.tools.findings import Finding
from quoth.tools.naming import Naming, as_its_own, pronoun
from quoth.tools.questions import single_value
from quoth.tools.reader.reader import look_up
from quoth.tools.references import Reference

# In characters. The reader takes a short one whole. In a longer one, the judge picks its own sentences.
_SHORT, _LONGEST_WHOLE = 3000, 60_000
# The cosine below which a passage is on another subject.
_RELATED = 0.25


class Placing:
    def __init__(self, corpus: Corpus, selector: Selector, router: Router) -> None:
        self._corpus, self._selector, self._router = corpus, selector, router

    def put_to(self, job: Job, record: Sequence[str], naming: Naming, *, is_addressed: bool = True) -> Job:
        """`record` is the document, and then what is read with it."""
        corpus, request, question = self._corpus, job.request, job.query.question
        is_named = len(corpus.directory.numbers) > 1 or request.is_each
        own = [one for one in naming.references if one.is_every or (one.by != "kind" and not request.is_each)]
        if not naming.references and (it := pronoun(question, is_likely=is_named and request.history is not None)):
            own = [Reference(it, frozenset(record), "name")]
        asked, topic = as_its_own(question, own, corpus.directory[record[0]])
        job = replace(job, source=record[0] if is_named else None, search=topic, is_addressed=is_addressed and is_named)
        job = self.as_asked(job, asked)
        if (later := record[1:]) and corpus.directory[record[0]].kinds:
            job = replace(job, caveat=f"{', '.join(later)} may change this.", amendments=frozenset(later))
        is_carried = is_addressed and not (naming.references or own or naming.is_every or request.is_each)
        if is_carried and (off := self.off_topic(job, None)):
            return off
        wanted = extracts.wanted(asked) if request.is_plain else None
        job = replace(job, wants=single_value(asked) if request.is_plain else None)
        if wanted or corpus.characters(record) <= _LONGEST_WHOLE:
            whole = corpus.whole(job, record)
            is_why = request.is_plain and job.route.strategy == "reader" and re.match(r"(?i)why\b", asked)
            if (sized := self.sized(whole, extracts.Wanted("reason", topic or "") if is_why else None)).size:
                return sized
            plain = replace(whole, wants=None)
            if look_up(plain.query, entire(plain.request.texts)):
                return plain
            if job.query.options or corpus.characters(record) <= _SHORT:
                return whole
        return corpus.searched(job, record)

    def as_asked(self, job: Job, question: str) -> Job:
        if question == job.query.question:
            return job
        return replace(job, asked=question, route=self._router.route(replace(job.request, question=question)))

    def sized(self, job: Job, wanted: extracts.Wanted | None = None) -> Job:
        """A clause, a list or a summary needs no reader. A chat model still rewords a summary."""
        request = job.request
        if not (request.is_plain and request.documents and (wanted := wanted or extracts.wanted(job.query.question))):
            return job
        if not (finding := extracts.extract(wanted, self._selector.select(request.texts))):
            return job
        is_done = wanted.size != "summary" or job.route.strategy == "reader" or not finding.values
        route = replace(
            job.route,
            type="free" if wanted.size == "reason" else "spans",
            strategy="reader" if is_done else job.route.strategy,
            reason=f"it asks for the {wanted.size}",
        )
        passages = tuple(entire(request.texts))
        return replace(job, route=route, size=wanted.size, finding=finding, passages=passages, is_done=is_done)

    def off_topic(self, job: Job, among: Among) -> Job | None:
        """Half its words or more are in no document, and no passage is near it in meaning.

        A chat model knows other languages than the encoder does, and so is still asked.
        """
        own = {word for word in words(job.topic) if word not in FUNCTION_WORDS and word.isalpha() and len(word) > 2}
        if not job.request.is_plain or extracts.wanted(job.query.question):
            return None
        unheard = sum(not any(islice(self._corpus.texts_with([word]), 1)) for word in own)
        texts = (
            [lead.text for lead in self._corpus.leads(job, among)[:5] if lead.text] if 2 * unheard >= len(own) else []
        )
        if not (unheard and texts and (encoder := self._selector.encoder())):
            return None
        asked, *others = encoder.encode([job.topic, *texts])
        if max(float(asked @ other) for other in others) >= _RELATED:
            return None
        job = replace(job, intent="off_topic", source=None)
        if job.route.strategy == "reader":
            return job.declined(Finding(reason="off_topic"))
        return self._corpus.searched(job, job.request.about or among)
