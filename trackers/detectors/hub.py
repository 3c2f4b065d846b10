"""Pretrained detectors from the Hugging Face hub, through transformers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from vot_toolkit import InputError

from ..devices import choose_device
from ..limits import check_numbers
from ..weights import load_pretrained, require_transformers, unloadable


class HubDetector:
    """Runs an object-detection `model`, a hub repository or a folder, and keeps scores above `min_score`.

    `labels` limits it to some of the model's classes. `size` is the length, in pixels, to which the image's
    shorter side is scaled; by default the model's own.
    """

    deterministic = True
    reusable = True

    def __init__(
        self,
        model: str = "facebook/detr-resnet-50",
        labels: str | Sequence[str] = (),
        min_score: float = 0.5,
        size: int | None = None,
        device: str = "cpu",
    ) -> None:
        check_numbers(0, 1, min_score=min_score)
        if size is not None:
            check_numbers(32, 4096, whole=True, size=size)
        self.processor, self.model = _load(model, device)
        names = self.model.config.id2label
        self.classes = [names.get(index, "") for index in range(max(names) + 1)]
        labels = [labels] if isinstance(labels, str) else labels
        if unknown := set(labels) - set(self.classes):
            raise InputError(
                f"{model} has no label {min(unknown)!r}. Valid: {', '.join(sorted({*names.values()}))}."
            )
        self.wanted = [index for index, name in names.items() if name in labels or not labels]
        self.min_score = min_score
        self.resizing = {"size": {"shortest_edge": size, "longest_edge": 4 * size}} if size else {}

    @torch.inference_mode()
    def detect(self, image: np.ndarray) -> np.ndarray:
        inputs = self.processor(images=image, return_tensors="pt", **self.resizing).to(self.model.device)
        (found,) = self.processor.post_process_object_detection(
            self.model(**inputs), threshold=self.min_score, target_sizes=[image.shape[:2]]
        )
        rows = torch.column_stack([found["boxes"], found["scores"], found["labels"]]).cpu().numpy()
        rows[:, 2:4] -= rows[:, :2]
        return rows[np.isin(rows[:, 5], self.wanted)]


def _load(name: str, device: str) -> tuple[Any, Any]:
    require_transformers("hub")
    from transformers import AutoImageProcessor, AutoModelForObjectDetection

    try:
        processor, options = AutoImageProcessor.from_pretrained(name), _without_timm(name)
    except (OSError, ValueError, ImportError) as error:
        raise InputError(unloadable(name, error)) from None
    return processor, load_pretrained(AutoModelForObjectDetection, name, **options).to(choose_device(device))


def _without_timm(name: str) -> dict[str, Any]:
    """Options that load DETR's timm ResNet-50 into transformers' equal one, as timm pins torch's version."""
    from transformers import DetrConfig, PretrainedConfig

    saved, _ = PretrainedConfig.get_config_dict(name)
    uses_timm = saved.get("use_timm_backbone", True) and saved.get("backbone") == "resnet50"
    if saved.get("model_type") != "detr" or not uses_timm or saved.get("dilation"):
        return {}
    names = {r"\.model\.conv1\.": ".model.embedder.embedder.convolution."}
    names[r"\.model\.bn1\."] = ".model.embedder.embedder.normalization."
    parts = {"downsample.0": "shortcut.convolution", "downsample.1": "shortcut.normalization"}
    for n in range(3):
        parts |= {f"conv{n + 1}": f"layer.{n}.convolution", f"bn{n + 1}": f"layer.{n}.normalization"}
    for stage in range(4):
        for theirs, ours in parts.items():
            names[rf"layer{stage + 1}\.(\d+)\.{theirs}"] = rf"encoder.stages.{stage}.layers.\1.{ours}"
    saved |= {"use_timm_backbone": False, "use_pretrained_backbone": False, "backbone": None}
    saved["backbone_config"] = {"model_type": "resnet", "out_features": ["stage4"]}
    return {"config": DetrConfig(**saved), "key_mapping": names}
