"""A condition of a batch has the numbers of its own run."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support import eventful_scenario, small_scenario

import otpop

LEXICON = {"words": [("a", "in0", "", 9), ("b", "in0", "out0.1", 1)], "indexed": ["C0"]}
NORMAL = {"distribution": "normal", "mean": 2, "sd": 1}
MEASURES = ["probability", "ranking", "teacher_divergence", "variation_between", "ranking_shift"]
CASES = {
    "learning": (
        small_scenario(replicates=2, learner={"initial": NORMAL, "prior": {"decay": 0.1}}),
        {
            "learner.plasticity": [0.1, 0.2, 0, 0.4],
            "learner.initial.sd": [0.5, 2, 3, 4],
            "learner.prior.decay": [0.1, 0.2, 0.3, 0.4],
            "learner.bottleneck": [2, 3, 4, 5],
        },
    ),
    "evaluation": (
        small_scenario(learner={"kernel": "stochastic-ot"}),
        {"learner.noise": [0.5, 2, 3], "seed": [0, 1, 1]},
    ),
    "hearing": (
        small_scenario(replicates=3, timing="sequential", pairing="edge"),
        {
            "hearing.elders": [0.1, 0.3, 0.7],
            "hearing.peers": [0.7, 0.5, 0.1],
            "channel.slips": [0.1, 0.2, 0.3],
            "learner.variant_prestige": [{"out0.0": 2}] * 3,
        },
    ),
    "shapes": (
        small_scenario(),
        {"network.n": [6, 12, 6], "generations": [2, 3, 2], "network.p": [0.2, 0.5, 0.9]},
    ),
    "blocks": (
        small_scenario(
            network={"graph": "planted_partition", "l": 2, "k": 5, "p_in": 1, "p_out": 0}
        ),
        {"network.k": [4, 6, 4], "network.p_out": [0.2, 0.3, 0.6]},
    ),
    "a lexicon": (small_scenario(lexicon=LEXICON), {"learner.production_bias.C0": [0.5, 2]}),
    "everything": (
        eventful_scenario(),
        {
            "learner.temperature": [0.5, 2, 3],
            "learner.homophily": [2, 9, 30],
            "learner.recoverability": [0.2, 0.4, 0.9],
            "learner.variant_prestige.b": [0.5, 2, 3],
            "groups.new.listens.new": [0.1, 0.5, 0.8],
            "groups.new.listens.others": [0.9, 0.5, 0.2],
            "ages.young.momentum": [0.3, 2, 3],
            "ages.old.exposure": [0.1, 0.2, 0.9],
            "ages.young.channel.slips": [0.3, 0.2, 0.1],
        },
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_condition_has_the_numbers_of_its_own_run(name):
    scenario, settings = CASES[name]
    found, quick = otpop.batch(scenario, settings, MEASURES), otpop.batch(scenario, settings)
    xr.testing.assert_equal(quick.probability, found.probability)
    for position, values in enumerate(zip(*settings.values(), strict=True)):
        expected = otpop.run(scenario.replace(dict(zip(settings, values, strict=True))))
        own = found.isel(condition=position, agent=slice(expected.sizes["agent"]))
        for measure in MEASURES:
            values = own[measure].sel(generation=expected.generation)
            np.testing.assert_allclose(values, expected[measure], rtol=1e-9, atol=1e-12)


def test_a_data_frame_gives_the_settings_and_becomes_coordinates():
    found = otpop.batch(small_scenario(), pd.DataFrame({"learner.plasticity": [0.3, 0, 0.1]}))
    assert found.learner_plasticity.values.tolist() == [0.3, 0, 0.1]
    assert (found.probability[1, 0, :, 3] == 0.5).all()  # with no learning


@pytest.mark.parametrize(
    ("settings", "measures", "message"),
    [
        ({}, "probability", "give some settings"),
        ({"seed": [1, 2], "steps": [1]}, "probability", "one value for every condition"),
        ({"seed": 3}, "probability", "give a list"),
        ({"seed": [1]}, "dominance", "unknown measure"),
        ({"seed": [1]}, "age", "has 'age'"),
        ({"learner.exposure": [0.5, 1.5]}, "probability", r"1\.5}: learner.exposure"),
        ({"learner.momentum": [0, 0.5]}, "probability", "peers of different ages"),
    ],
)
def test_a_mistake_is_named(settings, measures, message):
    with pytest.raises(otpop.OtpopError, match=message):
        otpop.batch(small_scenario(), settings, measures)
