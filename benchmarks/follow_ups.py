"""How often a follow-up is resolved with no chat model, on model-labelled conversations.

Usage: python benchmarks/follow_ups.py [test|tune]

A result is right if it has all the words of `holds` and none of `lacks`. With no `holds`, it must stay as it was.
"""

import json
import re
import sys
from pathlib import Path

from quoth.config import load_settings
from quoth.models.encoder import Encoder
from quoth.tools.follow_ups import Turn, resolved


def main(part: str = "test") -> None:
    encoder, outcomes = Encoder(load_settings()), {True: list[bool](), False: list[bool]()}
    for line in Path(__file__).with_name("data").joinpath(f"follow_ups_{part}.jsonl").read_text().splitlines():
        row = json.loads(line)
        found = resolved(row["message"], Turn(row["before"], row["reply"]), lambda: encoder)
        words = set(re.findall(r"[\w-]+", found.lower()))
        holds, lacks = ({word.lower() for word in row[name]} for name in ("holds", "lacks"))
        is_right = holds <= words and not lacks & words if holds else found == row["message"]
        outcomes[bool(holds)].append(is_right)
        print("right" if is_right else "WRONG", row["before"], row["message"], "->", found, file=sys.stderr)
    for name, own in zip(("follow-ups resolved", "new questions left alone"), outcomes.values(), strict=True):
        print(f"{name}: {sum(own)} of {len(own)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
