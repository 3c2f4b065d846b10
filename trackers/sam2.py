"""SAM 2.1 (Ravi et al., 2024), through transformers."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from vot_toolkit import Box

from .devices import choose_device
from .resnet import normalise
from .weights import load_pretrained, require_transformers

CORNER_LABELS = (2, 3)
"""SAM's labels for the points that are a box's top left and bottom right corners."""


class Sam2Tracker:
    """Segments every target in one pass, from a start box or mask, with a `model` of the SAM 2 family.

    The targets share each frame's encoding and nothing else, so a target gets the same masks alone as in
    company. `model` is a Hugging Face repository or a folder.
    """

    multi_target = True
    reusable = True
    start_region = ("box", "mask")

    def __init__(self, model: str = "facebook/sam2.1-hiera-tiny", device: str = "auto") -> None:
        require_transformers("sam2")
        from transformers import Sam2VideoModel

        self.device = choose_device(str(device))
        self.model = load_pretrained(Sam2VideoModel, str(model)).to(self.device, torch.float32)
        self.side = self.model.config.image_size
        self.deterministic = self.device.type == "cpu"

    def init(self, image: np.ndarray, regions: Mapping[Hashable, Box | np.ndarray]) -> None:
        self.sessions: dict[Hashable, Any] = {}
        self.index, self.encodings = 0, self._new_session().cache
        self.add(image, regions)

    @torch.inference_mode()
    def add(self, image: np.ndarray, regions: Mapping[Hashable, Box | np.ndarray]) -> None:
        """Start further targets on the frame that was seen last."""
        pixels = self._resize(normalise(image))
        for target, region in regions.items():
            session = self.sessions[target] = self._new_session()
            session.cache = self.encodings
            self._prompt(session, region, image)
            self._step(session, pixels)

    @torch.inference_mode()
    def update(self, image: np.ndarray) -> dict[Hashable, tuple[np.ndarray | None, float]]:
        """Each target's (H, W) mask, or None if it is absent, and the model's chance that it is present."""
        self.index += 1
        pixels, answers = self._resize(normalise(image)), {}
        for target, session in self.sessions.items():
            output = self._step(session, pixels)
            mask = (interpolate(output.pred_masks, image.shape[:2], mode="bilinear")[0, 0] > 0).cpu().numpy()
            answers[target] = mask if mask.any() else None, output.object_score_logits.sigmoid().item()
        return answers

    def _new_session(self) -> Any:
        from transformers import Sam2VideoInferenceSession

        return Sam2VideoInferenceSession(
            inference_device=self.device,
            inference_state_device=self.device,
            video_storage_device=self.device,
            dtype=torch.float32,
        )

    def _prompt(self, session: Any, region: Box | np.ndarray, image: np.ndarray) -> None:
        """Give a new session its one object. transformers' processor would do so, but needs torchvision."""
        row = session.obj_id_to_idx(0)
        session.obj_with_new_inputs = [0]
        if np.ndim(region) == 2:
            mask = self._resize(torch.tensor(region, dtype=torch.float32)[None, None])
            session.add_mask_inputs(row, self.index, mask >= 0.5)
        else:
            x, y, w, h = region
            corners = np.array([[x, y], [x + w, y + h]]) * self.side / image.shape[1::-1]
            points = {
                "point_coords": torch.tensor(corners, dtype=torch.float32)[None, None],
                "point_labels": torch.tensor(CORNER_LABELS, dtype=torch.int32)[None, None],
            }
            session.add_point_inputs(row, self.index, points)

    def _step(self, session: Any, pixels: Tensor) -> Any:
        """Run the model on the current frame, and drop what it will not read again.

        A session would keep every frame. The model reads the start frame's memory and the last few frames'.
        """
        output = self.model(session, frame_idx=self.index, frame=pixels)
        config = self.model.config
        expired = self.index - max(config.num_maskmem, config.max_object_pointers_in_encoder)
        recent = session.output_dict_per_obj[0]["non_cond_frame_outputs"]
        recent.pop(expired, None)
        recent.get(self.index, {}).pop("high_res_masks", None)
        for by_frame in (
            session.processed_frames,
            session.frames_tracked_per_obj[0],
            session.mask_inputs_per_obj[0],
        ):
            by_frame.clear()
        return output

    def _resize(self, images: Tensor) -> Tensor:
        return interpolate(images, (self.side, self.side), mode="bilinear", antialias=True)
