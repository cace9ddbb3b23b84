"""SmolLM2's forward pass, with a low-rank adapter on its upper layers."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from frozen import DEVICE, IN_BYTES, Frozen, as_q4

# These keep the adapter's file under 20 MB.
RANK, ALPHA, FIRST_LAYER = 16, 32, 8
# Matrices that share their input are multiplied as one. Each has its name in safetensors and in GGUF.
GROUPS = [
    {"self_attn.q_proj": "attn_q", "self_attn.k_proj": "attn_k", "self_attn.v_proj": "attn_v"},
    {"self_attn.o_proj": "attn_output"},
    {"mlp.gate_proj": "ffn_gate", "mlp.up_proj": "ffn_up"},
    {"mlp.down_proj": "ffn_down"},
]


@dataclass
class LowRank:
    down: Tensor
    up: Tensor

    @staticmethod
    def untrained(rows: int, columns: int) -> "LowRank":
        down = torch.empty(RANK, columns, device=DEVICE).uniform_(-1, 1) / math.sqrt(columns)
        return LowRank(down.requires_grad_(), torch.zeros(rows, RANK, device=DEVICE, requires_grad=True))


@dataclass
class Projection:
    frozen: Frozen
    parts: int
    learned: list[LowRank]

    def __call__(self, x: Tensor) -> list[Tensor]:
        products = list(self.frozen.times(x).chunk(self.parts, 1))
        if not self.learned:
            return products
        narrow = (x @ torch.cat([part.down for part in self.learned]).T * (ALPHA / RANK)).chunk(self.parts, 1)
        return [y + small @ part.up.T for y, small, part in zip(products, narrow, self.learned, strict=True)]


@dataclass
class Layer:
    norms: list[Tensor]
    projections: list[Projection]
    heads: int
    epsilon: float


def normed(x: Tensor, weight: Tensor, epsilon: float) -> Tensor:
    return F.rms_norm(x, weight.shape, weight, epsilon)


def through(layer: Layer, x: Tensor, cos: Tensor, sin: Tensor, visible: Tensor) -> Tensor:
    def rotated(head: Tensor) -> Tensor:
        first, second = head.chunk(2, -1)
        return head * cos + torch.cat((-second, first), -1) * sin

    attend, mix, widen, narrow = layer.projections
    q, k, v = (
        y.unflatten(1, (layer.heads, -1)).transpose(0, 1)[None]
        for y in attend(normed(x, layer.norms[0], layer.epsilon))
    )
    x = x + mix(F.scaled_dot_product_attention(rotated(q), rotated(k), v, visible)[0].transpose(0, 1).flatten(1))[0]
    gate, value = widen(normed(x, layer.norms[1], layer.epsilon))
    return x + narrow(F.silu(gate) * value)[0]


class Network:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.heads: int = self.config["num_attention_heads"]
        self.adapter: dict[str, LowRank] = {}
        weights = load_file(folder / "model.safetensors")
        torch.manual_seed(1)
        self.layers = [self.layer(weights, index) for index in range(self.config["num_hidden_layers"])]
        self.embeddings = weights["model.embed_tokens.weight"].to(DEVICE).float()
        self.last_norm = weights["model.norm.weight"].to(DEVICE).float()
        # Rounding to bytes is many small passes over memory, which the compiler joins into one.
        self.through = torch.compile(through, dynamic=False) if IN_BYTES else through

    def layer(self, weights: dict[str, Tensor], index: int) -> Layer:
        def weight(name: str) -> Tensor:
            return weights[f"model.layers.{index}.{name}.weight"]

        def projection(group: dict[str, str]) -> Projection:
            learned = {
                f"blk.{index}.{stored}.weight": LowRank.untrained(*weight(name).shape)
                for name, stored in group.items()
                if index >= FIRST_LAYER
            }
            self.adapter.update(learned)
            return Projection(
                Frozen(torch.cat([as_q4(weight(name)) for name in group])), len(group), [*learned.values()]
            )

        norms = [weight(name).to(DEVICE).float() for name in ("input_layernorm", "post_attention_layernorm")]
        return Layer(norms, [projection(group) for group in GROUPS], self.heads, self.config["rms_norm_eps"])

    def logits(self, tokens: Tensor, places: Tensor, visible: Tensor, wanted: Tensor) -> Tensor:
        """What the model would write after each of the `wanted` tokens."""
        head_size = self.config["hidden_size"] // self.heads
        angles = places[:, None] / self.config["rope_theta"] ** (
            torch.arange(0, head_size, 2, device=DEVICE) / head_size
        )
        cos, sin = angles.cos().repeat(1, 2), angles.sin().repeat(1, 2)
        x = self.embeddings[tokens]
        for layer in self.layers:
            x = self.through(layer, x, cos, sin, visible)
        return normed(x[wanted], self.last_norm, self.config["rms_norm_eps"]) @ self.embeddings.T
