"""Seeded synthetic sequences in the VOT layout, each built around one difficulty."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

SIZE = np.array([320, 240])
"""Width and height of a frame."""
MARGIN = 80
"""How far the backdrop reaches beyond the resting camera's view, in pixels."""


@dataclass
class Actor:
    """An RGBA picture and, for each of N frames, its centre and its size in pixels, both (N, 2)."""

    picture: np.ndarray
    centres: np.ndarray
    sizes: np.ndarray

    @property
    def boxes(self) -> np.ndarray:
        return np.hstack([self.centres - self.sizes / 2, self.sizes])


@dataclass
class Shot:
    """Everything that changes over N frames."""

    time: np.ndarray  # (N,), from 0 to 1
    target: Actor
    camera: np.ndarray  # (N, 2), the backdrop's shift in pixels
    light: np.ndarray  # (N, 2), the gain at the left and at the right edge
    in_front: list[Actor] = field(default_factory=list)
    tags: dict[str, np.ndarray] = field(default_factory=dict)


def generate_dataset(folder: str | Path, seed: int = 0, sequences: int = 6, frames: int = 100) -> Path:
    """Write `sequences` tagged sequences, each within 15% of `frames` long, into `folder`, and return it.

    The same seed gives the same files. After the sixth sequence the difficulties repeat, with new pictures.
    """
    for number, (kind, stage) in zip(range(sequences), cycle(DIFFICULTIES.items())):
        rng = np.random.default_rng([seed, number])
        shot = _calm_shot(rng, max(round(frames * rng.uniform(0.85, 1.15)), 2))
        stage(shot, rng)
        lap = number // len(DIFFICULTIES)
        _write(Path(folder, f"{kind}{lap + 1}" if lap else kind), shot, rng)
    return Path(folder)


def _calm_shot(rng: np.random.Generator, length: int) -> Shot:
    """Make a target that wanders from one side to the other, under a still camera and an even light."""
    time = np.linspace(0, 1, length)
    across = np.outer(time - 0.5, [rng.choice([-170, 170]), 0])
    centres = SIZE / 2 + across + _sway(time, rng, turns=1.2) * [12, 45]
    sizes = rng.uniform(38, 54, 2) * (1 + 0.06 * _sway(time, rng, turns=2))
    return Shot(time, Actor(_ball(rng), centres, sizes), np.zeros((length, 2)), np.ones((length, 2)))


def _occlusion(shot: Shot, rng: np.random.Generator) -> None:
    target = shot.target
    width = 1.1 * target.sizes[:, 0].mean()
    picture = np.dstack([_texture(rng, 60, SIZE[1], colour=0.15) * 0.7, np.full((SIZE[1], 60), 255)])
    # The pillar moves against the target, so that the target is hidden for a few frames only.
    centres = SIZE / 2 - (target.centres - SIZE / 2) * [1.5, 0]
    pillar = Actor(picture.astype(np.uint8), centres, np.full_like(centres, [width, SIZE[1]]))
    shot.in_front.append(pillar)
    shot.tags["occlusion"] = np.abs(target.centres - centres)[:, 0] < (width + target.sizes[:, 0]) / 2


def _scale(shot: Shot, rng: np.random.Generator) -> None:
    growth = 0.6 * np.sin(2 * np.pi * shot.time) * rng.choice([-1, 1])
    shot.target.sizes *= np.exp(growth)[:, None]
    shot.tags["size_change"] = np.abs(np.gradient(growth, shot.time)) > 1.5


def _fast(shot: Shot, rng: np.random.Generator) -> None:
    pace = 0.03 + 0.3 * _pulse(shot.time, 0.35, 0.09) + 0.9 * _pulse(shot.time, 0.75, 0.07)
    shot.target.centres = SIZE / 2 + _sway(np.cumsum(pace) / (2 * np.pi), rng, turns=1) * [120, 80]
    shot.tags["motion_change"] = pace > 0.15


def _lookalike(shot: Shot, rng: np.random.Generator) -> None:
    target = shot.target
    picture = cv2.addWeighted(target.picture, 0.85, _ball(rng), 0.15, 0)
    # The two meet and both turn back, so that a tracker that trusts its motion leaves with the wrong one.
    from_middle = np.abs(shot.time - 0.5) * (2 * target.centres[0, 0] - SIZE[0])
    target.centres[:, 0] = SIZE[0] / 2 + from_middle
    offset = np.outer(from_middle, [-2, 0]) + np.array([0, 9])
    shot.in_front.append(Actor(picture, target.centres + offset, target.sizes))
    shot.tags["similar_objects"] = np.abs(offset[:, 0]) < 2 * target.sizes[:, 0]


def _camera(shot: Shot, rng: np.random.Generator) -> None:
    unrest = _pulse(shot.time, 0.55, 0.2)
    shake = _sway(np.arange(len(unrest)), rng, turns=0.11) * [30, 20] + rng.normal(0, 3, (len(unrest), 2))
    shot.camera = np.clip(unrest[:, None] * shake, -MARGIN, MARGIN)
    shot.target.centres += shot.camera
    shot.tags["camera_motion"] = unrest > 0.2


