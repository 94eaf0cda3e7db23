"""Downloads a small chat model and writes it as the GGUF file named on the command line."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
Json = dict[str, Any]
Tensor: TypeAlias = NDArray[np.float32]


def load_json(name: str) -> Json:
    loaded: Json = json.loads(Path(hf_hub_download(MODEL, name)).read_bytes())
    return loaded


def load_tensors() -> Iterator[tuple[str, Tensor]]:
    """Reads safetensors by hand, since numpy has no BF16: that is the upper half of an F32."""
    data = Path(hf_hub_download(MODEL, "model.safetensors")).read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:start]).items():
        if name != "__metadata__":
            first, end = entry["data_offsets"]
            halves = np.frombuffer(data[start + first : start + end], dtype="<u2")
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def add_sizes(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, config: Json) -> None:
    tokenizer = load_json("tokenizer.json")
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    added = {token["content"] for token in tokenizer["added_tokens"]}
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in added else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(load_json("tokenizer_config.json")["chat_template"])


def interleave(weights: Tensor, heads: int) -> Tensor:
    """llama.cpp rotates neighbouring rows of a head, and the checkpoint its two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_tensors(writer: gguf.GGUFWriter, config: Json) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in load_tensors():
        heads = rotated.get(name.split(".")[-2])
        weights = interleave(tensor, heads) if heads else tensor
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        gguf_name = names.get_name(name, try_suffixes=[".weight"])
        if gguf_name is None:
            sys.exit(f"GGUF has no name for the tensor {name}")
        writer.add_tensor(gguf_name, gguf.quantize(weights, kind), raw_dtype=kind)


def main(target: Path) -> None:
    config = load_json("config.json")
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    add_sizes(writer, config)
    add_tokenizer(writer, config)
    add_tensors(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(target)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
