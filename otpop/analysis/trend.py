"""A MaxEnt grammar whose weights change linearly in time, and the constant rate effect."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, softmax, stdtrit

from otpop.arrays import Floats, Ints
from otpop.errors import OtpopError, check_limit
from otpop.formats.dated_tokens import DatedTokens
from otpop.formats.tokens import Term, TokenTable
from otpop.theory.regularity import row_space
from otpop.theory.trend import CellFit

COMMON = "(all)"
_FEWEST_CLUSTERS = 5
_UNFIXED = 100  # the standard error, in log-odds over an sd of the dates, of no estimate at all


class Slope(NamedTuple):
    """What an outcome gains on the first in a year, in log-odds, with its 95% interval.

    It is that of all tokens, of one level of a factor, or what one unit of a number adds. It is
    NaN where the data do not fix it. `constraint` is the one whose weight falls by that much.
    """

    factor: str
    level: str | None
    outcome: str
    constraint: str
    slope: float
    low: float
    high: float
    standard_error: float


class ConstantRate(NamedTuple):
    """`statistic` is the plain likelihood ratio, and `p_independent` its p by χ².

    `p` allows for tokens that are not independent.
    """

    statistic: float
    df: int
    p: float
    p_independent: float


@dataclass(frozen=True, eq=False)
class Trend:
    """The fit with a `common` slope for each outcome after the first, and the `own` of each level.

    Both dispersions are Pearson's, over the counts by context and date. `constant_rate` is None if
    there are no contexts to compare. `clusters` is 0 unless the intervals allow for some.
    """

    table: TokenTable
    tokens: DatedTokens
    log_likelihood: float
    free_log_likelihood: float
    dispersion: float
    free_dispersion: float
    clusters: int
    common: list[Slope]
    own: list[Slope]
    constant_rate: ConstantRate | None
    model: "_Model"

    @property
    def slope(self) -> float:
        """The common slope of the last outcome against the first."""
        return self.common[-1].slope

    def curves(self, dates: Floats) -> Floats:
        """The common fit's probabilities, by context, date and outcome."""
        count = len(self.table.tableaux.inputs)
        contexts, times = np.repeat(np.arange(count), len(dates)), np.tile(dates, count)
        fit = self.model.fit
        harmony = self.model.features(contexts, times) @ (fit.basis @ fit.parameters)
        return np.asarray(softmax(harmony, axis=1)).reshape(count, len(dates), -1)


def trend(table: TokenTable, *, until: float | None = None) -> Trend:
    """Fit weights that change linearly with the date, and test for one rate in all contexts.

    The intervals and the test take the most cautious of three views of the tokens: as independent,
    as overdispersed between dates, and as clustered by any `cluster` of the table.

    Parameters
    ----------
    table : TokenTable
        From `read_tokens`, with a `date`. Years of birth give apparent time.
    until : float, optional
        Leave out the tokens of later dates.

    Returns
    -------
    Trend
        Its `slope` in log-odds a year, the `common` and `own` slopes with their intervals, and
        the test of a `constant_rate`.

    References
    ----------
    Kroch (1989), Reflexes of grammar in patterns of language change.

    Examples
    --------
    >>> _ = Path("a.csv").write_text("year,old,new\\n1400,90,10\\n1450,50,50\\n1500,10,90")
    >>> round(otpop.trend(otpop.read_tokens("a.csv", outcome=["old", "new"], date="year")).slope, 4)
    0.0439
    """
    if table.dated is None or table.words:
        raise OtpopError("a trend needs a column of dates, and takes none of words")
    tokens = table.dated.until(until)
    if len(np.unique(tokens.dates)) < 2:
        raise OtpopError("a trend needs tokens of at least two dates")
    if not (totals := tokens.counts.sum(axis=0)).all():
        raise OtpopError(f"no token has the outcome '{table.outcomes[totals.argmin()]}'")
    common, free = (_Model(table, tokens, by_context) for by_context in (False, True))
    has_contexts = len(free.fit.parameters) > len(common.fit.parameters)
    return Trend(
        table=table,
        tokens=tokens,
        log_likelihood=common.fit.log_likelihood,
        free_log_likelihood=free.fit.log_likelihood,
        dispersion=common.fit.dispersion,
        free_dispersion=free.fit.dispersion,
        clusters=common.clusters,
        common=common.slopes(None),
        own=[each for term in table.terms for each in free.slopes(term)] if has_contexts else [],
        constant_rate=_constant_rate(common, free) if has_contexts else None,
        model=common,
    )


