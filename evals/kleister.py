"""Kleister-NDA (Stanisławek et al., 2021): the date, law, parties and term of agreements, from their PDFs.

The official score is GEval's MultiLabel-F1 on upper-cased `key=value` pairs, summed over all documents. The labels
are spelt in a normal form, so each answer is put into that form before they are compared.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from quoth.answers import Answer
from quoth.chains.request import Request
from quoth.checklists import load_checklist
from quoth.documents import Record
from quoth.errors import InputError, at
from quoth.evals.files import shaped, text_of, texts
from quoth.evals.samples import Sample, Task, named, sampled
from quoth.evals.tallies import Tally, rated, ratio
from quoth.rows import json_rows
from quoth.storage import digest

SCHEMA = Path(__file__).with_name("kleister_nda.yaml")
HEADLINE = ("pair_f1", "pair_precision", "pair_recall")
_FIRMS = {"INCORPORATED": "INC.", "INC": "INC.", "LIMITED": "LTD.", "LTD": "LTD.", "CORP": "CORP.", "CO": "CO."}
_FIRMS |= {"L.P.": "LP", "L.P": "LP", "L.L.C.": "LLC", "L.L.C": "LLC", "LLC.": "LLC"}
_MARKS = str.maketrans({",": " ", "&": " AND ", "’": "'"})
_STATE_OF = re.compile(r"^(?:.*\b(?:STATE|COMMONWEALTH|LAWS?) OF )?(?:THE )?|(?:,.*| LAWS?)$")


class Labelled(NamedTuple):
    path: Path
    labels: Mapping[str, Sequence[str]]


def load(file: Path) -> list[Labelled]:
    found = []
    for place, row in json_rows(file, text_of):
        with shaped(place, "a `path`, and `labels` with a list for each key"):
            found.append(Labelled(file.parent / row["path"], {key: texts(own) for key, own in row["labels"].items()}))
    if not found:
        raise InputError(f"{file}: there is no document.")
    return found


def task(file: Path, limit: int | None, seed: int | None) -> Task:
    """Only the sampled files are read."""
    schema, samples, records = load_checklist(SCHEMA), [], {}
    for name, (path, labels) in sampled(named(load(file), lambda one: one.path.stem), limit, seed):
        with at(str(file)):
            records[name] = record = Record.of(path, name)
        document = digest([part.page_content for part in record.documents])
        for item in schema.questions:
            own, request = list(labels.get(item.id, ())), Request(item.text, tuple(record.documents))
            samples.append(
                Sample(f"{name}/{item.id}", request, own, partial(tally, item.id, own), document, item.id, len(own))
            )
    return Task(samples, HEADLINE, schema, records)


def tally(key: str, labels: Sequence[str], answer: Answer) -> Tally:
    """From 0 to 1."""
    wanted, given = Counter(label.upper() for label in labels), Counter({normal(key, one) for one in answer.data})
    right, found = (wanted & given).total(), rated(answer.confidence, wanted == given)
    for name in ("pair", key):
        found |= ratio(f"{name}_precision", right, given.total()) | ratio(f"{name}_recall", right, wanted.total())
    return found


def normal(key: str, entry: Any) -> str:
    """ "the State of Ohio" as "OHIO", and "Ash & Birch, Limited" as "ASH AND BIRCH LTD."."""
    if isinstance(entry, dict):
        count, unit = entry["value"], entry["unit"]
        return f"{count:g} {unit[:-1] if count == 1 else unit}".upper()
    if key == "jurisdiction":
        return _STATE_OF.sub("", entry.upper())
    return " ".join(_FIRMS.get(word, word) for word in entry.upper().translate(_MARKS).split())
