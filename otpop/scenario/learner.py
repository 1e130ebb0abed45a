"""The `[learner]` table: what kind of grammar an agent has, and how it learns."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from otpop.errors import OtpopError, SettingError, look_up
from otpop.grammar.kernels import KERNELS
from otpop.grammar.tableaux import Tableaux
from otpop.learning.domains import DOMAINS
from otpop.learning.plasticity import Schedule
from otpop.learning.rules import RULES
from otpop.scenario.corpus import Corpus
from otpop.scenario.descriptions import TOLD, described
from otpop.scenario.hearing import Shares
from otpop.scenario.settings import (
    BY_CONSTRAINT,
    Amount,
    ByConstraint,
    Count,
    Number,
    Settings,
    Share,
    expecting,
    or_table,
)
from otpop.theory.schedule import Needs, needs

_FROM_FILES = ("initial", "constraint_plasticity", "dominance")  # besides the kernel
_PARAMETERS = {"normal": ("mean", "sd"), "uniform": ("low", "high")}
_SCHEDULES: dict[str, dict[str, Any]] = {
    "adaptive": {"power": Needs().power},
    "constant": {},
    "stages": {"stages": 4, "stage_length": None, "factor": 0.1},
    "decay": {"delay": 200.0, "power": 0.7},
}


class Distribution(Settings):
    """Starting values drawn for each constraint: at every birth, or once `per` replicate."""

    distribution: str = described(
        ...,
        "Distribution",
        "To draw starting values from.",
        default="required",
        choices=_PARAMETERS,
    )
    mean: ByConstraint | None = described(None, "Mean", "Of a normal distribution.")
    sd: ByConstraint | None = described(None, "Standard deviation", "Of a normal distribution.")
    low: ByConstraint | None = described(None, "Low end", "Of a uniform distribution.")
    high: ByConstraint | None = described(None, "High end", "Of a uniform distribution.")
    per: str = described(
        "agent",
        "Choice",
        "Whether it is drawn at every birth, or once for all agents and generations.",
        choices=("agent", "replicate"),
    )

    @property
    def parameters(self) -> list[Any]:
        """The mean and sd, or the low and high ends."""
        return [getattr(self, name) for name in _PARAMETERS[self.distribution]]

    @model_validator(mode="after")
    def _has_its_parameters(self) -> Self:
        first, second = _PARAMETERS[self.distribution]
        if self.model_dump(exclude_none=True).keys() != {"distribution", "per", first, second}:
            raise OtpopError(f"a {self.distribution} distribution takes '{first}' and '{second}'")
        return self


class Plasticity(Settings):
    """A plasticity that falls with experience: `adaptive`, by Praat's `stages`, or by `decay`."""

    schedule: str = described(
        ...,
        "Schedule",
        "How the plasticity falls with age.",
        default="required",
        choices=_SCHEDULES,
        form="Learning",
    )
    start: Amount = described(
        1.0,
        "Plasticity",
        "The size of a newborn's steps.",
        default="1; 4 if adaptive",
        form="Learning",
    )
    stages: Count | None = described(
        None, "Stages", "Equal parts of a life.", default="4", form="Learning"
    )
    stage_length: Count | None = described(
        None, "Length of a stage", "In tokens.", default="its share of the life"
    )
    factor: Share | None = described(
        None, "Factor", "Multiplies the plasticity at each stage.", default="0.1", form="Learning"
    )
    delay: Annotated[Amount, Field(gt=0)] | None = described(
        None, "Delay", "Tokens before the decay sets in.", default="200", form="Learning"
    )
    power: Annotated[Amount, Field(le=20)] | None = described(
        None,
        "Power",
        "The higher, the sooner the plasticity falls.",
        default="0.7; 2 if adaptive",
        form="Learning",
    )

    @model_validator(mode="before")
    @classmethod
    def _has_a_start(cls, values: Any) -> Any:
        adaptive = isinstance(values, dict) and str(values.get("schedule")).casefold() == "adaptive"
        return {"start": Needs().start} | values if adaptive else values

    @model_validator(mode="after")
    def _has_its_parameters(self) -> Self:
        takes = _SCHEDULES[self.schedule]
        if extra := self.model_dump(exclude_none=True).keys() - {"schedule", "start", *takes}:
            raise SettingError(extra.pop(), f"this schedule takes {', '.join(['start', *takes])}")
        if self.schedule == "decay" and (self.power or 0) > 1:
            raise SettingError("power", "above 1, a decay ends learning wherever it happens to be")
        return self

    def resolve(self, lifetime: int) -> Schedule:
        """The schedule for a learner who hears `lifetime` tokens, which stages share by default."""
        given = self.model_dump(exclude_none=True, exclude={"schedule"})
        values = _SCHEDULES[self.schedule] | given
        if "stages" in values:
            values["stage_length"] = values["stage_length"] or -(-lifetime // values["stages"])
        return Schedule(**values, adaptive=self.schedule == "adaptive", lifetime=lifetime)


class Prior(Settings):
    """At every token, each value moves plasticity × `decay` of the way to `mean`.

    `mean` is the newborn's by default. Under Jäger's rule, decay = 1 / (N σ²) finds the fit to N
    tokens with a Gaussian prior of standard deviation σ.
    """

    decay: ByConstraint = described(
        ..., "Decay", "A value moves plasticity × this of the way to the mean.", default="required"
    )
    mean: ByConstraint | None = described(None, "Mean", "Of the prior.", default="the newborn's")


_Fit = Annotated[ByConstraint | Literal["fit"], expecting(f'"fit", {BY_CONSTRAINT}')]
_Start = Annotated[Any, or_table(Distribution, _Fit, "distribution")]
_Pairs = Annotated[
    tuple[tuple[str, str], ...] | None, expecting("a list of [higher, lower] pairs of names")
]


class Learner(Settings):
    """How an agent evaluates and learns. Settings that are None take the grammar file's values, or
    else the kernel's defaults.

    A ranking means something only under its own kernel, noise and domain, so no event changes them.
    """

    kernel: str | None = described(
        None,
        "Kernel",
        "How a ranking chooses an output.",
        default="the file's, or `maxent`",
        choices=KERNELS,
        form="Grammar",
        neutral="maxent",
        methods=TOLD,
    )
    noise: ByConstraint | None = described(
        None,
        "Noise",
        "The sd added to each value at each evaluation.",
        default="the kernel's",
        form="Grammar",
        applies=lambda spec: spec.evaluators[-1].kernel.noise or spec.evaluators[-1].noise.any(),
        neutral=0,
        methods=TOLD,
    )
    temperature: Number | None = described(
        None,
        "Temperature",
        "Above 1, MaxEnt's outputs vary more.",
        default="1",
        form="Grammar",
        applies=lambda spec: "maxent" in spec.evaluators[-1].kernel.name,
        neutral=1,
    )
    rule: str | None = described(
        None,
        "Rule",
        "What a learner does when it errs.",
        default="the kernel's",
        choices=RULES,
        form="Learning",
        neutral="jaeger",
        methods=TOLD,
    )
    plasticity: Annotated[Any, or_table(Plasticity, Amount)] = described(
        None,
        "Plasticity",
        "The size of a step: a constant number, or a schedule.",
        default="adaptive",
        table=Plasticity,
        event=True,
        methods=TOLD,
        theory=True,
    )
    constraint_plasticity: ByConstraint | None = described(
        None,
        "Plasticity by constraint",
        "A factor of the plasticity.",
        default="1",
        event=True,
        neutral=1,
        methods="The plasticity was multiplied by {value}.",
    )
    spreading: Amount = described(
        0.0,
        "Spreading",
        "The standard deviation of each update's step, relative to the plasticity.",
        event=True,
        methods="Each step varied with a relative sd of {value}.",
    )
    frozen: tuple[str, ...] = described(
        (),
        "Frozen constraints",
        "Those that nothing moves.",
        event=True,
        methods="The constraints {value} were frozen.",
        force="the frozen constraints",
    )
    domain: str | None = described(
        None,
        "Domain",
        "Whether values may fall below 0.",
        default="the kernel's",
        choices=DOMAINS,
        form="Grammar",
        methods=TOLD,
        theory=True,
    )
    initial: _Start = described(
        None,
        "Initial ranking",
        "A newborn's value for every constraint.",
        default="the kernel's",
        table=Distribution,
        form="Grammar",
        event=True,
        methods=TOLD,
        theory=True,
    )
    founders: _Start = described(
        None,
        "Founders",
        "The ranking of a node's first occupant, in the forms of `initial`. It also speaks as that "
        "node's first elder, in place of the corpus.",
        methods=TOLD,
    )
    inherit: bool = described(
        False,
        "Inherit",
        "Whether a newborn starts from its predecessor's ranking.",
        form="Life cycle",
        applies=lambda spec: spec.generation_count > 1 or spec.lifespan,
        event=True,
        methods=TOLD,
    )
    corpus: Corpus | None = described(
        None,
        "Corpus",
        "Other frequencies than the file's: a tableau file with the same labels, or a table such "
        "as `{pat = {pat = 1, pa = 3}}`. It sets the shares of the outputs of each input it names.",
        event=True,
        theory=True,
    )
    bottleneck: Count | None = described(
        None,
        "Bottleneck",
        "Distinct exchanges in a life, which are met again and again.",
        form="Hearing",
        event=True,
        methods="It met only {value} distinct exchanges, repeatedly.",
        force="the bottleneck",
    )
    prestige: Amount = described(
        1.0,
        "Prestige",
        "Multiplies the step of whoever hears this agent. A token from the corpus counts 1.",
        event=True,
    )
    production_bias: ByConstraint | None = described(
        None,
        "Production bias",
        "Added to the ranking when it speaks to others, and not when it checks what it heard.",
        event=True,
        methods="When it spoke to others, {value} was added to its ranking.",
        neutral=0,
        force="the production bias",
    )
    variant_prestige: dict[str, Amount] | None = described(
        None,
        "Prestige of variants",
        "`{pa = 1.1}`: multiplies its step when it hears this output, from anyone.",
        event=True,
        methods="Its steps were multiplied by {value} when it heard those outputs.",
        force="the prestige of variants",
    )
    momentum: Amount | None = described(
        None,
        "Momentum",
        "It aims beyond its peers, by this times the way from the older of them to the younger.",
        event=True,
        methods="Its step on a peer's token was multiplied by 1 + 2 × {value} × z, where z is the "
        "number of standard deviations by which the speaker was younger than its mean speaker.",
        neutral=0,
        force="momentum",
    )
    recoverability: Share | None = described(
        None,
        "Recoverability",
        "The share of utterances in which it avoids forms that it would take for another input.",
        event=True,
        methods="In the share {value} of its utterances to others, it passed over forms from which "
        "it would itself have understood another input.",
        neutral=0,
        force="recoverability",
    )
    exposure: Share | None = described(
        None,
        "Exposure",
        "The share of rounds in which it hears a token.",
        default="1",
        event=True,
        neutral=1,
        methods="Each of those tokens reached it only with the chance {value}.",
        force="the low exposure",
    )
    listens: Shares | None = described(
        None,
        "Speakers by group",
        "`{north = 0.9, south = 0.1}`: the shares of its speakers, among its neighbours.",
        event=True,
        methods="It heard the groups in the shares {value}, as far as it had neighbours in them.",
        force="the choice of speakers by group",
    )
    listens_to_ages: Shares | None = described(
        None,
        "Speakers by age",
        "The same for its peers, by the names of `ages`.",
        event=True,
        methods="It heard the ages in the shares {value}, as far as it had such peers.",
        force="the choice of speakers by age",
    )
    homophily: Annotated[Amount, Field(le=500)] | None = described(
        None,
        "Homophily",
        "It hears a neighbour exp(−this × d) times as often, if they differ on the share d of "
        "tokens.",
        event=True,
        methods="A neighbour was heard in proportion to exp(−{value} × the total variation "
        "distance between their languages), which was reviewed at least 10 times a generation.",
        neutral=0,
        force="homophily",
    )
    prior: Prior | None = described(
        None,
        "Prior",
        "A pull toward a mean, at every token.",
        table=Prior,
        event=True,
        force="the prior",
    )
    dominance: _Pairs = described(
        None,
        "Fixed ranking",
        "`[higher, lower]` pairs, which each update restores.",
        default="the file's",
    )
    margin: Amount = described(0.0, "Margin", "By which the lower of such a pair stays below.")
    parsing: str | None = described(
        None,
        "Parsing",
        "How hidden structure is guessed.",
        default="`expected`, or `robust` in OT and HG without noise",
        choices=("robust", "expected", "none"),
        form="Learning",
        applies=lambda spec: spec.tableaux.has_hidden_structure,
        neutral="none",
    )
    hearer: str = described(
        "informed",
        "Hearer",
        "Whether a listener is told the input, infers it, or also learns as a hearer.",
        choices=("informed", "inferring", "bidirectional"),
        force="the kind of hearer",
    )

    def defaults(self, tableaux: Tableaux) -> dict[str, Any]:
        """The value in force for each setting that is None."""
        kernel = look_up("kernel", self.kernel or tableaux.learner.get("kernel", "maxent"), KERNELS)
        # A grammar file's ranking means something only under its own kind of kernel.
        same = tableaux.learner.get("kernel") in (kernel.name, kernel.noisy_twin or kernel.name)
        own = {
            k: v
            for k, v in tableaux.learner.items()
            if k in _FROM_FILES and (same or k != "initial")
        }
        if np.min(own.get("initial", 0)) < 0:
            own["domain"] = "free"
        if self.margin and not (self.dominance or own.get("dominance")):
            raise SettingError("margin", "this applies only to 'dominance' pairs")
        rule = look_up("rule", self.rule or kernel.rule, RULES)
        # The weights of a fit say nothing of exponents, and a given plasticity needs no fit.
        start, power, _ = Needs() if kernel.exponential or self.plasticity else needs(tableaux)
        adaptive = {"schedule": "adaptive", "start": start * kernel.plasticity, "power": power}
        parsing = "robust" if kernel.noisy_twin or self.noise == 0 else "expected"
        defaults = {
            "kernel": kernel.name,
            "rule": rule.name,
            "constraint_plasticity": 1.0,
            "dominance": [],
            "plasticity": adaptive if rule.promotes else 1.0,
            "domain": "nonnegative" if tableaux.floor else kernel.domain,
            "initial": [max(kernel.initial, least) for least in tableaux.floor] or kernel.initial,
            "noise": kernel.noise,
            "parsing": parsing if tableaux.has_hidden_structure else "none",
        }
        return {
            key: value for key, value in (defaults | own).items() if getattr(self, key, 0) is None
        }


def choices() -> dict[str, list[str]]:
    """The names that a learner's `kernel`, `rule` and `domain` can take, with any plug-ins.

    Returns
    -------
    dict
        A list of names for each of those three keys.

    Examples
    --------
    >>> otpop.choices()["domain"]
    ['nonnegative', 'free', 'held', 'cancelled']
    """
    return {"kernel": list(KERNELS), "rule": list(RULES), "domain": list(DOMAINS)}
