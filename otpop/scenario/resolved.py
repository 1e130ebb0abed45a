"""A learner's settings, resolved for some tableaux into what the engine needs."""

import functools
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from otpop.arrays import Floats
from otpop.engine.learners import Hearer, Parsing
from otpop.errors import OtpopError, SettingError, setting, unknown
from otpop.grammar import decisions
from otpop.grammar.kernels import Evaluator
from otpop.grammar.tableaux import Tableaux
from otpop.learning.adjustment import Learning
from otpop.learning.domains import DOMAINS, AtFloor, top_down
from otpop.learning.plasticity import Schedule
from otpop.learning.rules import RULES, symmetric
from otpop.learning.scales import usual_differences
from otpop.scenario.corpus import with_counts
from otpop.scenario.learner import Distribution, Learner, Plasticity, Prior
from otpop.theory.fitting import fit


@dataclass(frozen=True, eq=False)
class Start:
    """A newborn's ranking: `base`, plus `scale` times a standard normal or uniform draw."""

    base: Floats
    scale: Floats
    normal: bool = False
    per_replicate: bool = False

    @property
    def median(self) -> Floats:
        """That of each constraint."""
        return self.base if self.normal else self.base + self.scale / 2


@functools.lru_cache(16)
def _fitted(corpus: Tableaux, domain: str) -> Floats:
    return fit(corpus, domain=domain).weights


