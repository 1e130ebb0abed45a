"""A run beside its scenario's history."""

import numpy as np
import xarray as xr

from otpop.arrays import Floats, Ints
from otpop.errors import OtpopError
from otpop.results.schema import require, scenario_of
from otpop.scenario.derived import ScenarioSettings
from otpop.theory.trend import CellFit

_LEAST = 1e-4  # probability, so that log-odds are finite
_DEGREE = 3  # of the curve in time, around which the sources' dispersion is measured
_DATES, _PERIODS = 60, 30  # more dates than the first are pooled into so many periods
_DRAWS = 4000  # for a predictive band


class Observations:
    """A history as `counts` by cell and category. A cell is one input at one date.

    An input's categories are its outputs that were ever observed, and then all its others
    together. Where it has fewer than the most, the rest are not `real`.
    """

    def __init__(self, spec: ScenarioSettings, until: float | None = None) -> None:
        if spec.calendar is None or not spec.observations:
            raise OtpopError("this needs a scenario with a 'history' and a [calendar]")
        tableaux, self._calendar = spec.tableaux, spec.calendar
        rows = [row for row in spec.observations if row.frequency]
        seen = {(row.input, row.output) for row in rows}
        rows = [row for row in rows if until is None or row.date <= until]
        if not rows:
            raise OtpopError(f"the history has no count up to {until:g}")
        named = {row.input for row in rows}
        #: The names of the inputs that were observed, and of each one's categories.
        self.inputs = [name for name in tableaux.inputs if name in named]
        self.outputs: list[list[str]] = []
        places = []
        for number, name in enumerate(self.inputs):
            own = range(*tableaux.starts[tableaux.inputs.index(name) :][:2])
            forms = {tableaux.outputs[row]: row for row in own}  # parses have their form's total
            kept = [form for form in forms if (name, form) in seen]
            rest = [form for form in forms if form not in kept]
            self.outputs.append(kept + (["(others)"] if len(rest) > 1 else rest))
            places += [
                (row, number, kept.index(form) if form in kept else len(kept))
                for form, row in forms.items()
            ]
        self._places, width = np.array(places).T, max(map(len, self.outputs))
        numbers = {name: number for number, name in enumerate(self.inputs)}
        dates = _in_periods(*np.array([(row.date, row.frequency) for row in rows]).T)
        keys = np.column_stack([dates, [numbers[row.input] for row in rows]])
        cells, cell_of = np.unique(keys, axis=0, return_inverse=True)
        self.dates, self.input_of = cells[:, 0], cells[:, 1].astype(int)
        self.counts = np.zeros((len(cells), width))
        categories = np.array([self.outputs[numbers[r.input]].index(r.output) for r in rows])
        np.add.at(self.counts, (cell_of, categories), [row.frequency for row in rows])
        self.real = np.arange(width) < np.array(list(map(len, self.outputs)))[self.input_of, None]

    @property
    def generations(self) -> int:
        """Those that it takes to reach the last date."""
        return self._calendar.generations_until(self.dates[-1])

    @property
    def _times(self) -> Floats:
        return np.asarray((self.dates - self._calendar.start) / self._calendar.years)

    def pooled(self, courses: Floats) -> Floats:
        """Probabilities by candidate, on the last axis, as those by input and category."""
        rows, inputs, categories = self._places
        found = np.zeros((len(self.inputs), self.counts.shape[1], *courses.shape[:-1]))
        np.add.at(found, (inputs, categories), np.moveaxis(courses[..., rows], -1, 0))
        return np.moveaxis(found, (0, 1), (-2, -1))

    def log_rates(self, courses: Floats) -> Floats:
        """By run, cell and category, centred in each cell, and 0 where it is not `real`.

        `courses` are by run, generation from 0, and candidate. Between the ends of two generations
        the log-odds are taken to move evenly.
        """
        logs = np.log(self.pooled(courses).clip(_LEAST))
        before = np.minimum(self._times.astype(int), courses.shape[1] - 2)
        share = (self._times - before)[:, None]
        early, late = logs[:, before, self.input_of], logs[:, before + 1, self.input_of]
        found = ((1 - share) * early + share * late) * self.real
        centres = found.sum(axis=-1, keepdims=True) / self.real.sum(axis=1, keepdims=True)
        return np.asarray((found - centres) * self.real)

    def rates(self, log_rates: Floats) -> Floats:
        """The probabilities that these stand for."""
        odds = np.exp(log_rates - log_rates.max(axis=-1, keepdims=True)) * self.real
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def dispersion(self) -> float:
        """Pearson's, and at least 1, around a smooth curve for each input with dates to spare."""
        total = spare = 0.0
        for number, outputs in enumerate(self.outputs):
            own = self.input_of == number
            if (degree := min(_DEGREE, own.sum() - 3)) < 1 or len(outputs) < 2:
                continue
            time = (self.dates[own] - self.dates[own].mean()) / self.dates[own].std()
            powers = np.vander(time, degree + 1)[:, None, None] * np.eye(len(outputs))[..., None]
            features = powers.reshape(own.sum(), len(outputs), -1)
            fit = CellFit.of(features, self.counts[own, : len(outputs)])
            total, spare = total + fit.dispersion * fit.spare, spare + fit.spare
        return max(1.0, total / spare) if spare else 1.0


