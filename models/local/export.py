"""Write a checkpoint in safetensors as a GGUF file, a tensor at a time. llama.cpp's own converter is no package."""

import json
import math
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from quoth.errors import ConfigError
from quoth.progress import counted

_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
# llama.cpp's name for each way of cutting text before its BPE, by the steps in tokenizer.json.
_PRE_TOKENIZERS = {("Digits", "ByteLevel"): "smollm", ("Split", "ByteLevel"): "llama-bpe"}
_ROWS_AT_ONCE = 4096
# Four bits do a model with fewer weights much harm, and save little.
_SMALL = 10**9


def export(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    if config.get("rope_scaling"):
        raise ConfigError("its positions are scaled, which Quoth does not convert; give the path of a GGUF file.")
    architecture = _ARCHITECTURES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _add_sizes(writer, config)
    _add_vocabulary(writer, source, config["vocab_size"])
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = {
        str(names.get_name(name, try_suffixes=(".weight", ".bias"))): tensor
        for file in sorted(source.glob("*.safetensors"))
        for name, tensor in SafetensorsLocal(file).tensors.items()
    }
    is_small = sum(math.prod(tensor.shape) for tensor in tensors.values()) < _SMALL
    kinds = {name: _kind(name, tensor, is_small=is_small) for name, tensor in tensors.items()}
    for name, tensor in tensors.items():
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kinds[name]))
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kinds[name])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    for name, tensor in counted(tensors.items(), len(tensors), "Quantising"):
        writer.write_tensor_data(_quantised(tensor, kinds[name], heads.get(name.split(".")[-2])))
    writer.close()


def _add_sizes(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    head = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_key_length(head)
    writer.add_value_length(head)
    writer.add_rope_dimension_count(head)
    writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_vocabulary(writer: gguf.GGUFWriter, source: Path, size: int) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    steps = tuple(step["type"] for step in (tokenizer["pre_tokenizer"] or {}).get("pretokenizers", ()))
    if steps not in _PRE_TOKENIZERS:
        raise ConfigError("Quoth does not convert its kind of tokenizer; give the path of a GGUF file.")
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"], gguf.TokenType["CONTROL" if added["special"] else "USER_DEFINED"]
    listed = [tokens.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(size)]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[steps])
    writer.add_token_list([text for text, _ in listed])
    writer.add_token_types([kind for _, kind in listed])
    special = gguf.SpecialVocab(source, load_merges=True, n_vocab=size)
    # The chat template writes one where the model wants it.
    special.add_special_token["bos"] = False
    special.add_to_gguf(writer, quiet=True)


def _kind(name: str, tensor: LocalTensor, *, is_small: bool) -> Kind:
    """Q4_0 is the 4-bit format for which llama.cpp has its fastest CPU kernels."""
    if len(tensor.shape) == 1:
        return Kind.F32
    return Kind.Q8_0 if is_small or not name.startswith("blk.") else Kind.Q4_0


def _quantised(tensor: LocalTensor, kind: Kind, heads: int | None) -> NDArray[Any]:
    rows = tensor.mmap_bytes().reshape(tensor.shape[0], -1)
    if heads:
        # transformers rotates a head's two halves against each other, and llama.cpp rotates neighbours.
        rows = rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
    parts = (np.asarray(rows[start : start + _ROWS_AT_ONCE]) for start in range(0, len(rows), _ROWS_AT_ONCE))
    return np.concatenate([gguf.quantize(gguf.dequantize(part, Kind[tensor.dtype]), kind) for part in parts])
