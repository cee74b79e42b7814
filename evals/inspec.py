"""Inspec (Hulth, 2003): abstracts with the keyphrases of professional indexers, as JSON Lines."""

from pathlib import Path

from quoth.documents.examples import Example, example_of
from quoth.evals.files import shaped, text_of, texts
from quoth.rows import json_rows


def load(file: Path) -> list[Example]:
    found = []
    for place, row in json_rows(file, text_of):
        with shaped(place, "Inspec's `title`, `abstract` and a list of `keyphrases`"):
            document = "\n\n".join(texts([row["title"], row["abstract"]]))
            own = {"id": row.get("id"), "type": "keyphrases", "answers": texts(row["keyphrases"])}
            found.append(example_of(own | {"document": document}))
    return found
