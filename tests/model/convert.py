"""Downloads SmolLM3-3B (Apache-2.0) and writes it as an 8-bit GGUF file. Usage: convert.py FILE

The converter that comes with llama.cpp's sources needs PyTorch and is not in its conda package.
"""

import json
import sys
import tempfile
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

MODEL = "HuggingFaceTB/SmolLM3-3B"


def read_tensors(path):
    """Yields each bfloat16 tensor of a safetensors file as float32."""
    data = np.memmap(path, mode="r")
    start = 8 + int(data[:8].view("<u8")[0])
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name == "__metadata__":
            continue
        assert entry["dtype"] == "BF16", entry
        begin, end = entry["data_offsets"]
        halves = data[start + begin : start + end].view("<u2")
        yield name, (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])


def add_shape(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer, tokenizer, config):
    added = tokenizer["added_tokens"]
    numbers = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(numbers, key=numbers.get)
    kinds = {
        token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        for token in added
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def add_weights(writer, path, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in read_tensors(path):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows, where the original pairs the two halves of a head.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)


def main(target):
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:

        def download(name):
            return Path(hf_hub_download(MODEL, name, local_dir=folder))

        config, tokenizer, index = (
            json.loads(download(f"{name}.json").read_bytes())
            for name in ("config", "tokenizer", "model.safetensors.index")
        )
        draft = Path(folder) / target.name
        writer = gguf.GGUFWriter(draft, "smollm3")
        add_shape(writer, config)
        add_tokenizer(writer, tokenizer, config)
        writer.add_chat_template(download("chat_template.jinja").read_text("utf-8"))
        for shard in sorted(set(index["weight_map"].values())):
            add_weights(writer, download(shard), config)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        draft.rename(target)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
