"""Products with the base model's weights, which take nearly all of a training step."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

DEVICE = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
CPU_INFO = Path("/proc/cpuinfo")
# A processor with these instructions multiplies bytes more than three times as fast as floats.
IN_BYTES = DEVICE == "cpu" and CPU_INFO.exists() and "avx512_vnni" in CPU_INFO.read_text()
# A few columns of a layer's input are hundreds of times larger than the rest, and would round all others to zero.
EXACT_COLUMNS = 32


def as_q4(weight: Tensor) -> Tensor:
    """The weights as the engine will see them, so that the adapter also makes up for their rounding."""
    blocks = weight.float().view(-1, 32)
    step = blocks.gather(1, blocks.abs().argmax(1, keepdim=True)) / -8
    return ((blocks / step).nan_to_num().round().clamp(-8, 7) * step).view_as(weight)


def rows_as_bytes(rows: Tensor) -> tuple[Tensor, Tensor]:
    scale = rows.abs().amax(1, keepdim=True).clamp(min=1e-20) / 127
    return (rows * (1 / scale)).round().to(torch.int8), scale


class ByteProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, weight_scale: Tensor) -> Tensor:
        ctx.save_for_backward(weight, weight_scale)
        largest = x.abs().amax(0).topk(EXACT_COLUMNS).indices
        rest, scale = rows_as_bytes(x * x.new_ones(x.shape[1]).index_fill(0, largest, 0))
        return (torch._int_mm(rest, weight.T) * scale + x[:, largest] @ weight[:, largest].T.float()) * weight_scale

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        weight, weight_scale = ctx.saved_tensors
        rounded, scale = rows_as_bytes(gradient * weight_scale)
        return torch._int_mm(rounded, weight) * scale, None, None


class Frozen:
    """A matrix that is not trained."""

    def __init__(self, weight: Tensor) -> None:
        self.weight, self.scale = rows_as_bytes(weight) if IN_BYTES else (weight.to(DEVICE), torch.ones(1, 1))
        self.scale = self.scale.flatten()

    def times(self, x: Tensor) -> Tensor:
        return ByteProduct.apply(x, self.weight, self.scale) if IN_BYTES else x @ self.weight.T
