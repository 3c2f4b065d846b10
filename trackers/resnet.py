"""A compact ResNet for inference: pretrained, batch norm folded, and cut after the last stage in use."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from vot_toolkit import InputError, UsageError

from .weights import read_weights


class Architecture(NamedTuple):
    """The blocks of each stage, their kind, and the hub repository of the default weights."""

    depths: tuple[int, ...]
    bottleneck: bool
    repository: str


ARCHITECTURES = {
    "resnet18": Architecture((2, 2, 2, 2), False, "timm/resnet18.tv_in1k"),
    "resnet50": Architecture((3, 4, 6, 3), True, "timm/resnet50.a1_in1k"),
}
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)
BATCH_NORM_EPSILON = 1e-5


def normalise(images: np.ndarray) -> Tensor:
    """Turn RGB images of 0 to 255, (N, H, W, 3) or one (H, W, 3), into the network's (N, 3, H, W) input."""
    pixels = np.array(images, dtype=np.float32, ndmin=4).transpose(0, 3, 1, 2)
    mean, std = 255 * torch.tensor([IMAGENET_MEAN, IMAGENET_STD])[..., None, None]
    return (torch.from_numpy(pixels) - mean) / std


def _fold(state: Mapping[str, Tensor], conv: str, norm: str, stride: int = 1) -> nn.Conv2d:
    """The one convolution that equals a checkpoint's convolution followed by its batch norm."""
    weight = state[f"{conv}.weight"].float()
    gamma, beta, mean, variance = (
        state[f"{norm}.{name}"].float() for name in ("weight", "bias", "running_mean", "running_var")
    )
    gain = gamma / torch.sqrt(variance + BATCH_NORM_EPSILON)
    outputs, inputs, size, _ = weight.shape
    # On the meta device no random initial weights are drawn, so the global generator is untouched.
    folded = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, device="meta")
    # Channels-last convolutions are about a quarter faster on a CPU.
    folded.weight = nn.Parameter((weight * gain[:, None, None, None]).to(memory_format=torch.channels_last))
    folded.bias = nn.Parameter(beta - mean * gain)
    return folded


class Block(nn.Module):
    """A residual block: two 3×3 convolutions, or a 1×1, 3×3, 1×1 bottleneck, added to a shortcut."""

    def __init__(self, state: Mapping[str, Tensor], name: str, stride: int, bottleneck: bool) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for number, step in enumerate((1, stride, 1) if bottleneck else (stride, 1), start=1):
            layers += [
                _fold(state, f"{name}.conv{number}", f"{name}.bn{number}", step),
                nn.ReLU(inplace=True),
            ]
        self.residual = nn.Sequential(*layers[:-1])
        self.shortcut: nn.Module = nn.Identity()
        if f"{name}.downsample.0.weight" in state:
            self.shortcut = _fold(state, f"{name}.downsample.0", f"{name}.downsample.1", stride)

    def forward(self, features: Tensor) -> Tensor:
        return self.residual(features).add_(self.shortcut(features)).relu_()


class ResNet(nn.Module):
    """The stem and first `stages` stages of a checkpoint with torchvision's and timm's key names.

    `channels` and `strides` describe each stage. Cell (i, j) of a stage is centred on input pixel
    (i × stride, j × stride).
    """

    def __init__(self, state: Mapping[str, Tensor], architecture: Architecture, stages: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            _fold(state, "conv1", "bn1", 2), nn.MaxPool2d(3, 2, 1), nn.ReLU(inplace=True)
        )
        self.stages = nn.ModuleList()
        for stage, depth in enumerate(architecture.depths[:stages], start=1):
            strides = [1 if stage == 1 else 2] + [1] * (depth - 1)
            blocks = [
                Block(state, f"layer{stage}.{number}", stride, architecture.bottleneck)
                for number, stride in enumerate(strides)
            ]
            self.stages.append(nn.Sequential(*blocks))
        self.channels = [(256 if architecture.bottleneck else 64) * 2**stage for stage in range(stages)]
        self.strides = [4 * 2**stage for stage in range(stages)]

    def forward(self, images: Tensor) -> list[Tensor]:
        """Map normalised (N, 3, H, W) images to each stage's (N, channels, H / stride, W / stride) output."""
        features = self.stem(images)
        outputs = []
        for stage in self.stages:
            features = stage(features)
            outputs.append(features)
        return outputs


def load_resnet(backbone: str = "resnet18", stages: int = 3, weights: str | None = None) -> ResNet:
    """Build a new float32 network of 1 to 4 stages, its parameters frozen.

    `weights` is a checkpoint file or a Hugging Face repository; by default, the backbone's own repository.
    """
    if not isinstance(backbone, str) or backbone not in ARCHITECTURES:
        raise UsageError(f"Unknown backbone {backbone!r}. Choose one of: {', '.join(ARCHITECTURES)}.")
    if not isinstance(stages, int) or not 1 <= stages <= 4:
        raise InputError(f"A ResNet has stages 1 to 4, not {stages!r}.")
    architecture = ARCHITECTURES[backbone]
    source = str(weights or architecture.repository)
    state = read_weights(source, "weights")
    mismatch = f"{source} does not hold {backbone} weights with torchvision's or timm's key names"
    if ("layer1.0.conv3.weight" in state) != architecture.bottleneck or (
        f"layer3.{architecture.depths[2]}.conv1.weight" in state
    ):
        raise InputError(f"{mismatch}: its blocks differ. Set backbone= to match the weights.")
    try:
        return ResNet(state, architecture, stages).eval().requires_grad_(False)
    except KeyError as error:
        raise InputError(f"{mismatch}: it lacks {error}.") from error
