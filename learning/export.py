"""Write a trained network as int8 for CTranslate2: all of T5, and again its encoder with the head."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter
from ctranslate2.specs import TransformerEncoderModelSpec
from safetensors.torch import save_file

from quoth.learning.network import Network
from quoth.models.learned import TAGGER, TUNED
from quoth.models.tagger import HEAD


class _Whole(TransformersConverter):  # type: ignore[misc]
    def __init__(self, checkpoint: Path, model: Any, copy_files: list[str] | None = None) -> None:
        super().__init__(str(checkpoint), copy_files=copy_files)
        self._tuned = model

    def load_model(self, *arguments: Any, **options: Any) -> Any:
        """A copy, since quantising scales the weights in place."""
        return deepcopy(self._tuned)


class _Encoder(_Whole):
    """A Translator does not give out its encoder's states."""

    def _load(self) -> Any:
        whole = super()._load()
        spec = TransformerEncoderModelSpec(whole.encoder)
        spec.register_vocabulary(whole._vocabularies["source"][0])
        for token in ("bos_token", "eos_token", "unk_token"):
            setattr(spec.config, token, getattr(whole.config, token))
        return spec


def export(network: Network, checkpoint: Path, folder: Path) -> None:
    model = network.merged()
    _Whole(checkpoint, model, ["tokenizer.json"]).convert(str(folder / TUNED), quantization="int8", force=True)
    _Encoder(checkpoint, model).convert(str(folder / TAGGER), quantization="int8", force=True)
    save_file(network.head.cpu().state_dict(), folder / TAGGER / HEAD)
