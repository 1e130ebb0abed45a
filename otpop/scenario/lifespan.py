"""The `[lifespan]` table: lives whose lengths are drawn from a distribution or a life table."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, model_validator
from scipy.special import ndtr

from otpop.arrays import Floats
from otpop.errors import OtpopError, SettingError, setting
from otpop.scenario.calendar import Calendar, Duration, in_generations
from otpop.scenario.descriptions import described
from otpop.scenario.settings import Amount, Settings

_PARAMETERS = {"normal": {"mean", "sd"}, "uniform": {"low", "high"}, "exponential": {"mean"}}
_POINTS = 1001  # on a distribution's survival curve
_LONGEST_SDS, _LONGEST_MEANS = 4, 10  # beyond which a normal or an exponential life is cut off


def _with_text_keys(table: Any) -> Any:
    return {str(age): count for age, count in table.items()} if isinstance(table, dict) else table


class Lifespan(Settings):
    """Either a `distribution` with its parameters, or the `survivors` of a life table."""

    distribution: str | None = described(
        None, "Distribution", "Of the age at death.", choices=_PARAMETERS
    )
    mean: Duration | None = described(None, "Mean", "Of a normal or exponential distribution.")
    sd: Duration | None = described(None, "Standard deviation", "Of a normal distribution.")
    low: Duration | None = described(None, "Low end", "Of a uniform distribution.")
    high: Duration | None = described(None, "High end", "Of a uniform distribution.")
    survivors: Annotated[dict[str, Amount] | None, BeforeValidator(_with_text_keys)] = described(
        None,
        "Life table",
        'How many reach each age, such as `{0 = 1000, "5 years" = 700, "90 years" = 0}`. Deaths '
        "are spread evenly between two ages.",
    )

    @model_validator(mode="after")
    def _has_its_parameters(self) -> Self:
        given = self.model_dump(exclude_none=True).keys()
        if self.distribution is None:
            if given != {"survivors"}:
                raise OtpopError("give either a 'distribution' or a life table of 'survivors'")
        elif given != {"distribution", *(takes := _PARAMETERS[self.distribution])}:
            raise OtpopError(f"this distribution takes {' and '.join(sorted(takes))}")
        return self

    def survival(self, calendar: Calendar | None) -> tuple[Floats, Floats]:
        """Rising ages in generations from 0, and the share that reaches each, down to 0."""
        if self.survivors is not None:
            with setting("survivors"):
                return _life_table(self.survivors, calendar)
        mean, sd, low, high = (
            in_generations(each or 0, calendar)
            for each in (self.mean, self.sd, self.low, self.high)
        )
        if self.distribution == "uniform":
            if not low < high:
                raise SettingError("high", "this must be above 'low'")
            return np.array([0, low, high]), np.array([1.0, 1.0, 0.0])
        if not mean or (self.distribution == "normal" and not sd):
            raise SettingError("sd" if mean else "mean", "this must be above 0")
        if self.distribution == "normal":
            ages = np.linspace(0, mean + _LONGEST_SDS * sd, _POINTS)
            alive = ndtr((mean - ages) / sd)
        else:
            ages = np.linspace(0, _LONGEST_MEANS * mean, _POINTS)
            alive = np.exp(-ages / mean)
        return ages, np.append(alive[:-1] / alive[0], 0)


def _life_table(survivors: dict[str, float], calendar: Calendar | None) -> tuple[Floats, Floats]:
    rows = sorted((in_generations(age, calendar), count) for age, count in survivors.items())
    ages, counts = np.reshape(rows, (-1, 2)).T
    if len(rows) < 2 or ages[0] or not counts[0] or counts[-1]:
        raise OtpopError("it must run from the number born, at age 0, to an age with 0 survivors")
    if (np.diff(counts) > 0).any() or not np.diff(ages).all():
        raise OtpopError("each age needs one number of survivors, which cannot rise with age")
    end = np.count_nonzero(counts) + 1
    return ages[:end], counts[:end] / counts[0]
