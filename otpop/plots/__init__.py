"""matplotlib figures of a result. Each function returns a `Figure`; none needs pyplot."""

from otpop.plots.agent import history
from otpop.plots.catalogue import CAPTIONS, FIGURES, figures_of
from otpop.plots.change import apparent_time, s_curve
from otpop.plots.comparison import breakdown, overlay, sweep
from otpop.plots.convergence import convergence, timeline
from otpop.plots.cumulativity import cumulativity
from otpop.plots.curves import curves
from otpop.plots.dated import forecast, run_and_history, trend
from otpop.plots.learners import learners
from otpop.plots.network import NetworkMap
from otpop.plots.orderings import orderings, pro_model
from otpop.plots.pictures import Film, picture, save_figure
from otpop.plots.typology import typology
from otpop.plots.words import words

__all__ = [
    "CAPTIONS",
    "FIGURES",
    "Film",
    "NetworkMap",
    "apparent_time",
    "breakdown",
    "convergence",
    "cumulativity",
    "curves",
    "figures_of",
    "forecast",
    "history",
    "learners",
    "orderings",
    "overlay",
    "picture",
    "pro_model",
    "run_and_history",
    "s_curve",
    "save_figure",
    "sweep",
    "timeline",
    "trend",
    "typology",
    "words",
]