def _lighting(shot: Shot, rng: np.random.Generator) -> None:
    dusk, glare = _pulse(shot.time, 0.3, 0.12), _pulse(shot.time, 0.7, 0.08)
    shot.light = 1 - np.outer(dusk, [0.85, 0.7]) + np.outer(glare, rng.permutation([0.3, 1.3]))
    shot.tags["illum_change"] = dusk + glare > 0.15


DIFFICULTIES: dict[str, Callable[[Shot, np.random.Generator], None]] = {
    "occlusion": _occlusion,
    "scale": _scale,
    "fast": _fast,
    "lookalike": _lookalike,
    "camera": _camera,
    "lighting": _lighting,
}


def _sway(time: np.ndarray, rng: np.random.Generator, turns: float) -> np.ndarray:
    """Make (N, 2) sine waves of random phase, with about `turns` periods per unit of time."""
    return np.sin(2 * np.pi * (np.outer(time, turns * rng.uniform(0.8, 1.2, 2)) + rng.random(2)))


def _pulse(time: np.ndarray, at: float, width: float) -> np.ndarray:
    return np.exp(-(((time - at) / width) ** 2))


def _texture(rng: np.random.Generator, width: int, height: int, colour: float) -> np.ndarray:
    """Make a cloudy picture with detail at several scales, grey when `colour` is 0."""
    picture = np.full((height, width, 3), 125, np.float32)
    for grain, strength in (64, 24), (20, 15), (7, 11), (3, 7):
        shape = height // grain + 2, width // grain + 2
        noise = rng.normal(size=(*shape, 1)) + colour * rng.normal(size=(*shape, 3))
        picture += strength * cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
    return picture.clip(0, 255).astype(np.uint8)


def _backdrop(rng: np.random.Generator) -> np.ndarray:
    """Make clouds behind translucent blocks, whose edges and colours compete with the target's."""
    width, height = SIZE + 2 * MARGIN
    clouds = _texture(rng, width, height, colour=0.4)
    blocks = clouds.copy()
    for x, y, w, h in rng.integers([0, 0, 12, 12], [width, height, 70, 70], (60, 4)):
        blocks[y : y + h, x : x + w] = rng.integers(20, 235, 3)
    return cv2.addWeighted(clouds, 0.6, blocks, 0.4, 0)


def _ball(rng: np.random.Generator, side: int = 96) -> np.ndarray:
    """Make an RGBA disc with a dark rim and patches of three random colours."""
    patches = cv2.resize(rng.random((7, 7, 3)), (side, side), interpolation=cv2.INTER_CUBIC).argmax(axis=2)
    palette = rng.permuted(np.array([[235, 200, 30], [220, 40, 40], [20, 40, 150]]), axis=1)
    radius = np.hypot(*(np.indices((side, side)) - (side - 1) / 2))
    colours = np.where(radius[..., None] < 0.45 * side, palette[patches], 25)
    return np.dstack([colours, 255 * np.clip(side / 2 - radius, 0, 1)]).astype(np.uint8)


def _draw(image: np.ndarray, actor: Actor, index: int, angle: float = 0.0) -> np.ndarray:
    """Draw an actor on the image, turned by `angle` degrees before it is stretched to its size."""
    sides = np.array(actor.picture.shape[1::-1])
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2]
    linear = (actor.sizes[index] / sides)[:, None] * turn
    shift = actor.centres[index] - 0.5 - linear @ ((sides - 1) / 2)
    layer = cv2.warpAffine(actor.picture, np.column_stack([linear, shift]), SIZE.tolist())
    alpha = layer[..., 3].astype(np.float32) / 255
    return cv2.blendLinear(cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB), image, alpha, 1 - alpha)


def _render(shot: Shot, rng: np.random.Generator) -> Iterator[np.ndarray]:
    backdrop = _backdrop(rng)
    angles = rng.choice([-1, 1]) * rng.uniform(60, 120) * shot.time
    grain = rng.normal(0, 4, (SIZE[1] + 32, SIZE[0], 3)).astype(np.float32)
    for index, angle in enumerate(angles):
        left, top = (MARGIN - shot.camera[index]).round().astype(int)
        image = backdrop[top : top + SIZE[1], left : left + SIZE[0]].copy()
        image = _draw(image, shot.target, index, angle)
        for actor in shot.in_front:
            image = _draw(image, actor, index)
        at_left, at_right = shot.light[index]
        gain = np.linspace(at_left, at_right, SIZE[0], dtype=np.float32).repeat(3).reshape(-1, 3)
        yield (image * gain + grain[rng.integers(32) :][: SIZE[1]]).clip(0, 255).astype(np.uint8)


def _write(folder: Path, shot: Shot, rng: np.random.Generator) -> None:
    (folder / "color").mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("color/????????.jpg"):
        stale.unlink()
    for number, image in enumerate(_render(shot, rng), start=1):
        _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88])
        (folder / "color" / f"{number:08d}.jpg").write_bytes(jpeg.tobytes())
    np.savetxt(folder / "groundtruth.txt", shot.target.boxes, fmt="%.2f", delimiter=",")
    for tag, flags in shot.tags.items():
        np.savetxt(folder / f"{tag}.tag", flags, fmt="%d")
    (folder / "sequence").write_text(
        f"channels.color=color/%08d.jpg\nformat=default\nfps=30\nname={folder.name}\n"
        f"width={SIZE[0]}\nheight={SIZE[1]}\n",
        encoding="utf-8",
    )
