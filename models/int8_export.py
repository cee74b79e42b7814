"""Write a T5 or a BERT in safetensors as int8 for CTranslate2, whose own converter needs torch.

Usage: python -m quoth.models.int8_export CHECKPOINT FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16)
import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import Activation, EmbeddingsMerge
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

Config = dict[str, Any]
_ACTIVATIONS = {
    "gelu": Activation.GELU,
    "gelu_new": Activation.GELUTanh,
    "gated-gelu": Activation.GELUTanh,
    "relu": Activation.RELU,
    "gated-relu": Activation.RELU,
    "gated-silu": Activation.SWISH,
}


class Tensors:
    """Each is read as a new array, since quantising scales it in place."""

    def __init__(self, checkpoint: Path) -> None:
        files: list[Any] = [safe_open(file, "np") for file in checkpoint.glob("*.safetensors")]
        self._homes = {_usual(name): (file, name) for file in files for name in file.keys()}  # noqa: SIM118

    def __contains__(self, name: str) -> bool:
        return name in self._homes

    def __call__(self, *names: str) -> NDArray[np.float32]:
        """Stacked by rows."""
        if missing := [name for name in names if name not in self]:
            sys.exit(f"it has no tensor {missing[0]}.")
        return np.concatenate([file.get_tensor(own) for file, own in map(self._homes.__getitem__, names)], dtype="f4")


def _usual(name: str) -> str:
    """A BERT with a head has a prefix, and an early one has TensorFlow's names for its norms."""
    return name.removeprefix("bert.").replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


def write(checkpoint: Path, folder: Path) -> None:
    config, tokenizer = json.loads((checkpoint / "config.json").read_bytes()), checkpoint / "tokenizer.json"
    numbers = Tokenizer.from_file(str(tokenizer)).get_vocab()
    # The table of embeddings may have spare rows.
    pieces = [*sorted(numbers, key=numbers.__getitem__), *(f"<spare_{n}>" for n in range(config["vocab_size"]))]
    build = _t5 if config["model_type"] == "t5" else _bert
    model = build(config, Tensors(checkpoint), pieces[: config["vocab_size"]])
    model.register_file(str(tokenizer))
    model.validate()
    model.optimize("int8")
    model.save(str(folder))


def _t5(config: Config, tensors: Tensors, pieces: list[str]) -> Any:
    activation = config.get("feed_forward_proj", "relu")
    model = specs.TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        activation=_activation(activation),
        ffn_glu=activation.startswith("gated"),
        relative_attention_bias=True,
        rms_norm=True,
    )
    reach = np.int32(config.get("relative_attention_max_distance", 128))
    for name, stack in (("encoder", model.encoder), ("decoder", model.decoder)):
        stack.scale_embeddings, stack.layer_norm.gamma = False, tensors(f"{name}.final_layer_norm.weight")
        distances = tensors(f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight")
        for number, layer in enumerate(stack.layer):
            _t5_layer(layer, tensors, f"{name}.block.{number}.layer")
            layer.self_attention.relative_attention_bias = distances
            layer.self_attention.relative_attention_max_distance = reach
    model.encoder.embeddings[0].weight = model.decoder.embeddings.weight = tensors("shared.weight")
    model.decoder.projection.weight = tensors("lm_head.weight" if "lm_head.weight" in tensors else "shared.weight")
    if config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        model.decoder.scale_outputs = config["d_model"] ** -0.5
    model.config.bos_token = model.config.decoder_start_token = pieces[config.get("decoder_start_token_id") or 0]
    model.register_source_vocabulary(pieces)
    model.register_target_vocabulary(pieces)
    return model


def _t5_layer(layer: Any, tensors: Tensors, name: str) -> None:
    attentions = [(layer.self_attention, "SelfAttention", ("qkv", "o"))]
    if f"{name}.1.EncDecAttention.q.weight" in tensors:
        attentions.append((layer.attention, "EncDecAttention", ("q", "kv", "o")))  # type: ignore[arg-type]
    for place, (attention, kind, groups) in enumerate(attentions):
        attention.queries_scale, attention.layer_norm.gamma = 1.0, tensors(f"{name}.{place}.layer_norm.weight")
        for linear, letters in zip(attention.linear, groups, strict=True):
            linear.weight = tensors(*(f"{name}.{place}.{kind}.{letter}.weight" for letter in letters))
    last = f"{name}.{len(attentions)}"
    layer.ffn.layer_norm.gamma = tensors(f"{last}.layer_norm.weight")
    first = (
        {"linear_0": "wi_0", "linear_0_noact": "wi_1"} if hasattr(layer.ffn, "linear_0_noact") else {"linear_0": "wi"}
    )
    for own, given in (first | {"linear_1": "wo"}).items():
        getattr(layer.ffn, own).weight = tensors(f"{last}.DenseReluDense.{given}.weight")


def _bert(config: Config, tensors: Tensors, pieces: list[str]) -> Any:
    def linear(layer: Any, *names: str) -> None:
        layer.weight, layer.bias = (tensors(*(f"{name}.{part}" for name in names)) for part in ("weight", "bias"))

    def norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = (tensors(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))

    if config.get("position_embedding_type", "absolute") != "absolute":
        sys.exit("its positions are relative, which CTranslate2 cannot run in a BERT.")
    stack = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=_activation(config.get("hidden_act", "gelu")),
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    stack.scale_embeddings = False
    for table, name in zip(stack.embeddings, ("word", "token_type"), strict=True):
        table.weight = tensors(f"embeddings.{name}_embeddings.weight")
    stack.position_encodings.encodings = tensors("embeddings.position_embeddings.weight")
    norm(stack.layernorm_embedding, "embeddings")
    for number, layer in enumerate(stack.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        linear(attention.linear[0], *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")
    model = specs.TransformerEncoderModelSpec(stack, pooling_layer="pooler.dense.weight" in tensors)
    if "pooler.dense.weight" in tensors:
        linear(model.pooler_dense, "pooler.dense")
    model.config.unk_token, model.config.layer_norm_epsilon = "[UNK]", config.get("layer_norm_eps", 1e-12)
    model.register_vocabulary(pieces)
    return model


def _activation(name: str) -> Any:
    if name not in _ACTIVATIONS:
        sys.exit(f"its activation {name} is none of {', '.join(_ACTIVATIONS)}.")
    return _ACTIVATIONS[name]


if __name__ == "__main__":
    write(*map(Path, sys.argv[1:]))
