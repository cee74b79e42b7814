"""Bounds on a text's tokens. Providers' tokenizers differ, and some need a download."""

import math
import re
import string
from collections.abc import Sequence

from langchain_core.messages import BaseMessage

_COSTLY = re.compile(r"[\d\W]")
_CHEAP = f"{string.ascii_letters}_ ".encode()
# Each is at least one token: four Chinese, Japanese or Korean characters, a word, or three digits.
_PIECE = re.compile(r"[\u3040-\ud7ff]{1,4}|[^\W\d_]{1,16}|\d{1,3}")


def estimated_tokens(text: str) -> int:
    """An estimate on the high side. Prose has about four bytes a token, but a digit or a mark is often one."""
    data = text.encode()
    costly = len(_COSTLY.findall(data.translate(None, _CHEAP).decode()))
    return math.ceil((len(data) - costly) / 3.6) + costly


def prompt_size(messages: Sequence[BaseMessage]) -> int:
    return sum(estimated_tokens(message.text) + 4 for message in messages)


def fewest_tokens(messages: Sequence[BaseMessage]) -> int:
    """No tokenizer makes fewer of the prompt."""
    return sum(len(_PIECE.findall(message.text)) for message in messages) * 9 // 10
