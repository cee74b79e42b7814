"""T5 as it is trained: low-rank adapters (Hu et al., 2021) and a tagging head on the encoder.

The lower layers of the encoder stay as they are, so their output for a text is computed once and kept.
"""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import T5Config, T5ForConditionalGeneration
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import logging

from quoth.config import Settings
from quoth.learning.lessons import Lesson
from quoth.models.t5_torch import usable_device

_RANK, _TAGGER_WIDTH = 16, 256
_FROZEN_SHARE = 0.25
_ADAPTER_SCALE = 3
_KEPT_BYTES = 2_000_000_000
# For a token's being the start of an answer, inside one, and its end.
_TAG_WEIGHTS = (0.5, 0.15, 0.5)
_IGNORED = -100


class Adapter(nn.Module):  # type: ignore[misc]
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear, self.weight = linear, linear.weight
        self.down = nn.Parameter(torch.randn(_RANK, linear.in_features) / linear.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(linear.out_features, _RANK))

    def forward(self, states: Tensor) -> Tensor:
        narrow = _ADAPTER_SCALE * functional.linear(states, self.down)
        return self.linear(states) + functional.linear(narrow, self.up)

    def merged(self) -> nn.Linear:
        self.linear.weight.data += _ADAPTER_SCALE * self.up.data @ self.down.data
        return self.linear


