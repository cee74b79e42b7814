"""The embedded T5 model: beams and option scores, on either runtime."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from tokenizers import Tokenizer

from quoth.cancellation import in_steps
from quoth.config import Settings
from quoth.extras import require
from quoth.models.conversion import converted

Ids = list[int]
# What the tokenizer has no piece for, such as braces or Chinese, comes back as this.
UNKNOWN = "\ufffd"


class Beam(NamedTuple):
    text: str
    log_probability: float


class Runtime(Protocol):
    """Runs the network on token ids, batching inputs of like length together."""

    folder: Path

    def generate(self, sources: Sequence[Ids], beams: int, limit: int) -> list[list[tuple[Ids, float]]]: ...

    def score(self, sources: Sequence[Ids], targets: Sequence[Ids]) -> list[float]: ...

    def first_logits(self, sources: Sequence[Ids], tokens: Ids) -> list[list[float]]: ...


class Vocabulary:
    """The tokenizer in a model's folder."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # "</s>" in a document is text.
        self._tokenizer.encode_special_tokens = True

    def size(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def placed(self, text: str) -> tuple[Ids, list[tuple[int, int]]]:
        """The tokens that the model is given, and where each stands in `text`."""
        encoded = self._tokenizer.encode(text)
        return encoded.ids, encoded.offsets

    def respell(self, text: str) -> str:
        """`text` as the model would write it back."""
        return self.decode(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def decode(self, ids: Ids) -> str:
        text: str = self._tokenizer.decode(ids, skip_special_tokens=False)
        return text.replace("<unk>", UNKNOWN).replace("</s>", "").replace("<pad>", "").strip()


class T5(Vocabulary):
    """A loaded model. Safe to share between threads."""

    def __init__(self, settings: Settings, setting: str = "reader", *, folder: Path | None = None) -> None:
        """Load the model that `setting` names, or else the int8 one in `folder`."""
        name, threads = getattr(settings, setting), settings.threads or usable_cores()
        self._runtime: Runtime
        if settings.reader_backend == "torch" and not folder:
            require("learn", "reader_backend: torch")
            from quoth.models.t5_torch import TorchRuntime

            self._runtime = TorchRuntime(name, settings.reader_device, settings.threads, setting)
        else:
            from quoth.models.t5_int8 import shared

            self._runtime = shared(folder or converted(name, settings.cache_dir, setting), threads)
        super().__init__(self._runtime.folder)

    def generate(self, prompts: Sequence[str], beams: int, limit: int = 64) -> list[list[Beam]]:
        """For each prompt, its likeliest replies of at most `limit` tokens."""
        found = (
            in_steps(lambda some: self._runtime.generate(self._encode(some), beams, limit), prompts) if prompts else []
        )
        return [[Beam(self.decode(ids), score) for ids, score in replies] for replies in found]

    def score(self, prompts: Sequence[str], replies: Sequence[str]) -> list[float]:
        """The log probability of each reply, given its prompt."""
        return self._runtime.score(self._encode(prompts), self._encode(replies)) if prompts else []

    def choose(self, prompts: Sequence[str], replies: Sequence[str]) -> list[list[float]]:
        """For each prompt, the chances of `replies`, which must differ in their first token. One pass serves all."""
        weights = [[math.exp(logit - max(row)) for logit in row] for row in self.logits(prompts, replies)]
        return [[weight / sum(row) for weight in row] for row in weights]

    def logits(self, prompts: Sequence[str], replies: Sequence[str], tokens: Sequence[int] = ()) -> list[list[float]]:
        """For each prompt, how likely it is to be answered by the start of each reply, and then by each token."""
        firsts = [ids[0] for ids in self._encode(replies)]
        return self._runtime.first_logits(self._encode(prompts), [*firsts, *tokens]) if prompts else []

    def _encode(self, texts: Sequence[str]) -> list[Ids]:
        return [self._tokenizer.encode(text).ids for text in texts]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
