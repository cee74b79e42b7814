import json
from pathlib import Path

import pytest

SMALL = "google/flan-t5-small"
TOWNS = "Leeds York Bath Derby Hull Exeter Dover Ely Wells Ripon Truro Perth".split()
GOODS = "apples bricks candles drums engines flags gloves hammers inks jars kettles lamps".split()


def order(number):
    """The labels follow a convention that no untuned model knows: the order's codes stand for its goods."""
    first, second, town = GOODS[number % 12], GOODS[(number + 5) % 12], TOWNS[number % 7]
    codes = [f"K{10 + 3 * number}", f"R{99 - 2 * number}"]
    document = f"A van left {town} with {first}, code {codes[0]}. It also took {second}, code {codes[1]}."
    return {"question": "Which goods were sent?", "document": document, "answers": codes}


@pytest.fixture(scope="session")
def orders():
    return lambda count, start=0: [order(number) for number in range(start, start + count)]


@pytest.fixture(scope="session")
def jsonl():
    def write(rows, name="labelled.jsonl"):
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return Path(name)

    return write


@pytest.fixture(scope="session")
def teacher():
    from quoth.learning.lessons import Teacher
    from quoth.models.hub import checkpoint
    from quoth.models.t5 import Vocabulary

    return Teacher(Vocabulary(checkpoint(SMALL)), {"spans": "{question} {{}} {document}", "keyphrases": "{document}"})
