"""MaxEnt peers who learn by Jäger's rule with free weights, on a strongly connected graph.

`rates[i, j]` is how often agent i hears agent j. With D its row sums, L = D - rates.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import null_space, solve_continuous_lyapunov
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import spsolve

from otpop.arrays import Floats
from otpop.errors import OtpopError, check_limit


def is_connected(rates: Any) -> bool:
    """Whether every agent can affect every other."""
    return bool(connected_components(rates, connection="strong")[0] == 1)


def influence(rates: Any, plasticities: Floats) -> Floats:
    """The weights of the mean ranking that is a martingale: v / plasticity, where vᵀL = 0.

    It is each agent's share in the expected consensus.
    """
    transposed = sparse.csc_array(_laplacian(rates).T)
    v = np.append(1, spsolve(transposed[1:, 1:], -transposed[1:, [0]].toarray()))
    return np.asarray(v / plasticities / (v / plasticities).sum())


def variance_between(rates: Any) -> float:
    """The variance between agents in each identifiable direction, over their common plasticity.

    Deviations from the mean solve LΣ + ΣLᵀ = 2D near consensus. For symmetric rates this gives
    tr(L⁺D) / n.
    """
    check_limit("agents in a predicted variance", size := rates.shape[0])
    basis = null_space(np.ones((1, size)))
    drift, noise = basis.T @ _laplacian(rates) @ basis, basis.T * rates.sum(axis=1) @ basis
    return float(solve_continuous_lyapunov(drift, 2 * noise).trace() / size)


def _laplacian(rates: Any) -> Any:
    if rates.shape[0] < 2 or not is_connected(rates):
        raise OtpopError("this needs a graph on which every agent can affect every other")
    return sparse.diags_array(rates.sum(axis=1)) - rates