class ResolvedLearner:
    """How one group evaluates, starts, learns and hears, given a life of `lifetime` tokens.

    `corpus` is the tableaux with the frequencies that it hears, unless it has its own.
    """

    def __init__(
        self,
        learner: Learner,
        tableaux: Tableaux,
        corpus: Tableaux,
        classes: Mapping[str, Sequence[str]],
        lifetime: int,
    ) -> None:
        self.tableaux, self._classes = tableaux, classes
        learner = Learner(**learner.given() | learner.defaults(tableaux))
        with setting("noise"):
            noise = self._spelt_out(learner.noise)
        self.evaluator = Evaluator.of(tableaux, str(learner.kernel), noise, learner.temperature)
        with setting("corpus"):
            self.corpus = with_counts(corpus, learner.corpus)
        with setting("initial"):
            self.start = self._start(learner, learner.initial)
        with setting("founders"):
            given = learner.founders
            self.founders = None if given is None else self._start(learner, given)
        self.inherits, self.prestige = learner.inherit, learner.prestige
        with setting("production_bias"):
            self.bias = self._bias(learner.production_bias)
        with setting("variant_prestige"):
            self.variant_prestige = self._by_output(learner.variant_prestige or {})
        self.recoverability = learner.recoverability or 0.0
        self.exposure = 1.0 if learner.exposure is None else learner.exposure
        self.bottleneck = learner.bottleneck or 0
        self.learning = self._learning(learner, lifetime)
        self.hearer = self._hearer(learner)
        for key, start in (("initial", self.start), ("founders", self.founders)):
            if start:
                self._check_start(key, start)

    def _members(self, name: str) -> list[int]:
        """The constraints of a class, or the one constraint of that name."""
        return list(map(self.tableaux.constraint_index, self._classes.get(name, [name])))

    def _spelt_out(self, values: Any) -> Any:
        """Replace each class in a table by its members; a constraint's own entry prevails."""
        if not isinstance(values, dict):
            return values
        names = sorted(values, key=lambda name: name not in self._classes)
        return {self.tableaux.constraints[k]: values[n] for n in names for k in self._members(n)}

    def _vector(self, values: Any, default: float | Floats | None = None) -> Floats:
        return self.tableaux.by_constraint(self._spelt_out(values), default)

    def _bias(self, values: Any) -> Floats:
        bias = self._vector(values or 0, 0)
        if self.tableaux.floor and (bias < 0).any():
            raise OtpopError("a negative bias could take a weight below the tableaux' floor")
        return bias

    def _by_output(self, factors: Mapping[str, float]) -> Floats:
        """A factor for each candidate."""
        named = {unicodedata.normalize("NFC", name): factor for name, factor in factors.items()}
        if missing := named.keys() - self.tableaux.outputs:
            raise OtpopError(unknown("output", min(missing), self.tableaux.outputs))
        return np.array([named.get(output, 1.0) for output in self.tableaux.outputs])

    def _start(self, learner: Learner, initial: Any) -> Start:
        none = self._vector(0)
        if initial == "fit":
            if not self.evaluator.is_plain_maxent:
                raise OtpopError("a fit gives weights for the maxent kernel, without noise")
            domain = "free" if learner.domain == "free" else "nonnegative"
            return Start(_fitted(self.corpus, domain) * self.evaluator.temperature, none)
        if not isinstance(initial, Distribution):
            unset = np.maximum(none + self.evaluator.kernel.initial, self.tableaux.floor or -np.inf)
            return Start(self._vector(initial, unset), none)
        normal = initial.distribution == "normal"
        base, other = map(self._vector, initial.parameters)
        if ((scale := other if normal else other - base) < 0).any():
            raise OtpopError(
                "'sd' cannot be negative" if normal else "'high' cannot be below 'low'"
            )
        return Start(base, scale, normal, initial.per == "replicate")

    def _learning(self, learner: Learner, lifetime: int) -> Learning:
        kernel, names = self.evaluator.kernel, self.tableaux.constraints
        rule, domain = RULES[str(learner.rule)], DOMAINS[str(learner.domain)]
        plasticity, floor = learner.plasticity, domain.floors(self.tableaux)
        timed = isinstance(plasticity, Plasticity)
        with setting("constraint_plasticity"):
            if ((factors := self._vector(learner.constraint_plasticity, 1)) < 0).any():
                raise OtpopError("cannot be negative")
        with setting("frozen"):
            frozen = np.isin(
                range(len(names)), [k for n in learner.frozen for k in self._members(n)]
            )
        with setting("dominance"):
            pairs = [
                (higher, lower)
                for above, below in learner.dominance or ()
                for higher in self._members(above)
                for lower in self._members(below)
            ]
            dominance = top_down(pairs, names)
        with setting("prior"):
            prior, decay = self._prior(learner.prior, floor)
        # Praat recentres this kernel. It changes no probability unless something else is anchored.
        anchored = frozen.any() or decay.any() or floor[0] > -np.inf
        schedule = plasticity.resolve(lifetime) if timed else Schedule(plasticity)
        scales = np.ones(len(names))
        if schedule.adaptive and kernel.linear and not self.evaluator.noise.any():
            # With no noise to set the scale, twice the violations need half the weight.
            scales = self.evaluator.temperature / usual_differences(self.tableaux)
        return Learning(
            rule=rule,
            counts=rule.counts_under(kernel.weighted),
            schedule=schedule,
            scales=scales,
            spreading=learner.spreading,
            factors=factors,
            frozen=frozen,
            floor=floor,
            at_floor=domain.at_floor,
            dominance=dominance,
            margin=learner.margin,
            prior=prior,
            decay=decay,
            centred=kernel.name == "exponential-hg" and rule.update is symmetric and not anchored,
        )

    def _prior(self, prior: Prior | None, floor: Floats) -> tuple[Floats, Floats]:
        """The mean and the rate of decay."""
        newborn = np.maximum(self.start.median, floor)
        if prior is None:
            return newborn, self._vector(0)
        mean = newborn if prior.mean is None else self._vector(prior.mean, newborn)
        if ((decay := self._vector(prior.decay, 0)) < 0).any() or (mean < floor).any():
            raise OtpopError("the decay cannot be negative, nor the mean outside the domain")
        return mean, decay

    def _hearer(self, learner: Learner) -> Hearer:
        tableaux, parsing = self.tableaux, Parsing[str(learner.parsing).upper()]
        if parsing and not tableaux.has_hidden_structure:
            raise SettingError("parsing", "these tableaux have no hidden structure to parse")
        key = "hearer" if learner.hearer != "informed" else "recoverability"
        interprets = learner.hearer != "informed" or learner.recoverability
        if interprets and len(set(tableaux.outputs)) > tableaux.form_of.max():
            raise SettingError(key, "no two inputs share an output, so none can be mistaken")
        if parsing == Parsing.EXPECTED and self.evaluator.is_categorical:
            raise SettingError("parsing", 'a grammar that never varies needs parsing = "robust"')
        noisy = self.evaluator.noise.any()
        if parsing and self.evaluator.kernel.decide is decisions.gibbs and not noisy:
            parsing = Parsing.ROBUST  # which then samples the same conditional, in one try
        return Hearer(parsing, learner.hearer == "inferring", learner.hearer == "bidirectional")

    def _check_start(self, key: str, start: Start) -> None:
        """Refuse a start that is outside the domain, or from which nothing can be learned."""
        learning = self.learning
        below = (start.base < learning.floor).any()
        if self.tableaux.floor:
            kernel, temperature = self.evaluator.kernel, self.evaluator.temperature
            loose = kernel.weighted and (self.evaluator.noise.any() or temperature > 1)
            if below or loose or kernel.exponential:
                raise OtpopError("with these settings, weights could be below the tableaux' floor")
        if below:
            raise SettingError(key, 'a value is negative; for that, set domain = "free"')
        stuck = not learning.rule.promotes or learning.at_floor == AtFloor.CANCEL
        if stuck and (start.base + start.scale == learning.floor).all():
            raise SettingError(key, "this rule and domain can never leave 0; start higher")
        for higher, lower in learning.dominance:
            reversed_ = start.base[higher] - learning.margin <= start.base[lower]
            if reversed_ and learning.frozen[[higher, lower]].all():
                raise SettingError("dominance", "a frozen pair of constraints starts the other way")
