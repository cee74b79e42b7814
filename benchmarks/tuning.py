"""The reader with one thing changed at a time, on training questions; and what skipping windows would save and lose.

Usage: python benchmarks/tuning.py MULTISPANQA_TRAIN.json SQUAD_TRAIN.json
"""

import sys
import time
from collections import defaultdict
from functools import partialmethod
from pathlib import Path
from unittest.mock import patch

from quoth import Quoth
from quoth.evals import multispanqa, squad
from quoth.models import t5, t5_int8
from quoth.retrievers.terms import content_terms
from quoth.tools.reader import extractors
from quoth.tools.reader.query import windows_of

QUESTIONS = 40
CHANGES = {
    "The defaults": (extractors, "BEAMS", extractors.BEAMS),
    "Batches of 256 tokens": (t5_int8, "_BATCH_TOKENS", 256),
    "Batches of 4,096 tokens": (t5_int8, "_BATCH_TOKENS", 4096),
    "All threads on one batch": (t5_int8, "_MAX_WORKERS", 1),
    "Replies of 24 tokens": (t5.T5, "generate", partialmethod(t5.T5.generate, limit=24)),
    "5 replies": (extractors, "BEAMS", 5),
    "1 reply": (extractors, "BEAMS", 1),
}


def changes(file: Path) -> None:
    examples, times = multispanqa.load(file)[:QUESTIONS], []
    for name, change in CHANGES.items():
        with patch.object(*change):
            qa = Quoth()
            qa.components.reader.model.size("")
            began = time.perf_counter()
            answers = list(qa.answer_each({"question": e.question, "document": e.document} for e in examples))
            times.append(time.perf_counter() - began)
        f1 = multispanqa.score([e.answers for e in examples], [answer.values for answer in answers])["exact_match_f1"]
        print(f"{name}: {times[-1] / times[0]:.2f} of the time, exact F1 {f1:.1f}", flush=True)


def skipping(file: Path) -> None:
    """Each article is one document. A window is skipped if it shares no word of substance with the question."""
    articles, size = defaultdict(list), Quoth().components.reader.model.size
    for example in squad.load(file).questions:
        articles[example.title].append(example)
    kept = total = lost = 0
    for examples in articles.values():
        text = "\n\n".join(dict.fromkeys(example.document for example in examples))
        windows = [(window.span, content_terms(window.of([text]))) for window in windows_of([text], size)]
        for example in examples:
            asked, place = content_terms(example.question), text.index(example.document)
            place += example.document.find(example.answers[0])
            read = [span for span, terms in windows if terms & asked]
            kept, total = kept + len(read), total + len(windows)
            lost += not any(span.start <= place < span.end for span in read)
    count = sum(map(len, articles.values()))
    print(f"Skipping saves {1 - kept / total:.0%} of the windows, and loses {lost:,} of {count:,} answers")


if __name__ == "__main__":
    skipping(Path(sys.argv[2]))
    changes(Path(sys.argv[1]))
