"""Users' text in figures: short, never as mathematics, and in a font that has its letters."""

import functools
import re
from collections.abc import Iterable
from contextlib import suppress
from os.path import commonprefix
from typing import Any

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font, StyleFlags
from matplotlib.text import Text

from otpop.labels import shown

_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+"


def label(name: object, width: int = 28) -> str:
    """A user's text as matplotlib should show it, on one short line."""
    text = shown(" ".join(str(name).split()))
    if len(text) > width:
        text = f"{text[: width // 2]}…{text[len(text) - (width - 1) // 2 :]}"
    # Left-to-right marks keep "input → output" in that order around Hebrew or Arabic.
    text = re.sub(f"{_RIGHT_TO_LEFT}( {_RIGHT_TO_LEFT})*", "\u200e\\g<0>\u200e", text)
    # A legend would drop a label that starts with an underscore.
    return ("\u200b" if text.startswith("_") else "") + text.replace("$", r"\$")


def labels(names: Iterable[object], width: int = 28) -> list[str]:
    """A `label` for each. If two would look the same, the ends that all share are left out."""
    texts = [shown(" ".join(str(name).split())) for name in names]
    start, end = (len(commonprefix([t[::way] for t in texts])) for way in (1, -1))  # noqa: RUF071
    cores = [("…" if start else "") + t[start : len(t) - end] + ("…" if end else "") for t in texts]
    for attempt, room in ((texts, width), (cores, width), (cores, 2 * width)):
        if len({*(short := [label(text, room) for text in attempt])}) == len({*texts}):
            break
    return short


class LetteredFigure(Figure):
    """A figure that takes the letters which its font lacks from the computer's other fonts."""

    def draw(self, renderer: Any) -> None:
        self._add_fonts()
        super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        """With one layout and one drawing. matplotlib would draw it twice, to lay it out."""
        if engine := self.get_layout_engine():
            self._add_fonts()
            engine.execute(self)
            self._layout_engine = None
        try:
            super().savefig(*arguments, **options)
        finally:
            self._layout_engine = engine

    def _add_fonts(self) -> None:
        for text in self.findobj(Text):
            if not text.get_text().isascii():
                _add_fonts(text)


def _add_fonts(text: Text) -> None:
    own = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
    missing = [c for c in text.get_text() if not (c.isspace() or own.get_char_index(ord(c)))]
    if families := list(filter(None, map(_family_with, missing))):
        text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))


@functools.cache
def _family_with(letter: str) -> str | None:
    for path, (family, letters) in _installed().items():
        if ord(letter) in letters:
            font_manager.fontManager.addfont(path)  # its list may be older than the font
            return family
    return None


@functools.cache
def _installed() -> dict[str, tuple[str, set[int]]]:
    """The family and letters of each plain font, with the sans-serif ones first."""
    fonts = {}
    for path in sorted(font_manager.findSystemFonts(), key=lambda p: ("Sans" not in p, p)):
        with suppress(OSError, RuntimeError):
            font = FT2Font(path)
            is_plain = font.style_flags == StyleFlags.NORMAL and not font.num_fixed_sizes
            if is_plain and "LastResort" not in font.postscript_name:  # which has only boxes
                fonts[path] = font.family_name, set(font.get_charmap())
    return fonts
