"""The phase diagram of a sweep over two settings."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from otpop.plots.lettering import label
from otpop.plots.style import finish, panels

_TICKS = 7  # on an axis, at most


def phases(ends: xr.Dataset, outputs: list[tuple[str, str, int]], settings: list[str]) -> Figure:
    """A cell for each condition, with its mean over replicates in the last generation."""
    means = ends.mean("replicate").transpose(*settings, ...)
    shown = {
        f"{label(name, 18)} → {label(output, 18)}": means.probability.isel(candidate=row)
        for name, output, row in outputs
    }
    shown["Variation between speakers"] = means.variation_between
    figure, axes = panels(*((2, 2) if len(shown) == 4 else (1, len(shown))), width=5, height=3.9)
    for each, (title, values) in zip(axes, shown.items(), strict=True):
        is_rate = values.name == "probability"
        image = each.imshow(
            values.values,
            "viridis" if is_rate else "magma",
            aspect="auto",
            origin="lower",
            interpolation="nearest",
        )
        meaning = "rate at the end" if is_rate else "further chance of differing"
        figure.colorbar(image, ax=each, label=meaning, format=PercentFormatter(1))
        finish(each, title, label(settings[1], 40), label(settings[0], 40))
        _mark(each, means[settings[1]].values, means[settings[0]].values)
    return figure


def _mark(axes: Axes, across: Any, up: Any) -> None:
    """The cells are evenly spaced, whatever their values."""
    axes.grid(visible=False)
    for axis, values in ((axes.xaxis, across), (axes.yaxis, up)):
        places = np.arange(len(values))[:: -(-len(values) // _TICKS)]
        texts = [
            f"{v:.3g}" if isinstance(v, float) else label(v, 14) for v in values[places].tolist()
        ]
        axis.set_ticks(places, texts)
