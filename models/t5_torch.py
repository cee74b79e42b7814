"""T5 in transformers and torch, on a GPU where there is one."""

import os
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import T5ForConditionalGeneration

from quoth.errors import ConfigError
from quoth.models.hub import checkpoint

_BATCH = 8
_IGNORED_LABEL = -100

# OpenMP would wait for the threads that a fork leaves behind.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class TorchRuntime:
    def __init__(self, name: str, device: str, threads: int | None, setting: str = "reader") -> None:
        self.folder = checkpoint(name, setting)
        device = usable_device(device)
        if threads:
            torch.set_num_threads(threads)
        self._device = device
        self._model = T5ForConditionalGeneration.from_pretrained(self.folder, dtype=torch.float32).to(device).eval()
        self._lock = threading.Lock()

    def generate(self, sources: Sequence[list[int]], beams: int, limit: int) -> list[list[tuple[list[int], float]]]:
        found: list[list[tuple[list[int], float]]] = [[] for _ in sources]
        # transformers gives scores for beam search only.
        width = max(beams, 2)
        for batch in _by_length(sources):
            with self._lock, torch.inference_mode():
                output = self._model.generate(
                    **self._inputs([sources[index] for index in batch]),
                    num_beams=width,
                    num_return_sequences=beams,
                    length_penalty=0.0,
                    early_stopping=True,
                    max_new_tokens=limit,
                    output_scores=True,
                    return_dict_in_generate=True,
                )
            replies = zip(output.sequences.tolist(), output.sequences_scores.tolist(), strict=True)
            for row, reply in enumerate(replies):
                found[batch[row // beams]].append(reply)
        return found

    def score(self, sources: Sequence[list[int]], targets: Sequence[list[int]]) -> list[float]:
        scores = [0.0] * len(sources)
        for batch in _by_length(sources):
            labels = self._padded([targets[index] for index in batch], _IGNORED_LABEL)
            with self._lock, torch.inference_mode():
                logits = self._model(**self._inputs([sources[index] for index in batch]), labels=labels).logits
                losses = torch.nn.functional.cross_entropy(logits.transpose(1, 2), labels, reduction="none")
            for index, loss in zip(batch, losses.sum(dim=1).tolist(), strict=True):
                scores[index] = -loss
        return scores

    def first_logits(self, sources: Sequence[list[int]], tokens: list[int]) -> list[list[float]]:
        found: dict[int, list[float]] = {}
        for batch in _by_length(sources):
            start = self._padded([[self._model.config.decoder_start_token_id]] * len(batch), 0)
            with self._lock, torch.inference_mode():
                output = self._model(**self._inputs([sources[index] for index in batch]), decoder_input_ids=start)
            found.update(zip(batch, output.logits[:, 0, tokens].tolist(), strict=True))
        return [found[index] for index in range(len(sources))]

    def _inputs(self, sources: Sequence[list[int]]) -> dict[str, Any]:
        mask = self._padded([[1] * len(ids) for ids in sources], 0)
        return {"input_ids": self._padded(sources, self._model.config.pad_token_id), "attention_mask": mask}

    def _padded(self, sequences: Sequence[list[int]], filler: int) -> Any:
        width = max(map(len, sequences))
        return torch.tensor([ids + [filler] * (width - len(ids)) for ids in sequences], device=self._device)


def usable_device(device: str) -> str:
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.empty(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0][:120]
        raise ConfigError(f"reader_device: torch cannot use {device!r} ({cause}).") from error
    return device


def _by_length(sources: Sequence[list[int]]) -> Iterator[list[int]]:
    order = sorted(range(len(sources)), key=lambda index: len(sources[index]))
    return (order[start : start + _BATCH] for start in range(0, len(order), _BATCH))
