"""Whether any strict ranking gives some winners, by Recursive Constraint Demotion."""

import numpy as np

from otpop.arrays import Floats


def rankable(excess: Floats) -> bool:
    """Each row is a loser's violations less its winner's. Identical candidates may tie."""
    excess = excess[excess.any(axis=1)]
    while len(excess):
        explained = (excess[:, (excess >= 0).all(axis=0)] > 0).any(axis=1)
        if not explained.any():
            return False
        excess = excess[np.logical_not(explained)]
    return True
