"""The families of noise, each with mean 0 and standard deviation 1."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from otpop.arrays import Floats

Curve = Callable[[Floats], Floats]
_ROOT2, _ROOT6 = np.sqrt([2, 6])


class Family(NamedTuple):
    """A density, its slope and its quantiles; how far it extends, and where it is not smooth."""

    density: Curve
    slope: Curve
    quantile: Curve
    reach: float
    kinks: tuple[float, ...] = ()


def _gaussian(z: Floats) -> Floats:
    return np.asarray(np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))


def _laplace(z: Floats) -> Floats:
    return np.asarray(np.exp(-_ROOT2 * np.abs(z)) / _ROOT2)


FAMILIES = {
    "gaussian": Family(_gaussian, lambda z: -z * _gaussian(z), ndtri, reach=9),
    "laplace": Family(
        _laplace,
        lambda z: -_ROOT2 * np.sign(z) * _laplace(z),
        lambda u: np.sign(0.5 - u) * np.log(2 * np.minimum(u, 1 - u)) / _ROOT2,
        reach=22,
        kinks=(0,),
    ),
    "triangular": Family(
        lambda z: np.maximum(_ROOT6 - np.abs(z), 0) / 6,
        lambda z: -np.sign(z) * (np.abs(z) < _ROOT6) / 6,
        lambda u: np.sign(u - 0.5) * _ROOT6 * (1 - np.sqrt(2 * np.minimum(u, 1 - u))),
        reach=_ROOT6,
        kinks=(-_ROOT6, 0, _ROOT6),
    ),
}
