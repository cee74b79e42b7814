"""A support bot over a folder, with no key. It passes on to a person what it is not sure of.

Usage: python examples/support_bot.py [FOLDER]

Type a question a line. The index is kept in support.idx, and a later start reads only the files that changed.
"""

import sys
from pathlib import Path

from quoth import Answer, Quoth

qa = Quoth(index="support.idx")
qa.index.add(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("handbook"))
bot, messages = qa.as_chat(), []

for line in filter(str.strip, sys.stdin):
    messages.append(("user", line))
    messages.append(reply := bot.invoke(messages))
    # A greeting has no answer.
    answer = Answer(**found) if (found := reply.response_metadata.get("answer")) else None
    is_unsure = answer and (not answer.values or (answer.confidence is not None and answer.confidence < 0.5))
    print("I am not sure, so I will pass this on to a colleague." if is_unsure else reply.text, end="\n\n", flush=True)
