"""Describing boxes by the features inside them."""

import numpy as np
import torch
from torch import Tensor

CONTEXT = 1.15
"""The side of the described region, in box sides."""


def pool(cells: Tensor, centres: np.ndarray, sizes: np.ndarray, bins: int) -> Tensor:
    """(N, bins², C) averages of an (S, S, C) map, on a grid over each of N boxes. Lengths are in cells."""
    widths = CONTEXT * sizes[..., None, None] / bins
    middles = centres[..., None, None] + (np.arange(bins)[:, None] - (bins - 1) / 2) * widths
    triangles = np.maximum(1 - np.abs(np.arange(len(cells)) - middles) / np.maximum(widths, 1), 0)
    weights = torch.from_numpy(triangles / np.maximum(triangles.sum(3, keepdims=True), 1e-6)).float()
    # Most of the map lies outside every box.
    columns, rows = (slice(used.argmax(), len(used) - used[::-1].argmax()) for used in triangles.any((0, 2)))
    across, down, inside = weights[:, 0, :, columns], weights[:, 1, :, rows], cells[rows, columns]
    lines = (down.flatten(0, 1) @ inside.flatten(1)).view(len(sizes), bins, *inside.shape[1:])
    return torch.bmm(across, lines.transpose(1, 2).flatten(2)).view(len(sizes), bins**2, -1)
