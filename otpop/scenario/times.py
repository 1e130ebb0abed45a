"""A scenario's lengths of time, ages and dates, counted in rounds."""

import math
from functools import cached_property

import numpy as np

from otpop.arrays import Floats
from otpop.errors import setting
from otpop.scenario.calendar import in_generations
from otpop.scenario.fields import ScenarioFields
from otpop.scenario.lifespan import Lifespan


class ScenarioTimes(ScenarioFields):
    """Those that follow from the settings alone."""

    @property
    def rounds(self) -> int:
        """The number of rounds in a generation."""
        return self.steps * self.utterances

    def in_rounds(self, duration: float | str) -> int:
        """The length of a `Duration`."""
        return round(in_generations(duration, self.calendar) * self.rounds)

    @cached_property
    def survival(self) -> tuple[Floats, Floats] | None:
        """If lifespans are drawn: ages in rounds, and the share of agents who reach each."""
        if not isinstance(self.lifespan, Lifespan):
            return None
        with setting("lifespan"):
            ages, shares = self.lifespan.survival(self.calendar)
        return ages * self.rounds, shares

    @cached_property
    def lifetime(self) -> int:
        """The number of rounds that an agent lives, on average."""
        if self.survival:
            ages, shares = self.survival
            return round(float(np.diff(ages) @ (shares[:-1] + shares[1:])) / 2)
        with setting("lifespan"):
            return self.in_rounds(1 if self.lifespan is None else self.lifespan)

    @property
    def longest_life(self) -> int:
        """About the most rounds that any agent lives."""
        return round(self.survival[0][-1]) if self.survival else self.lifetime

    @property
    def cohort_count(self) -> int:
        """`cohorts`: by default 10 if there is a lifespan; otherwise all are born at once."""
        return self.cohorts or (min(10, self.lifetime) if self.lifespan else 1)

    @cached_property
    def event_times(self) -> list[int]:
        """The round at which each event comes."""
        times = []
        for number, event in enumerate(self.events):
            with setting(f"events.{number}"):
                times.append(event.time(self.rounds, self.calendar))
        return times

    @property
    def event_order(self) -> list[int]:
        """The positions of the events, from the earliest on."""
        return sorted(range(len(self.events)), key=self.event_times.__getitem__)

    def when(self, generation: float) -> str:
        """The end of a generation, as a sentence or a table names it."""
        if self.calendar:
            return f"{self.calendar.year(generation):g}"
        return f"generation {generation:g}"

    @property
    def age_unit(self) -> tuple[str, float]:
        """The unit in which a result gives ages, and how many of those make a generation."""
        return ("years", self.calendar.years) if self.calendar else ("generations", 1.0)

    @cached_property
    def arrivals(self) -> list[int]:
        """The age in rounds at which each group's members join the population."""
        ages = []
        for number, group in enumerate(self.groups):
            with setting(f"groups.{number}.arrival"):
                ages.append(self.in_rounds(group.arrival or 0))
        return [*ages, 0]

    @cached_property
    def age_spans(self) -> list[tuple[int, float]]:
        """The rounds of life from and until which each of `ages` holds."""
        spans = []
        for number, age in enumerate(self.ages):
            with setting(f"ages.{number}"):
                until = math.inf if age.until is None else self.in_rounds(age.until)
                spans.append((self.in_rounds(age.since), until))
        return spans

    @cached_property
    def age_limits(self) -> list[int]:
        """The rounds of life at which a new band of age begins, after the first."""
        ends = {end for span in self.age_spans for end in span}
        return sorted(int(end) for end in ends if 0 < end < self.longest_life)
