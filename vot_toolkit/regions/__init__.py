"""Regions, trajectories of them, their overlap, and their text and binary forms."""

from .exact import areas, box_overlap, exact_overlap
from .files import decode_text, read_numbers, read_table, read_text, read_trajectory
from .overlap import Overlap
from .pixels import Raster
from .sets import PixelSet, batches, shared_and_united
from .shapes import Box, Mask, Polygon, Region, as_region
from .text import format_trajectory
from .trajectory import Kind, Trajectory

__all__ = [
    "Box",
    "Kind",
    "Mask",
    "Overlap",
    "PixelSet",
    "Polygon",
    "Raster",
    "Region",
    "Trajectory",
    "areas",
    "as_region",
    "batches",
    "box_overlap",
    "decode_text",
    "exact_overlap",
    "format_trajectory",
    "read_numbers",
    "read_table",
    "read_text",
    "read_trajectory",
    "shared_and_united",
]
