"""What is to be inferred: some settings within bounds, and the founders' grammar."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.optimize import nnls

from otpop.analysis.history import Observations
from otpop.arrays import Floats
from otpop.errors import LARGEST, OtpopError, SettingError, check_limit
from otpop.scenario.batch import is_free
from otpop.scenario.scenario import Scenario
from otpop.theory.regularity import row_space
from otpop.theory.trend import CellFit

#: The standard deviation of the founders' prior, in the log-odds of each direction that matters.
FOUNDERS_SD = 5.0
_LEVELS = 12  # values in a round, of a setting that cannot differ within a batch
_WIDE = 4  # the ratio of two bounds, from which a setting's logarithm is the smoother scale


class Unknowns:
    """A point has the free settings, and then the founders' ranking in a `basis`.

    The settings are uniform between `low` and `high`. The founders are unknown unless the scenario
    gives them. Their prior is wide and normal, around a straight line through the history.
    """

    def __init__(
        self, scenario: Scenario, free: Mapping[str, tuple[float, float]], seen: Observations
    ) -> None:
        self.scenario, self.keys = scenario, list(free)
        self.low, self.high = np.reshape([_bounds(*each) for each in free.items()], (-1, 2)).T
        self._is_whole = np.array([self._takes_whole_numbers(key) for key in free], bool)
        self.basis = np.zeros((len(scenario.tableaux.constraints), 0))
        self.centre, self._start_sd = np.zeros((2, 0))
        given = any(key.startswith("learner.founders") for key in free)
        if scenario.learner.founders is None and not given:
            self._guess_founders(seen)
        self.size = len(self.keys) + len(self.centre)
        check_limit("unknowns (free settings and the founders' weights)", self.size)

    def _takes_whole_numbers(self, key: str) -> bool:
        """Both ends are tried, so that a mistake shows at once."""
        ends = self.low[self.keys.index(key)], self.high[self.keys.index(key)]
        try:
            self._try({key: float(np.average(ends, weights=(0.5**0.5, 1)))})
        except SettingError:
            whole = [int(np.ceil(ends[0])), int(ends[1])]
            for end in whole if whole == list(ends) else map(float, ends):
                self._try({key: end})
            return True
        for end in ends:
            self._try({key: float(end)})
        return False

    def _try(self, changes: dict[str, Any]) -> None:
        self.scenario.replace(self._adding_up(changes))

    def _adding_up(self, changes: dict[str, Any]) -> dict[str, Any]:
        """A free share of `hearing` takes from the others in their proportions."""
        rest = {f"hearing.{source}": share for source, share in self.scenario.hearing}
        taken = [changes[key] for key in rest if key in changes]
        rest = {key: share for key, share in rest.items() if key not in changes}
        if not taken or not (total := sum(rest.values())):
            return changes
        return changes | {key: share / total * (1 - sum(taken)) for key, share in rest.items()}

    def _guess_founders(self, seen: Observations) -> None:
        spec, tableaux = self.scenario, self.scenario.tableaux
        if not spec.evaluators[-1].is_plain_maxent or tableaux.has_hidden_structure:
            raise SettingError(
                "learner.founders",
                "only MaxEnt founders without hidden structure are inferred unasked; give them, "
                "or free their values, as in learner.founders.NAME=LOW:HIGH",
            )
        spoken = spec.spoken_tableaux.differences / spec.evaluators[-1].temperature
        directions = row_space(spoken.T @ spoken)
        self.basis = directions / np.abs(spoken @ directions).max(axis=0)
        # Each category stands for the mean of its candidates, which is near enough for a start.
        harmony = -(tableaux.differences / spec.evaluators[-1].temperature @ self.basis).T
        members = seen.pooled(np.ones(len(tableaux.candidates))).clip(1)
        features = np.moveaxis(seen.pooled(harmony) / members, 0, -1)[seen.input_of]
        assert spec.calendar is not None
        time = (seen.dates - spec.calendar.start) / max(np.ptp(seen.dates), spec.calendar.years)
        features = np.concatenate([features, features * time[:, None, None]], axis=2)
        fit = CellFit.of(features * seen.real[..., None], seen.counts + 0.05 * seen.real)
        own = fit.basis[: self.basis.shape[1]]
        unseen = 1 - (own**2).sum(axis=1)
        variances = (own @ fit.covariance() * own).sum(axis=1) + unseen * FOUNDERS_SD**2
        self.centre, self._start_sd = (
            own @ fit.parameters,
            np.sqrt(0.5 + 4 * variances).clip(max=FOUNDERS_SD),
        )

    def first_design(self, rng: np.random.Generator, runs: int) -> Floats:
        """Points over all of the settings' ranges, and around the guess at the founders."""
        settings = rng.uniform(self.low, self.high, (runs, len(self.keys)))
        return np.hstack(
            [settings, rng.normal(self.centre, self._start_sd, (runs, len(self.centre)))]
        )

    def usable(self, points: Floats) -> Floats:
        """The nearest points that can be run, reflected at the bounds."""
        points, width = points.copy(), self.high - self.low
        settings = points[:, : len(self.keys)]
        settings[:] = self.high - np.abs((settings - self.low) % (2 * width) - width)
        for key, column, is_whole in zip(self.keys, settings.T, self._is_whole, strict=True):
            if not is_free(key, 0.5):
                levels = np.quantile(column, np.linspace(0, 1, _LEVELS))
                column[:] = levels[np.abs(column[:, None] - levels).argmin(axis=1)]
            if is_whole:
                column[:] = column.round()
        return points

    def log_prior(self, points: Floats) -> Floats:
        """The density of each point."""
        settings, founders = np.split(points, [len(self.keys)], axis=1)
        inside = ((settings >= self.low) & (settings <= self.high)).all(axis=1)
        normal = -(((founders - self.centre) / FOUNDERS_SD) ** 2) / 2 - np.log(
            FOUNDERS_SD * (2 * np.pi) ** 0.5
        )
        return np.where(inside, normal.sum(axis=1) - np.log(self.high - self.low).sum(), -np.inf)

    def smoothed(self, points: Floats) -> Floats:
        """The points on the scales on which a run is nearest to a polynomial."""
        scaled = points.copy()
        for column in np.flatnonzero((self.low > 0) & (self.high >= _WIDE * self.low)):
            scaled[:, column] = np.log(points[:, column].clip(self.low[column]))
        return scaled

    def founders(self, points: Floats) -> Floats:
        """Their rankings. If weights have a floor, those of the nearest language above it."""
        rankings = points[:, len(self.keys) :] @ self.basis.T
        floor = self.scenario.resolved_learners[-1].learning.floor
        if np.isinf(floor).all():
            return np.asarray(rankings)
        across = np.linalg.pinv(self.basis)
        above: Floats = np.array([nnls(across, across @ (each - floor))[0] for each in rankings])
        return floor + above

    def changes(self, points: Floats) -> list[dict[str, Any]]:
        """Each usable point as changes to the scenario."""
        kinds = [int if is_whole else float for is_whole in self._is_whole]
        found = [
            {key: kind(value) for key, kind, value in zip(self.keys, kinds, point, strict=False)}
            for point in points
        ]
        for changes, ranking in zip(
            found, self.founders(points) if len(self.centre) else (), strict=False
        ):
            changes["learner.founders"] = ranking.tolist()
        return list(map(self._adding_up, found))


def _bounds(key: str, bounds: Any) -> tuple[float, float]:
    if key.split(".")[0] in ("seed", "replicates", "generations", "calendar", "recording"):
        raise SettingError(key, "this cannot be inferred")
    try:
        low, high = map(float, bounds)
    except (TypeError, ValueError):
        raise OtpopError(f"give '{key}' a low and a high end") from None
    if not -LARGEST <= low < high <= LARGEST:
        raise OtpopError(f"the low end of '{key}' must be below its high end, and both finite")
    return low, high