def equal_periods(dates: Floats, count: int) -> Ints:
    """Each date's period, when their whole span is cut into so many."""
    return np.asarray((dates - dates.min()) / np.ptp(dates) * (count - 1e-9)).astype(int)


def _in_periods(dates: Floats, tokens: Floats) -> Floats:
    """Many dates are pooled into equal periods, each at the mean date of its tokens."""
    if len(np.unique(dates)) <= _DATES:
        return dates
    periods = equal_periods(dates, _PERIODS)
    sums, totals = np.bincount(periods, dates * tokens), np.bincount(periods, tokens)
    return np.asarray((sums[periods] / totals[periods]).round(1).clip(dates.min(), dates.max()))


def courses_of(result: xr.Dataset) -> Floats:
    """A result's `probability`, with what was said at the start as generation 0."""
    start, later = result.start_probability.values, result.probability.values
    return np.concatenate([start[:, None], later], axis=1)


def has_reached_history(result: xr.Dataset) -> bool:
    """Whether there is any observation to hold it against."""
    if "start_probability" not in result:
        return False
    first = min(row.date for row in scenario_of(result).observations if row.frequency)
    return bool(first <= result.year.values[-1])


def against_history(result: xr.Dataset) -> xr.Dataset:
    """Each observed rate beside the run's, with a band for what it should have been.

    The band holds 95% of the rates that so many tokens would have. It allows for the differences
    between replicates, and for the dispersion of the sources around a smooth curve of their own.

    Parameters
    ----------
    result : Dataset
        Of a scenario with a `history` and a `calendar`.

    Returns
    -------
    Dataset
        By `observation`: its `observed` rate, the `simulated` one, the band's `low` and `high`
        ends, and the `tokens` of its input. `p` is the chance of a rate so far out, either way.

    Examples
    --------
    >>> counts = [(1425, "pat", "pat", 30), (1425, "pat", "pa", 10)]
    >>> dated = otpop.run(scenario.replace(history=counts, calendar={"start": 1400}))
    >>> otpop.against_history(dated).observed.values
    array([0.75, 0.25])
    """
    require(result, "language")
    spec = scenario_of(result)
    seen = Observations(
        spec, spec.calendar.year(result.sizes["generation"]) if spec.calendar else 0
    )
    return predictive(seen, courses_of(result))


def predictive(seen: Observations, courses: Floats) -> xr.Dataset:
    """The same, for any runs."""
    rng, dispersion = np.random.default_rng(0), seen.dispersion()
    cells, categories = np.nonzero(seen.real)
    rates, tokens = (
        seen.rates(seen.log_rates(courses))[:, cells, categories],
        seen.counts.sum(axis=1)[cells],
    )
    observed, rows = seen.counts[cells, categories] / tokens, []
    for own, count, rate in zip(rates.T, np.ceil(tokens).astype(int), observed, strict=True):
        chances = own[np.arange(_DRAWS) % len(own)].clip(1e-9, 1 - 1e-9)
        if dispersion > 1 and count > 1:  # a beta-binomial with that many times the variance
            size = max((count - dispersion) / (dispersion - 1), 0.1)
            chances = rng.beta(chances * size, (1 - chances) * size)
        drawn = rng.binomial(count, chances) / count
        tail = min((drawn <= rate + 1e-12).mean(), (drawn >= rate - 1e-12).mean())
        rows.append((own.mean(), *np.quantile(drawn, [0.025, 0.975]), min(2 * tail, 1)))
    columns = dict(zip(("simulated", "low", "high", "p"), np.transpose(rows), strict=True))
    inputs = seen.input_of[cells]
    labels = {
        "date": seen.dates[cells],
        "input": np.array(seen.inputs, object)[inputs],
        "output": np.array(
            [seen.outputs[i][k] for i, k in zip(inputs, categories, strict=True)], object
        ),
    }
    return xr.Dataset(
        {
            n: ("observation", v)
            for n, v in (columns | {"observed": observed, "tokens": tokens}).items()
        },
        {name: ("observation", values) for name, values in labels.items()},
        {"dispersion": dispersion},
    )
