"""Colours and markers for users' methods."""

from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np
from matplotlib.colors import to_hex, to_rgb

Marker = str | tuple[int, int, int]  # Matplotlib's name, or its (corners, polygon or star or asterisk, angle)
Style = tuple[str, Marker]

# The easiest to tell apart come first.
_MARKERS: list[Marker] = [*"D^P<>*Xpdosvh", (4, 1, 0), (4, 1, 45), (3, 1, 0), (3, 1, 180), (6, 1, 0)]
_MARKERS += [*"+x1234", (5, 2, 0), (6, 2, 0), (8, 2, 0), (5, 1, 180), (5, 0, 180), (3, 1, 90), (3, 1, 270)]
_RGB_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


class Palette:
    """The styles of a study's methods. One without a fixed style gets the most unlike those in use."""

    def __init__(self, fixed: Mapping[str, Style], methods: Iterable[str]) -> None:
        methods = list(methods)
        self._fixed = fixed
        self._in_use = {method: fixed[method] for method in methods if method in fixed}
        for method in methods:  # Now, so that a style does not depend on which figures are drawn.
            self.style(method)

    def style(self, method: str) -> Style:
        """A method's colour and marker."""
        if method in self._fixed:
            return self._fixed[method]
        if method not in self._in_use:
            colours = [colour for colour, _ in self._in_use.values()]
            markers = [marker for _, marker in self._in_use.values()]
            self._in_use[method] = _farthest_colour(colours), min(_MARKERS, key=markers.count)
        return self._in_use[method]


def _farthest_colour(taken: list[str]) -> str:
    """The colour that looks least like any of these, among those that are neither pale, dull nor garish."""
    choices = np.array(list(product(np.linspace(0, 1, 16), repeat=3)))
    looks = _cielab(choices)
    lightness = looks[:, 0]
    chroma = np.hypot(looks[:, 1], looks[:, 2])
    suitable = (lightness > 30) & (lightness < 72) & (chroma > 25) & (chroma < 75)
    others = _cielab(np.array([to_rgb(colour) for colour in ["white", *taken]]))
    distances = np.linalg.norm(looks[suitable, None] - others, axis=-1).min(axis=1)
    return to_hex(choices[suitable][distances.argmax()])


def _cielab(rgb: np.ndarray) -> np.ndarray:
    """sRGB colours in a space where distance is roughly how different they look."""
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    relative = linear @ _RGB_TO_XYZ.T / _RGB_TO_XYZ.sum(axis=1)
    x, y, z = np.where(relative > 0.008856, np.cbrt(relative), 7.787 * relative + 16 / 116).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])