class _Model:
    """The features are the constraints, then time for each outcome, and perhaps their products."""

    def __init__(self, table: TokenTable, tokens: DatedTokens, by_context: bool) -> None:
        self.table, self._by_context, outcomes = table, by_context, len(table.outcomes)
        self._harmony = -table.tableaux.violations.reshape(
            -1, outcomes, len(table.tableaux.constraints)
        )
        self._units = np.abs(self._harmony).max(axis=(0, 1)).clip(1e-300)
        self._middle, self._spread = tokens.dates.mean(), tokens.dates.std()
        places, cell_of = np.unique(
            np.c_[tokens.contexts, tokens.dates], axis=0, return_inverse=True
        )
        cells = 2 * len(places) * self._harmony[0].size
        check_limit("cells (candidates × constraints)", cells)
        counts = np.column_stack(
            [np.bincount(cell_of, column) for column in tokens.counts.T]
        ).astype(float)
        self.fit = fit = CellFit.of(self.features(places[:, 0].astype(int), places[:, 1]), counts)
        #: Each view's covariance of the parameters, with its degrees of freedom.
        self.views = [(fit.covariance(), np.inf)]
        if fit.spare > 0:
            self.views.append((fit.covariance() * fit.dispersion, fit.spare))
        self.clusters = len(np.unique(tokens.clusters))
        if self.clusters >= _FEWEST_CLUSTERS:
            clustered = fit.clustered_covariance(tokens.counts, cell_of, tokens.clusters)
            self.views.append((clustered, self.clusters - 1))
        else:
            self.clusters = 0

    def features(self, contexts: Ints, dates: Floats) -> Floats:
        harmony = self._harmony[contexts] / self._units
        time = ((dates - self._middle) / self._spread)[:, None, None]
        parts = [harmony, time * np.eye(harmony.shape[1]), time * harmony * self._by_context]
        return np.concatenate(parts, axis=2)

    def slopes(self, term: Term | None) -> list[Slope]:
        """Those of all tokens or of a term. A level's is at the mean of the other factors."""
        table, (_, outcomes, width) = self.table, self._harmony.shape
        harmony, general = np.zeros((outcomes, width)), np.eye(outcomes)
        if term:
            tokens = table.tableaux.totals(table.tableaux.frequencies)
            if term.level is None:
                general = 0 * general
            else:
                harmony = np.average(self._harmony, axis=0, weights=tokens)
            for other in (each for each in table.terms if each.factor == term.factor):
                harmony[range(outcomes), other.constraints] = -1.0 * (other is term)
        changing = np.hstack([np.zeros((outcomes, width)), general, harmony / self._units])
        found = []
        for k, outcome in enumerate(table.outcomes[1:], 1):
            name = table.tableaux.constraints[term.constraints[k]] if term else f"*{outcome}"
            labels = (term.factor, term.level) if term else (COMMON, None)
            found.append(Slope(*labels, outcome, name, *self._estimate(changing[k] - changing[0])))
        return found

    def _estimate(self, combination: Floats) -> tuple[float, float, float, float]:
        """Its value a year, the widest of the views' intervals, and that view's standard error."""
        own = combination @ self.fit.basis
        errors = [(np.sqrt(np.abs(own @ view @ own)), df) for view, df in self.views]
        reach, error = max((stdtrit(df, 0.975) * error, error) for error, df in errors)
        if errors[0][0] > _UNFIXED or not np.allclose(self.fit.basis @ own, combination, atol=1e-6):
            return np.nan, np.nan, np.nan, np.nan
        value = own @ self.fit.parameters
        value, low, high, error = (
            np.array([value, value - reach, value + reach, error]) / self._spread
        )
        return float(value), float(low), float(high), float(error)


def _constant_rate(common: _Model, free: _Model) -> ConstantRate:
    """The largest p: by χ², by the F test of quasi-likelihood, and by a clustered Wald test."""
    df = len(free.fit.parameters) - len(common.fit.parameters)
    statistic = max(2 * (free.fit.log_likelihood - common.fit.log_likelihood), 0)
    chances = [chdtrc(df, statistic)]
    if free.fit.spare > 0:
        chances.append(fdtrc(df, free.fit.spare, statistic / df / max(free.fit.dispersion, 1e-12)))
    if free.clusters:
        # The directions of the free model that the common one cannot follow.
        own, shared = (m.fit.features.reshape(-1, len(m.fit.parameters)) for m in (free, common))
        beyond = own - shared @ np.linalg.lstsq(shared, own)[0]
        contrasts, covariance = row_space(beyond.T @ beyond), free.views[-1][0]
        gaps, spare = free.fit.parameters @ contrasts, free.clusters - df
        wald = gaps @ np.linalg.pinv(contrasts.T @ covariance @ contrasts) @ gaps
        # Hotelling's correction, for a covariance from few clusters.
        ratio = wald / df * spare / (free.clusters - 1)
        chances.append(fdtrc(df, spare, ratio) if spare > 0 else 1.0)
    return ConstantRate(statistic, df, float(max(chances)), float(chances[0]))
