import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from otpop.arrays import offsets
from otpop.engine.lottery import lottery


@given(st.lists(st.lists(st.floats(1e-6, 1e3), min_size=1, max_size=12), min_size=1, max_size=4))
def test_each_item_is_drawn_in_proportion_to_its_weight(urns):
    weights, starts = np.concatenate(urns), offsets([len(urn) for urn in urns])
    made = lottery(starts, np.arange(len(weights)), weights)
    keep = made.keep.clip(0, 1) if len(made.keep) else np.ones(len(weights))
    chances = keep.copy()
    np.add.at(chances, made.alias, (1 - keep)[: len(made.alias)])
    expected = np.concatenate([len(urn) * np.array(urn) / sum(urn) for urn in urns])
    np.testing.assert_allclose(chances, expected, atol=1e-12)
