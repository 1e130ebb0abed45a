"""The `[[groups]]` and `[[ages]]` tables: agents who differ from the rest."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from otpop.errors import SettingError
from otpop.scenario.calendar import Duration
from otpop.scenario.channel import Channel
from otpop.scenario.descriptions import described, descriptions
from otpop.scenario.hearing import Hearing, Inputs
from otpop.scenario.learner import Learner
from otpop.scenario.settings import Number, Share, expecting

#: The name of the agents who belong to no listed group.
OTHERS = "others"
#: The keys of a group that say who is in it.
PLACING = ("name", "share", "nodes", "where", "place", "centrality")
_Attributes = Annotated[
    dict[str, str | int | float] | None, expecting("a table of node attributes' values")
]
Growth = Annotated[Number, Field(gt=-1, le=1000)]
Migration = Annotated[Share | dict[str, Share], expecting("a share, or a table of shares by group")]


class Subpopulation(Learner):
    """Agents who differ in the settings given here: any of `[learner]`, and these three."""

    hearing: Hearing | None = described(None, "Hearing", "Its own shares.", event=True)
    channel: Channel | None = described(None, "Channel", "That of what it hears.", event=True)
    inputs: Inputs | None = described(None, "Inputs", "How often it hears each.", event=True)

    def over(self, learner: Learner) -> Learner:
        """Its own settings as a learner, with those of `learner` where it gives none."""
        own = {key: value for key, value in self.given().items() if key in Learner.model_fields}
        return Learner(**learner.given() | own)


class Age(Subpopulation):
    """A stage of life. Its settings prevail over a group's, and over those of earlier tables."""

    name: str = described(..., "Name", "For `listens_to_ages` and events.", default="required")
    since: Duration = described(0.0, "Since", 'Its first age, such as `0.2` or `"5 years"`.')
    until: Duration | None = described(None, "Until", "The age at which it ends.", default="death")
    groups: list[str] | None = described(None, "Groups", "Those who have it.", default="all")

    @model_validator(mode="after")
    def _keeps_the_grammar(self) -> Self:
        keys = descriptions(Learner)
        for key in self.given().keys() & keys.keys():
            if not keys[key].event or key in ("initial", "inherit"):
                raise SettingError(key, "this cannot change with age; give it to a group")
        return self


class Group(Subpopulation):
    """A part of the graph, and whoever lives there.

    They are the listed `nodes`, or those `where` some attributes have given values, or a `share`
    of those or of all. A share is drawn at random, or has its `place` at the centre or periphery.
    """

    name: str = described(..., "Name", "The remaining agents are `others`.", default="required")
    share: Share | None = described(
        None, "Share", "That share of all agents, or of those that `where` allows.", event=True
    )
    nodes: list[str | int] | None = described(None, "Nodes", "Those of these names.", event=True)
    where: _Attributes = described(
        None,
        "Attributes",
        "`{block = 0}`: the nodes whose attributes have these values. A block model has `block`.",
        event=True,
    )
    place: str = described(
        "random",
        "Place",
        "Where a share lives. Ties are broken at random.",
        choices=("random", "centre", "periphery"),
    )
    centrality: str = described(
        "degree",
        "Centrality",
        "What makes the centre. The degree is the weight with which a node is heard; betweenness "
        "and closeness ignore weights.",
        choices=("degree", "pagerank", "betweenness", "closeness"),
    )
    occupied: Share | None = described(None, "Occupied", "Its own.", event=True)
    growth: Growth | None = described(None, "Growth", "Its own.", event=True)
    migration: Migration | None = described(None, "Migration", "Its own.", event=True)
    arrival: Duration | None = described(
        None,
        "Age of arrival",
        "Its members come from abroad at this age, with the `initial` ranking. Until then their "
        "nodes are vacant.",
    )

    @model_validator(mode="after")
    def _is_placed(self) -> Self:
        if (self.share is None and not self.where) == (self.nodes is None):
            raise SettingError("", "give a group either its 'nodes', or a 'share' or 'where'")
        if self.place != "random" and self.share is None:
            raise SettingError("place", "this applies only to a 'share'")
        if self.centrality != "degree" and self.place == "random":
            raise SettingError("centrality", 'this needs place = "centre" or "periphery"')
        return self
