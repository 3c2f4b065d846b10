"""A trained network as a detector."""

from pathlib import Path

import cv2
import numpy as np
import torch

from vot_toolkit import InputError

from ...limits import check_numbers
from .grid import decode, suppress
from .model import Yolo


class YoloDetector:
    """One pass over the whole image with the checkpoint in `weights`.

    It keeps boxes that score at least `min_score` and overlap no better one by more than `max_iou`.
    `backbone_weights` finds the ResNet that it was trained with, if that has moved.
    """

    deterministic = True
    reusable = True

    def __init__(
        self,
        weights: str | None = None,
        min_score: float = 0.1,
        max_iou: float = 0.4,
        backbone_weights: str | None = None,
    ) -> None:
        check_numbers(0, 1, min_score=min_score, max_iou=max_iou)
        if weights is None:
            raise InputError("yolo needs weights=FILE. Make that file with: vot-run detector train")
        self.model = Yolo.load(Path(str(weights)).expanduser(), backbone_weights)
        self.classes, self.trained_on = self.model.design.classes, self.model.trained_on
        self.min_score, self.max_iou = min_score, max_iou

    @torch.inference_mode()
    def detect(self, image: np.ndarray) -> np.ndarray:
        design = self.model.design
        square = cv2.resize(image, (design.side, design.side), interpolation=cv2.INTER_AREA)
        rows = decode(self.model.predict(self.model.features(square))[0].numpy(), design.boxes)
        rows[:, :4] *= image.shape[1::-1] * 2
        return suppress(rows[rows[:, 4] >= self.min_score], self.max_iou)
