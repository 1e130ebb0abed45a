"""The top-level settings of a scenario, each with its description."""

from os import PathLike
from typing import Annotated, Any

import networkx as nx
from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator

from otpop.errors import OtpopError
from otpop.formats.reader import read_tableaux
from otpop.grammar.tableaux import Tableaux
from otpop.scenario.calendar import Calendar, Duration
from otpop.scenario.channel import Channel
from otpop.scenario.descriptions import TOLD, described
from otpop.scenario.events import Event
from otpop.scenario.groups import Age, Group, Growth, Migration
from otpop.scenario.hearing import Hearing, Inputs
from otpop.scenario.history import History
from otpop.scenario.learner import Learner
from otpop.scenario.lexicon import LexiconSettings
from otpop.scenario.lifespan import Lifespan
from otpop.scenario.network import Network
from otpop.scenario.settings import (
    Count,
    Number,
    Seed,
    Settings,
    Share,
    one_of,
    or_table,
)
from otpop.theory.schedule import needs

_STEPS = 50
MEASURES = ("language", "curves", "cumulativity", "orderings", "theory", "words")
# Curves and the theory are compared with the language, and what is said of that needs its words.
_NEEDED_BY = {"language": ("curves", "theory"), "words": ("language",)}


class Recording(Settings):
    """How many agents' languages are measured. It changes nothing that happens in the run."""

    measures: list[Annotated[str, one_of("measure", MEASURES)]] | None = described(
        None, "Measures", f"Which to record, of {', '.join(MEASURES)}.", default="all"
    )
    sample: Count = described(
        1000, "Sample", "The agents of each replicate whose language is measured in a generation."
    )
    panel: Count | None = described(
        None,
        "Panel",
        "The agents in all who are measured at each step.",
        default="32, or down to 8 where noise makes them costly",
    )
    probed: Count = described(100, "Probed agents", "Those in all whose cumulativity is measured.")
    ordered: Count = described(
        100, "Ordered constraints", "With more constraints than this, no orderings are recorded."
    )
    words: Count = described(
        20_000, "Words", "The entries of a lexicon that are recorded, spread over all frequencies."
    )
    cases: Count = described(30, "Cases", "Pairs of candidates, and probes of each kind.")

    def includes(self, measure: str) -> bool:
        """Whether a measure is recorded: it is asked for, or another that needs it is."""
        asked = MEASURES if self.measures is None else self.measures
        return measure in asked or any(map(self.includes, _NEEDED_BY.get(measure, ())))


def _read_tableaux(value: Any) -> Tableaux:
    if isinstance(value, Tableaux):
        return value
    if isinstance(value, str | PathLike) or hasattr(value, "columns"):
        return read_tableaux(value)
    try:
        if "file" in value:
            return read_tableaux(value["file"], **{k: v for k, v in value.items() if k != "file"})
        return Tableaux(**value)
    except TypeError:
        raise OtpopError("should be the name of a tableau file, or Tableaux") from None


def _as_network(value: Any) -> Any:
    return {"graph": value} if isinstance(value, nx.Graph | str | PathLike) else value


def _usual_utterances(settings: dict[str, Any]) -> int:
    """As many as give the usual number of steps the tokens that these tableaux need."""
    return needs(settings["tableaux"]).tokens // _STEPS if "tableaux" in settings else 1


_Tableaux = Annotated[Tableaux, PlainValidator(_read_tableaux), PlainSerializer(Tableaux.to_dict)]
_Power = Annotated[Number, Field(ge=-10, le=10)]


