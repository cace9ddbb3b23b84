"""The adapter as a GGUF file, which both engines load."""

from pathlib import Path

import gguf
import torch
from torch import Tensor

from network import ALPHA, RANK, Network


def reordered(up: Tensor, name: str, heads: int, *, to_gguf: bool) -> Tensor:
    """GGUF interleaves the two halves of each query and key head."""
    if "attn_q" not in name and "attn_k" not in name:
        return up
    return up.view(heads, *((2, -1) if to_gguf else (-1, 2)), RANK).transpose(1, 2).reshape(up.shape)


def read_adapter(network: Network, path: Path) -> None:
    stored = {
        tensor.name: torch.tensor(gguf.dequantize(tensor.data, tensor.tensor_type))
        for tensor in gguf.GGUFReader(path).tensors
    }
    for name, part in network.adapter.items():
        part.down.data.copy_(stored[f"{name}.lora_a"])
        part.up.data.copy_(reordered(stored[f"{name}.lora_b"], name, network.heads, to_gguf=False))


def write_adapter(network: Network, path: Path) -> None:
    partial = path.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_type("adapter")
    writer.add_string("adapter.type", "lora")
    writer.add_float32("adapter.lora.alpha", ALPHA)
    q8 = gguf.GGMLQuantizationType.Q8_0
    for name, part in network.adapter.items():
        writer.add_tensor(f"{name}.lora_a", gguf.quantize(part.down.detach().cpu().numpy(), q8), raw_dtype=q8)
        # Q8_0 needs rows of 32 numbers, and these have 16.
        up = reordered(part.up.detach(), name, network.heads, to_gguf=True)
        writer.add_tensor(f"{name}.lora_b", up.half().cpu().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(path)
