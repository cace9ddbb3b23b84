"""Products with the base model's weights, which take nearly all of a training step."""

import platform
from typing import Any

import torch
from torch import Tensor

DEVICE = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
# These processors multiply bytes two to four times as fast as floats.
IN_BYTES = DEVICE == "cpu" and platform.machine() == "x86_64"
# Without VNNI, two products are added in 16 bits, which larger weights would overflow.
LARGEST_WEIGHT = 63
# A few columns of a layer's input are hundreds of times larger than the rest, and would round all others to zero.
EXACT_COLUMNS = 32


def as_q4(weight: Tensor) -> Tensor:
    """The weights as the engine will see them, so that the adapter also makes up for their rounding."""
    blocks = weight.float().view(-1, 32)
    step = blocks.gather(1, blocks.abs().argmax(1, keepdim=True)) / -8
    return ((blocks / step).nan_to_num().round().clamp(-8, 7) * step).view_as(weight)


def rows_as_bytes(rows: Tensor, largest: int = 127) -> tuple[Tensor, Tensor]:
    scale = rows.abs().amax(1, keepdim=True).clamp(min=1e-20) / largest
    return (rows * (1 / scale)).round(), scale


packed_weights: dict[tuple[int, bool], Tensor] = {}


@torch.library.custom_op("drift::byte_product", mutates_args=())
def byte_product(unsigned: Tensor, weight: Tensor, backward: bool) -> Tensor:
    """An operation of its own, because the compiler cannot follow oneDNN's packed weights."""
    matrix, key = weight.T if backward else weight, (weight.data_ptr(), backward)
    if key not in packed_weights:
        packed_weights[key] = torch.ops.onednn.qlinear_prepack(matrix.contiguous(), unsigned.shape)
    scales, zeros = torch.ones(len(matrix)), torch.zeros(len(matrix), dtype=torch.int64)
    return torch.ops.onednn.qlinear_pointwise(
        unsigned, 1.0, 128, packed_weights[key], scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )


@byte_product.register_fake
def shape_of_product(unsigned: Tensor, weight: Tensor, backward: bool) -> Tensor:
    return torch.empty(len(unsigned), weight.shape[int(backward)])


def rounded_product(rows: Tensor, weight: Tensor, *, backward: bool) -> Tensor:
    rounded, scale = rows_as_bytes(rows)
    return byte_product((rounded + 128).to(torch.uint8), weight, backward) * scale


class ByteProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, weight_scale: Tensor) -> Tensor:
        ctx.save_for_backward(weight, weight_scale)
        largest = x.abs().amax(0).topk(EXACT_COLUMNS).indices
        rest = rounded_product(x * x.new_ones(x.shape[1]).index_fill(0, largest, 0), weight, backward=False)
        return (rest + x[:, largest] @ weight[:, largest].T.float()) * weight_scale

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        weight, weight_scale = ctx.saved_tensors
        return rounded_product(gradient * weight_scale, weight, backward=True), None, None


class Frozen:
    """A matrix that is not trained."""

    def __init__(self, weight: Tensor) -> None:
        rows, scale = rows_as_bytes(weight, LARGEST_WEIGHT)
        self.weight, self.scale = rows.to(torch.int8) if IN_BYTES else weight.to(DEVICE), scale.flatten()

    def times(self, x: Tensor) -> Tensor:
        return ByteProduct.apply(x, self.weight, self.scale) if IN_BYTES else x @ self.weight.T
