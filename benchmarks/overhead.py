"""What a question costs with a model that answers at once, against a bare prompt, model and parser chain.

Usage: python benchmarks/overhead.py
"""

from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import median
from timeit import timeit

from langchain_core.language_models import FakeListChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate

from quoth import Quoth

DOCUMENT = (Path(__file__).parents[1] / "examples/discharge.txt").read_text()
FILLER = "She rested on day 3, and the ward was calm. " * 200
REPLIES = {
    "Which medicines were stopped?": "1. warfarin\n2. aspirin",
    "Was aspirin stopped?": "Quote: warfarin and aspirin were stopped.\nAnswer: yes",
}
CALLS, ROUNDS = 50, 15


def rivals(question: str, document: str) -> tuple[Callable[[], object], Callable[[], object]]:
    model = FakeListChatModel(responses=[REPLIES[question]])
    bare = ChatPromptTemplate([("human", "{document}\n\n{question}")]) | model | StrOutputParser()
    qa, asked = Quoth(model, check_answers=False), {"question": question, "document": document}
    assert qa.invoke(asked).evidence[0].origin == "quoted"
    return lambda: qa.invoke(asked), lambda: bare.invoke(asked)


if __name__ == "__main__":
    for question, document in product(REPLIES, (DOCUMENT, FILLER + DOCUMENT)):
        pair = rivals(question, document)
        rounds = [[1000 * timeit(one, number=CALLS) / CALLS for one in pair] for _ in range(ROUNDS)]
        own, bare = map(median, zip(*rounds, strict=True))
        print(f"{question} {len(document):,} characters: {own:.2f} ms against {bare:.2f} ms: {own / bare:.1f} times")
