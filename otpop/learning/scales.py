"""The sizes of step that suit the violations of some tableaux."""

import functools

import numpy as np

from otpop.arrays import Floats
from otpop.grammar.tableaux import Tableaux


@functools.lru_cache(16)
def usual_differences(tableaux: Tableaux) -> Floats:
    """For each constraint, the median of the differences that it makes between candidates."""
    sizes = np.abs(tableaux.distinct[0].differences).T
    medians = [np.median(each[each > 0]) if each.any() else 1.0 for each in sizes]
    return np.clip(medians, 1e-6, 1e6)


def safe_plasticity(tableaux: Tableaux) -> float:
    """The largest plasticity, up to 1, at which Jäger's rule does not overshoot on average.

    It is the reciprocal of the greatest curvature of the likelihood at zero weights.
    """
    sizes = np.array(tableaux.sizes)[tableaux.tableau_of, None]
    means = tableaux.totals(tableaux.violations.T).T[tableaux.tableau_of] / sizes
    use = tableaux.totals(tableaux.frequencies) + (not tableaux.frequencies.any())
    weights = (use / use.sum())[tableaux.tableau_of, None] / sizes
    centred = tableaux.violations - means
    curvature = np.linalg.eigvalsh(centred.T @ (weights * centred))[-1]
    return float(f"{1 / max(curvature, 1):.1g}")
