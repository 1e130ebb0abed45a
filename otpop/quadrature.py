"""Gauss–Legendre panels on [-1, 1], with running integrals as well as whole ones.

Compiled code freezes these values, so `otpop.jit.compiler` counts this file among its sources.
"""

import numpy as np
from numpy.polynomial import legendre

ORDER = 16
NODES, WEIGHTS = legendre.leggauss(ORDER)
_LAGRANGE = np.linalg.inv(legendre.legvander(NODES, ORDER - 1))
#: Entry (i, j) is what the value at node i adds to the integral from -1 to node j.
PARTIAL = np.ascontiguousarray(legendre.legval(NODES, legendre.legint(_LAGRANGE, lbnd=-1)))
