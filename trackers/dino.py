"""The first layers of DINOv2 (Oquab et al., 2023), for inference. They describe patches by what they show."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from vot_toolkit import InputError

from .weights import read_weights

REPOSITORY = "facebook/dinov2-small"
PATCH = 14
"""The side of a patch, in pixels."""
HEAD_WIDTH = 64
NORM_EPSILON = 1e-6


def _linear(state: Mapping[str, Tensor], norm: str | None, *names: str, gain: str | None = None) -> nn.Linear:
    """One layer for several side by side, with a norm's scale and shift before or a gain after folded in."""
    weight, bias = (
        torch.cat([state[f"{name}.{part}"].float() for name in names]) for part in ("weight", "bias")
    )
    if norm:
        weight, bias = weight * state[f"{norm}.weight"], bias + weight @ state[f"{norm}.bias"].float()
    if gain:
        weight, bias = weight * state[gain][:, None], bias * state[gain]
    layer = nn.Linear(weight.shape[1], len(weight), device="meta")
    layer.weight, layer.bias = nn.Parameter(weight), nn.Parameter(bias)
    return layer


def _norm(tokens: Tensor) -> Tensor:
    return functional.layer_norm(tokens, tokens.shape[-1:], eps=NORM_EPSILON)


class Layer(nn.Module):
    """Self-attention and then a perceptron, each added to its input."""

    def __init__(self, state: Mapping[str, Tensor], name: str) -> None:
        super().__init__()
        own = {key.removeprefix(name): tensor for key, tensor in state.items() if key.startswith(name)}
        self.split = _linear(own, "norm1", *(f"attention.attention.{x}" for x in ("query", "key", "value")))
        self.join = _linear(own, None, "attention.output.dense", gain="layer_scale1.lambda1")
        self.widen = _linear(own, "norm2", "mlp.fc1")
        self.narrow = _linear(own, None, "mlp.fc2", gain="layer_scale2.lambda1")

    def forward(self, tokens: Tensor) -> Tensor:
        heads = self.split(_norm(tokens)).view(1, len(tokens), 3, -1, HEAD_WIDTH).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(*heads)[0].transpose(0, 1).flatten(1)
        tokens = tokens + self.join(attended)
        return tokens + self.narrow(functional.gelu(self.widen(_norm(tokens))))


class Dino(nn.Module):
    """The first `depth` layers of a checkpoint with transformers' key names."""

    kernel: Tensor
    summary: Tensor
    positions: Tensor

    def __init__(self, state: Mapping[str, Tensor], depth: int) -> None:
        super().__init__()
        positions = state["embeddings.position_embeddings"][0].float()
        side = round((len(positions) - 1) ** 0.5)
        patches = positions[1:] + state["embeddings.patch_embeddings.projection.bias"]
        self.register_buffer("kernel", state["embeddings.patch_embeddings.projection.weight"].float())
        self.register_buffer("summary", positions[:1] + state["embeddings.cls_token"][0])
        self.register_buffer("positions", patches.view(1, side, side, -1).permute(0, 3, 1, 2))
        self.layers = nn.Sequential(*(Layer(state, f"encoder.layer.{n}.") for n in range(depth)))

    def forward(self, image: Tensor) -> Tensor:
        """Map one normalised (1, 3, H, W) image to its patches' (H / PATCH, W / PATCH, C) features."""
        patches = functional.conv2d(image, self.kernel, stride=PATCH)
        patches += functional.interpolate(self.positions, patches.shape[2:], mode="bicubic")
        tokens = self.layers(torch.cat([self.summary, patches[0].flatten(1).T]))
        return _norm(tokens[1:]).unflatten(0, patches.shape[2:])


def load_dino(depth: int, weights: str, parameter: str) -> Dino:
    """A new frozen network. `weights` is a file or a Hugging Face repository, which `parameter` names."""
    try:
        return Dino(read_weights(weights, parameter), depth).eval().requires_grad_(False)
    except KeyError as error:
        raise InputError(
            f"{weights} does not hold DINOv2 weights with transformers' key names: it lacks {error}."
        ) from error
