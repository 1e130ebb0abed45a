import numpy as np
import pytest
from support import (
    agrees,
    final_rankings,
    shares_agree,
    sigmoid,
    small_scenario,
    theta,
    two_candidates,
)

import otpop


@pytest.mark.parametrize(
    ("channel", "expected"),
    [
        ({"slips": 0.1}, [0.9, 0.82]),
        ({"mishearing": 0.1}, [0.82, 0.756]),
        ({"confusion": {"out0.0": {"out0.1": 0.2}}}, [0.72, 0.576]),
    ],
)
def test_each_generation_learns_what_comes_through_the_channel(channel, expected):
    scenario = otpop.Scenario(
        tableaux=two_candidates(0.9),
        generations=2,
        steps=1,
        utterances=1000,
        replicates=2000,
        learner={"plasticity": 0.1, "domain": "free"},
        network={"n": 1},
    )
    result = otpop.run(scenario.replace(channel=channel))
    assert agrees(sigmoid(theta(result.ranking))[..., 0], expected)
    assert not agrees(sigmoid(theta(otpop.run(scenario).ranking))[..., 0], expected)
    assert agrees(result.shortfall.sel(generation=1), 0)


def test_a_confusion_can_change_the_input_and_overrides_see_it():
    heard = []

    class Witness(otpop.Speaker):
        def speak(self, input):
            return 0

        def hear(self, token):
            heard.append(token)

    channel = {"slips": 0.2, "confusion": {"out0.0": {"out1.1": 0.5}}}
    final_rankings(
        small_scenario(channel=channel, hearing={"peers": 1}, utterances=20), agent=Witness
    )
    assert shares_agree(np.bincount(heard), [0.4, 0.1, 0.1, 0, 0.4])
