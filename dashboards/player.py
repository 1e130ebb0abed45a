"""A live run, and what the Live page has chosen to see of it."""

import time
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import otpop

_STEPPING = 0.04  # seconds of a frame that may go to steps
_FRAMES = 10  # in a generation, at least
_ROWS = 12  # of an agent's tableau


class Player:
    """The first replicate of a scenario. `looks` carries the choices over from another player."""

    def __init__(self, scenario: otpop.Scenario, looks: "Player | None" = None) -> None:
        self.scenario, self.tableaux = scenario.replace(replicates=1), scenario.tableaux
        self.run = otpop.LiveRun(self.scenario)
        self.model = self.run.model
        self._maps: dict[int, otpop.plots.NetworkMap] = {}
        self.colours = ["probability", "ranking"] + (["group"] if scenario.groups else [])
        self.colours += ["age"] if scenario.lifespan else []
        #: What colours the network, and the positions of a candidate, a constraint and an agent.
        self.colour, self.constraint, self.agent = "probability", 0, 0
        self.row = int(self.run.course().tracked[0])
        if looks and looks.tableaux.violations.shape == self.tableaux.violations.shape:
            self.colour = looks.colour if looks.colour in self.colours else self.colour
            self.row, self.constraint = looks.row, looks.constraint
            self.agent = min(looks.agent, scenario.size - 1)

    @property
    def tableau(self) -> int:
        """The position of the chosen candidate's input."""
        return int(self.tableaux.tableau_of[self.row])

    @property
    def rows(self) -> range:
        """That input's candidates."""
        return range(*self.tableaux.starts[self.tableau : self.tableau + 2])

    @property
    def moment(self) -> tuple["Player", int, int]:
        """What changes with every step."""
        return self, self.model.generation, self.model.elapsed

    @property
    def map(self) -> otpop.plots.NetworkMap:
        """The layout of the present graph."""
        if (graph := id(self.model.mixing.ties)) not in self._maps:
            self._maps = {graph: otpop.plots.NetworkMap(self.model)}
        return self._maps[graph]

    def advance(self, until: float, seconds: float = _STEPPING, hurry: bool = False) -> None:
        """Take the steps of one frame, or all that fit in it, but finish no more generations."""
        deadline = time.monotonic() + seconds
        for _ in range(10**6 if hurry else max(1, self.scenario.steps // _FRAMES)):
            self.run.step()
            if time.monotonic() > deadline or self.run.finished >= until or not self.model.running:
                break

    def network(self) -> Figure:
        """The network in the chosen colours."""
        model, agents, tableaux = self.model, self.map.agents, self.tableaux
        options: dict[str, Any] = {"chosen": self.agent}
        unless_vacant = np.where(model.occupied[0, agents], 1, np.nan)
        if self.colour == "group":
            groups = model.mixing.groups[0, agents] * unless_vacant
            return self.map.figure(groups, "group", kinds=model.group_names, **options)
        if self.colour == "age":
            unit, per_generation = self.scenario.age_unit
            ages = model.ages(agents) * per_generation * unless_vacant
            scale = (0, self.scenario.longest_life / self.scenario.rounds * per_generation)
            return self.map.figure(ages, f"age in {unit}", scale, **options)
        if self.colour == "ranking":
            values = model.state.rankings[agents, self.constraint] * unless_vacant
            return self.map.figure(
                values, f"ranking of {tableaux.constraints[self.constraint]}", **options
            )
        parses = tableaux.form_of[self.rows] == tableaux.form_of[self.row]
        shares = self.run.probabilities(self.tableau, agents) @ parses
        meaning = f"probability of {tableaux.inputs[self.tableau]} → {tableaux.outputs[self.row]}"
        return self.map.figure(shares, meaning, (0, 1), **options)

    def agent_tableau(self) -> dict[str, Any]:
        """The chosen agent's likeliest candidates, under its constraints from the highest down."""
        model, tableaux = self.model, self.tableaux
        if not model.occupied[0, self.agent]:
            about = f"Node {model.mixing.nodes[self.agent]} is vacant."
            return {"caption": about, "header": [], "rows": []}
        ranking = model.state.rankings[self.agent]
        shares = self.run.probabilities(self.tableau, np.array([self.agent]))[0]
        places = np.sort(np.argsort(-shares, kind="stable")[:_ROWS])
        marks = tableaux.violations[self.rows][places]
        order = [k for k in np.argsort(-ranking, kind="stable") if marks[:, k].any()]
        group = model.group_names[model.mixing.groups[0, self.agent]]
        about = f"Node {model.mixing.nodes[self.agent]}"
        about += f", of the group {group}," if self.scenario.groups else ""
        about += f" has heard {model.state.experience[self.agent]:,} tokens."
        about += (
            f" Its {_ROWS} likeliest of {len(shares):,} candidates:" if len(shares) > _ROWS else ""
        )
        return {
            "caption": about,
            "header": ["input", "candidate", "probability"]
            + [f"{tableaux.constraints[k]}\n{ranking[k]:.2f}" for k in order],
            "rows": [
                [
                    tableaux.inputs[self.tableau] if place == places[0] else "",
                    ("☞ " if shares[place] == shares.max() else "")
                    + tableaux.candidates[self.rows[place]],
                    f"{shares[place]:.3f}",
                    *(f"{v:g}" if v else "" for v in row[order]),
                ]
                for place, row in zip(places, marks, strict=True)
            ],
        }