class Head(nn.Module):  # type: ignore[misc]
    """`quoth.models.tagger` computes the same without torch."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(width, _TAGGER_WIDTH), nn.Linear(3 * _TAGGER_WIDTH, 3)
        # So that an untrained head sends no noise into the encoder.
        nn.init.zeros_(self.out.weight)
        nn.init.constant_(self.out.bias, -4)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        # T5's states differ little from token to token, so each feature is standardised over the text.
        shares = (mask / mask.sum(1, keepdim=True))[..., None]
        centred = states - (states * shares).sum(1, keepdim=True)
        scaled = centred * ((centred**2 * shares).sum(1, keepdim=True) + 1e-5).rsqrt()
        own = self.hidden(scaled).relu() * mask[..., None]
        padded = functional.pad(own, (0, 0, 1, 1))
        return self.out(torch.cat([padded[:, :-2], own, padded[:, 2:]], dim=-1))


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, checkpoint: Path, device: str) -> None:
        super().__init__()
        config = T5Config.from_pretrained(checkpoint)
        if config.dense_act_fn == "gelu_new":
            config.dense_act_fn = "gelu_pytorch_tanh"  # the same function, in one kernel
        self.t5 = T5ForConditionalGeneration.from_pretrained(checkpoint, config=config, dtype=torch.float32)
        self.t5.requires_grad_(False)
        blocks, frozen = self.t5.encoder.block, int(config.num_layers * _FROZEN_SHARE)
        self._is_bfloat16 = _has_bfloat16(torch.device(device).type)
        # Once, since autocast would otherwise convert them in every step.
        for _, _, linear in _children(nn.ModuleList([*blocks, *self.t5.decoder.block]), nn.Linear):
            linear.to(torch.bfloat16 if self._is_bfloat16 else torch.float32)
        for block in [*blocks[frozen:], *self.t5.decoder.block]:
            for parent, name, linear in _children(block, nn.Linear):
                setattr(parent, name, Adapter(linear))
        # Only the first layer of a stack holds the position bias, and passes it on.
        first, attention = (blocks[number].layer[0].SelfAttention for number in (0, frozen))
        attention.relative_attention_bias, attention.has_relative_attention_bias = first.relative_attention_bias, True
        self.lower = _with(self.t5.encoder, block=blocks[:frozen], final_layer_norm=nn.Identity())
        self.upper = _with(self.t5.encoder, block=blocks[frozen:])
        self.head = Head(config.d_model)
        self.device = device
        self._kept: dict[str, Tensor] = {}
        self._kept_bytes = 0
        # Dropout stays off: it slows a CPU, and a few passes do not overfit.
        self.to(device).eval()

    def learnable(self) -> dict[str, nn.Parameter]:
        return {name: parameter for name, parameter in self.named_parameters() if parameter.requires_grad}

    def precision(self) -> torch.autocast:
        """The context in which to compute."""
        return torch.autocast(torch.device(self.device).type, torch.bfloat16, enabled=self._is_bfloat16)

    def encode(self, lessons: Sequence[Lesson]) -> tuple[Tensor, Tensor]:
        """The encoder's states, and which of them are no padding."""
        lower = nn.utils.rnn.pad_sequence([self._lower(lesson) for lesson in lessons], batch_first=True)
        mask = self._padded([[1] * len(lesson.source) for lesson in lessons], 0)
        return self.upper(inputs_embeds=lower, attention_mask=mask).last_hidden_state, mask

    def loss(self, lessons: Sequence[Lesson], states: Tensor, mask: Tensor) -> Tensor:
        """Of the replies and the tags, summed over the lessons."""
        labels = self._padded([lesson.target for lesson in lessons], _IGNORED)
        output = self.t5(encoder_outputs=(states,), attention_mask=mask, labels=labels, use_cache=False)
        tags = self._padded([lesson.tags for lesson in lessons], -1).float()
        missed = functional.binary_cross_entropy_with_logits(self.head(states, mask).float(), tags, reduction="none")
        return output.loss * (labels != _IGNORED).sum() + (missed * (tags >= 0) * tags.new_tensor(_TAG_WEIGHTS)).sum()

    def write(self, states: Tensor, mask: Tensor, limit: int) -> list[tuple[list[int], float]]:
        """For each input, the greedy reply of at most `limit` tokens, and its log probability."""
        done = self.t5.generate(
            encoder_outputs=BaseModelOutput(states),
            attention_mask=mask,
            max_new_tokens=limit,
            num_beams=1,
            do_sample=False,
            output_scores=True,
            return_dict_in_generate=True,
        )
        replies = done.sequences[:, 1:]
        scores = torch.stack([step.float().log_softmax(-1).amax(-1) for step in done.scores], dim=1)
        totals = (scores * (replies != self.t5.config.pad_token_id)).sum(1)
        return list(zip(replies.tolist(), totals.tolist(), strict=True))

    def merged(self) -> Any:
        """Plain T5 with the adapters added in. This ends the training."""
        self._kept.clear()
        self.t5.float()
        for parent, name, adapter in _children(self.t5, Adapter):
            setattr(parent, name, adapter.merged())
        return self.t5.cpu()

    def _lower(self, lesson: Lesson) -> Tensor:
        if (states := self._kept.get(lesson.prompt)) is None:
            states = self.lower(input_ids=self._padded([lesson.source], 0)).last_hidden_state[0]
            if self._kept_bytes < _KEPT_BYTES:
                self._kept[lesson.prompt] = states
                self._kept_bytes += states.nbytes
        return states

    def _padded(self, rows: Sequence[Any], filler: int) -> Tensor:
        tensors = [torch.tensor(row) for row in rows]
        return nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=filler).to(self.device)


def loaded(checkpoint: Path, settings: Settings) -> Network:
    """On the device that the settings name, and the same for the same seed."""
    logging.disable_progress_bar()
    torch.set_num_threads(settings.threads or torch.get_num_threads())
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(settings.seed)
        return Network(checkpoint, usable_device(settings.reader_device))


def _has_bfloat16(device: str) -> bool:
    """Without instructions for it, bfloat16 is far slower than float32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def _children(module: nn.Module, kind: type) -> list[tuple[nn.Module, str, Any]]:
    found = [(parent, name, child) for parent in module.modules() for name, child in parent.named_children()]
    return [(parent, name, child) for parent, name, child in found if isinstance(child, kind)]


def _with(stack: nn.Module, **parts: nn.Module) -> nn.Module:
    """A stack that shares all its other parts with `stack`."""
    other = copy.copy(stack)
    other._modules = stack._modules | parts
    return other