class ScenarioFields(Settings):
    """The settings as they were given. `ScenarioSettings` adds what follows from them."""

    tableaux: _Tableaux = described(
        ...,
        "Tableaux",
        "A file, a DataFrame, `otpop.Tableaux`, or `{file = …}` with any of `frequencies`, "
        "`rewards` and `sheet`, or with a token table's "
        "`outcome`, `factors`, `count`, `date` and `word`.",
        default="required",
    )
    description: str = described(
        "", "Description", "Shown with the result.", methods=TOLD, theory=True
    )
    seed: Seed = described(
        1, "Seed", "The same seed gives the same run.", form="Life cycle", methods=TOLD, theory=True
    )
    replicates: Count = described(
        1, "Replicates", "Independent runs of the whole population.", methods=TOLD, theory=True
    )
    generations: Count | None = described(
        None,
        "Generations",
        "The length of the run.",
        default="enough for any history; else 10, or 1 if nothing links them",
        form="Life cycle",
        methods=TOLD,
        theory=True,
    )
    steps: Count = described(
        _STEPS,
        "Steps",
        "Measurements in a generation.",
        form="Life cycle",
        methods=TOLD,
        theory=True,
    )
    utterances: Count = described(
        _usual_utterances,
        "Utterances",
        "Tokens that an agent hears in a step.",
        default="3,000, or 8 times that for hard tableaux",
        form="Life cycle",
        methods=TOLD,
        theory=True,
    )
    calendar: Calendar | None = described(
        None,
        "Calendar",
        "With it, results, figures and the summary are in years.",
        table=Calendar,
        methods=TOLD,
        theory=True,
    )
    history: History | None = described(
        None,
        "History",
        "A file or rows of `date`, `input`, `candidate` and `frequency`, to hold a run against.",
        default="that of a dated token table",
        methods=TOLD,
        theory=True,
    )
    lifespan: Annotated[Any, or_table(Lifespan, Duration)] = described(
        None,
        "Lifespan",
        'If generations overlap: their number in a life, `"75 years"`, or a table.',
        table=Lifespan,
        form="Life cycle",
        methods=TOLD,
    )
    cohorts: Count | None = described(
        None,
        "Cohorts",
        "Age groups that are born in turn, in a mean life.",
        default="10, with a lifespan",
        form="Life cycle",
        applies=lambda spec: spec.lifespan,
        neutral=1,
        methods="Births came in {value} evenly spaced cohorts in a mean life.",
    )
    occupied: Share = described(
        1.0,
        "Occupied",
        "The share of each group's nodes, from the first on, at which agents are born.",
        event=True,
        methods="At first, agents were born at only the share {value} of each group's nodes.",
    )
    growth: Growth = described(
        0.0,
        "Growth",
        "That share is multiplied by 1 + this in each generation, up to 1.",
        event=True,
        methods="The share of nodes with births grew by the fraction {value} a generation.",
    )
    migration: Migration = described(
        0.0,
        "Migration",
        "An agent's chance in a generation to change places with another: anywhere, or by a table "
        "of their groups.",
        event=True,
        methods="Agents changed places with others at the rate {value} a generation, and kept "
        "their grammars.",
        force="migration",
    )
    prestige_by: dict[str, _Power] = described(
        {},
        "Prestige by node",
        "`{degree = 1}`: multiplies a speaker's prestige by its degree or numeric attribute, over "
        "the mean, to this power.",
        event=True,
        methods="A speaker's prestige was multiplied by these properties of its node, each over "
        "its mean and to the given power: {value}.",
        force="the prestige of nodes",
    )
    attention_by: dict[str, _Power] = described(
        {},
        "Attention by node",
        "The same for how often it is heard.",
        event=True,
        methods="A speaker was heard in proportion to these properties of its node, each to the "
        "given power: {value}.",
        force="the attention to some nodes",
    )
    timing: str = described(
        "synchronous",
        "Timing",
        "Whether peers speak at once or in turn.",
        choices=("synchronous", "sequential"),
        form="Hearing",
        applies=lambda spec: spec.hearing.peers,
        methods=TOLD,
        theory=True,
    )
    pairing: str = described(
        "listener",
        "Pairing",
        "What is drawn first for an exchange, when peers speak in turn.",
        choices=("listener", "edge", "speaker"),
        methods=TOLD,
        theory=True,
    )
    inputs: Inputs = described(
        "corpus",
        "Inputs",
        'How often each is spoken: as in the `"corpus"`, `"uniform"`, or by a table. The corpus '
        "skips inputs that have no data.",
        event=True,
        methods=TOLD,
        theory=True,
    )
    classes: dict[str, list[str]] = described(
        {},
        "Classes",
        "Names for lists of constraints, to use wherever a learner's setting takes a constraint.",
        methods="The classes of constraints were {value}.",
        theory=True,
    )
    lexicon: LexiconSettings | None = described(
        None,
        "Lexicon",
        "Words that share the tableaux, and have weights of their own.",
        table=LexiconSettings,
        methods=TOLD,
    )
    learner: Learner = described(
        Learner(),
        "Learner",
        "How agents evaluate and learn.",
        table=Learner,
        methods=TOLD,
        theory=True,
    )
    groups: list[Group] = described(
        [], "Groups", "Agents who differ, in any keys of `learner`.", table=Group, methods=TOLD
    )
    ages: list[Age] = described(
        [],
        "Ages",
        "Stages of life that differ, in keys of `learner` that an event may change.",
        table=Age,
        methods=TOLD,
    )
    network: Annotated[Network, BeforeValidator(_as_network)] = described(
        Network(),
        "Network",
        "Who can hear whom. Its other keys are the generator's arguments.",
        table=Network,
        event=True,
        methods=TOLD,
        theory=True,
    )
    hearing: Hearing = described(
        Hearing(elders=1.0),
        "Hearing",
        "The shares of an agent's tokens by source, which add up to 1.",
        default="only elders",
        table=Hearing,
        event=True,
        methods=TOLD,
        theory=True,
    )
    channel: Channel = described(
        Channel(),
        "Channel",
        "What goes wrong between speaker and listener.",
        table=Channel,
        event=True,
        methods=TOLD,
        theory=True,
    )
    events: list[Event] = described(
        [], "Events", "Changes to other settings, each at its time.", table=Event, methods=TOLD
    )
    recording: Recording = described(
        Recording(),
        "Recording",
        "What is measured. It changes nothing that happens in the run.",
        table=Recording,
        methods=TOLD,
        theory=True,
    )
