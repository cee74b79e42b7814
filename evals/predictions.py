"""Score a file of predictions that were made anywhere."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from quoth.errors import InputError
from quoth.evals import bags, keyphrases, multispanqa, squad
from quoth.evals.files import json_of, numbered, shaped, texts
from quoth.evals.tallies import Scores, Tally, total

_LISTS = "`gold` and `prediction`, each a list of texts"
_METRICS: dict[str, tuple[str, Callable[[Any], Tally]]] = {
    "multispanqa": (_LISTS, lambda item: multispanqa.tally(texts(item["gold"]), texts(item["prediction"]))),
    "quoref": (_LISTS, lambda item: bags.tally([texts(item["gold"])], texts(item["prediction"]))),
    "drop": (
        "`gold`, a list of alternatives that are each a list of texts, and `prediction`, a list of texts",
        lambda item: bags.tally([texts(one) for _, one in numbered(item["gold"])], texts(item["prediction"])),
    ),
    "squad": (
        "`gold`, a list of texts, and `prediction`, one text",
        lambda item: squad.tally(texts(item["gold"]), *texts([item["prediction"]])),
    ),
    "keyphrase": (
        f"the document's `text`, and {_LISTS}",
        lambda item: keyphrases.tally(texts([item["text"]])[0], texts(item["gold"]), texts(item["prediction"])),
    ),
}


def score(metric: str, file: Path) -> Scores:
    expected, tally = _METRICS[metric]
    content, tallies = json_of(file, "predictions"), []
    with shaped(str(file), "a list of `items`"):
        for number, item in numbered(content["items"]):
            with shaped(f"item {number}", f"for {metric}: {expected}"):
                tallies.append(tally(item))
        if not tallies:
            raise InputError("there are no items.")
    return total(tallies)
