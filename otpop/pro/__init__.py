"""ten Bosch's Probabilistic Ranking Optimisation: a model of orderings of any symbols.

Each symbol draws a value from its own distribution, and the highest comes first. The paper's
positions run the other way: its means are the negatives of these.
"""

from otpop.pro.fitting import Fit, compare, fit
from otpop.pro.learning import LearningCurve, learn
from otpop.pro.model import PRO
from otpop.pro.nested import NestedGrammar
from otpop.pro.orderings import Orderings
from otpop.pro.solvability import Dimensions, Solution, dimensions, sign_test, solve, third_pair

__all__ = [
    "PRO",
    "Dimensions",
    "Fit",
    "LearningCurve",
    "NestedGrammar",
    "Orderings",
    "Solution",
    "compare",
    "dimensions",
    "fit",
    "learn",
    "sign_test",
    "solve",
    "third_pair",
]
