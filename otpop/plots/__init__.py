"""matplotlib figures of a result. Each function returns a `Figure`; none needs pyplot."""

from otpop.plots.convergence import convergence, timeline
from otpop.plots.cumulativity import cumulativity
from otpop.plots.curves import curves
from otpop.plots.learners import learners
from otpop.plots.network import NetworkMap
from otpop.plots.orderings import orderings, pro_model

__all__ = [
    "NetworkMap",
    "convergence",
    "cumulativity",
    "curves",
    "learners",
    "orderings",
    "pro_model",
    "timeline",
]
