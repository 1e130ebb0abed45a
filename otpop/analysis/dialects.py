"""How much less agents differ from those whom they hear than from the rest."""

import numpy as np
import xarray as xr

from otpop.arrays import Floats, Ints
from otpop.jit.streams import derive
from otpop.measures.language import survey_for
from otpop.results.snapshots import lives_of, restore, speakers_in
from otpop.scenario.scenario import Scenario

_PAIRS, _DRAWS = 200, 100  # whose languages are compared, and for each where those are sampled


def variation_ratios(result: xr.Dataset, spec: Scenario, replicates: list[int]) -> list[float]:
    """For each of these positions, the variation across its ties over that between all speakers.

    There are none if it has no ties and no elders.
    """
    survey, rng = survey_for(spec, _DRAWS), np.random.default_rng(0)
    weights, last = spec.input_shares()[spec.tableaux.tableau_of], result.generation.values[-1]
    graphs, listeners, speakers, chances = _last_ties(result, spec)

    def languages(replicate: int, generation: int, agents: Ints) -> Floats:
        own = result.isel(replicate=[replicate])
        return survey.languages(speakers_in(own, spec, generation, (0, agents), derive(1, agents)))

    ratios = []
    for replicate in replicates:
        lives = np.isfinite(result.ranking[replicate, -2:, :, 0].values)
        is_own = graphs == replicate * graphs.any()
        if len(ties := np.flatnonzero(is_own & lives[-1, listeners] & lives[-1, speakers])):
            chosen = rng.choice(ties, _PAIRS, p=chances[ties] / chances[ties].sum())
            pairs, generation = (listeners[chosen], speakers[chosen]), last
        elif len(lives) > 1 and lives.all(axis=0).any():  # each hears only its own node's elder
            nodes = rng.choice(np.flatnonzero(lives.all(axis=0)), _PAIRS)
            pairs, generation = (nodes, nodes), result.generation.values[-2]
        else:
            return []
        gaps = languages(replicate, last, pairs[0]) - languages(replicate, generation, pairs[1])
        between = result.variation_between.values[replicate, -1]
        ratios.append(float((gaps**2 @ weights).mean() / 2 / between))
    return ratios


def _last_ties(result: xr.Dataset, spec: Scenario) -> tuple[Ints, Ints, Ints, Floats]:
    """The graph, listener, speaker and weight of each, after the agents' own preferences."""
    last, epochs = result.generation.values[-1], result.edge_epoch.values
    if len(epochs) and any(role.chooses_speakers for role in spec.all_roles):
        lives = lives_of(result, spec)
        restore(lives, result, last)
        ties = lives.mixing.peers.tocoo()
        shares = ties.data / lives.mixing.peers.sum(axis=1)[ties.row]
        return ties.row // spec.size, ties.row % spec.size, ties.col, shares
    begun = epochs < sum(time < last * spec.rounds for time, _ in spec.epochs)
    latest = epochs == epochs[begun].max(initial=0)
    graphs, listeners, speakers, weights = (
        result[f"edge_{name}"].values[latest] for name in ("graph", "listener", "speaker", "weight")
    )
    return graphs, listeners, speakers, weights
