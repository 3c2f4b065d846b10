"""Fonts for any name, and the room that a text takes."""

import re
from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from ...arguments import readable

# Both come with matplotlib. STIX matches the Times of most papers.
BUNDLED = ("STIXGeneral", "DejaVu Sans")


class Fonts:
    """The bundled fonts, and any installed ones that these texts need besides."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.families: list[str] = [BUNDLED[0]]
        self.missing = {c for text in texts for c in readable(text) if not c.isspace()}
        self.missing -= characters(font_file(BUNDLED[0])) & characters(font_file(BUNDLED[0], "bold"))
        for family in dict.fromkeys([*BUNDLED[1:], *_installed()]):
            if self.missing and (found := self.missing & characters(font_file(family))):
                self.families.append(family)
                self.missing -= found

    def printable(self, text: str) -> str:
        """Spell each character that no font has as its code point, so that names stay distinct."""
        text = " ".join(readable(text).split())
        return "".join(f"[U+{ord(c):04X}]" if c in self.missing else c for c in text)

    def width(self, text: str, size: float, bold: bool = False) -> float:
        """The width of the text's longest line, in points."""
        lines = text.split("\n")
        return size * max(sum(_advance(c, tuple(self.families), bold) for c in line) for line in lines)

    def wrap(self, text: str, size: float, room: float, bold: bool = False, most: int = 3) -> str:
        """Break text into lines of `room` points, between words if possible. A long one loses its middle."""
        lines = [""]
        for word in re.findall(r".+?(?:[ ,_/]+|$)", self.printable(text)):
            for piece in [word] if self.width(word.rstrip(), size, bold) <= room else word:
                if lines[-1] and self.width((lines[-1] + piece).rstrip(), size, bold) > room:
                    lines.append("")
                lines[-1] += piece
        if len(lines) > most:
            lines = [*lines[: most - 2], lines[most - 2][:-2] + "…", lines[-1]]
        return "\n".join(line.strip() for line in lines)


@cache
def font_file(family: str, weight: str = "normal") -> str:
    return str(font_manager.findfont(font_manager.FontProperties(family=[family], weight=weight)))


@cache
def characters(file: str) -> frozenset[str]:
    """The characters that the font has outlines for. Colour emoji fonts have only bitmaps."""
    try:
        font = FT2Font(file)
    except (OSError, RuntimeError):
        return frozenset()
    return frozenset(map(chr, font.get_charmap())) if font.scalable else frozenset()


def _installed() -> list[str]:
    """List the installed families, TrueType first, since those embed best."""
    fonts = sorted(
        font_manager.fontManager.ttflist, key=lambda font: (not font.fname.endswith(".ttf"), font.name)
    )
    usable = (font for font in fonts if font.style == "normal" and font.weight in (400, "normal"))
    return [font.name for font in usable if not font.name.startswith(("Last Resort", "STIX", "cm"))]


@cache
def _advance(character: str, families: tuple[str, ...], bold: bool) -> float:
    """A character's width in ems. It is set between bars, since a lone one is measured by its ink."""
    font = font_manager.FontProperties(family=list(families), size=100, weight="bold" if bold else "normal")
    with_it, without = (
        text_to_path.get_text_width_height_descent(text, font, False)[0] for text in (f"|{character}|", "||")
    )
    return (with_it - without) / 100
