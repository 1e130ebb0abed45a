"""What a result's orderings can be trusted for: required pairs, and orders that recur."""

import math

import numpy as np
import xarray as xr
from scipy.special import bdtrc

from otpop.analysis.outputs import Outputs
from otpop.arrays import Bools, Ints
from otpop.errors import OtpopError
from otpop.measures.recorded_orderings import independent_orderings
from otpop.measures.required_order import required_order
from otpop.results.schema import general_probability, require, scenario_of

_ALPHA = 0.01
_REPLICATES = 8


def partial_order(result: xr.Dataset, generation: int | None = None) -> xr.DataArray:
    """Whether a generation's language requires each `constraint` to outrank each `rival`.

    It must do so in each of the first eight replicates, and the pair must hold in most of the
    population's orderings.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.
    generation : int, optional
        By default the last.

    Returns
    -------
    DataArray
        True or false, by `constraint` and `rival`.

    Examples
    --------
    >>> bool(otpop.partial_order(result).sel(constraint="Max", rival="NoCoda"))
    True
    """
    require(result, "language")
    if "dominance" not in result:
        raise OtpopError("this result has no orderings; raise recording.ordered")
    now = result.isel(generation=-1) if generation is None else result.sel(generation=generation)
    spec, languages = scenario_of(result), general_probability(now).values[:_REPLICATES]
    outputs = Outputs(spec)
    order: xr.DataArray = now.dominance > 0.5
    rows = outputs.rows[np.argsort(-outputs.use, kind="stable")]
    kinds = {}
    for group in np.unique(now.group_of.values).tolist():
        learner = spec.resolved_learners[group]
        kernel, floor = learner.evaluator.kernel, learner.learning.floor.min()
        nonnegative = bool(kernel.exponential or max(floor, kernel.floor) >= 0)
        kinds[kernel.name, learner.evaluator.is_plain_maxent, nonnegative] = learner.evaluator
    for (*_, nonnegative), evaluator in kinds.items():
        for language in languages:
            if order.any():
                order = order & required_order(
                    spec.tableaux, rows, language, evaluator, nonnegative
                )
    return order.rename("required")


def covering_pairs(order: Bools) -> Ints:
    """The pairs of a partial order that do not follow from two others: its Hasse diagram."""
    steps = order.astype(int)
    return np.argwhere(order & (steps @ steps == 0))


def recurring_orders(result: xr.Dataset) -> Bools:
    """Which of `likely_order` came more often than any would if all orders were equally likely."""
    count = independent_orderings(scenario_of(result), result)
    times = np.floor(result.likely_order_share.values * count + 1e-9)
    orders = float(math.factorial(min(result.sizes["constraint"], 30)))
    chance = result.sizes["generation"] * orders * bdtrc(times - 1, count, 1 / orders)
    return np.asarray((times > 2) & (chance < _ALPHA))


def commonest_order(result: xr.Dataset) -> Ints | None:
    """The last generation's commonest order, if it recurs and is clearly ahead of the next."""
    count = independent_orderings(scenario_of(result), result)
    first, second = result.likely_order_share.values[-1, :2] * count
    is_ahead = first - second > 3 * math.sqrt(first + second)
    return (
        result.likely_order.values[-1, 0] if is_ahead and recurring_orders(result)[-1, 0] else None
    )
