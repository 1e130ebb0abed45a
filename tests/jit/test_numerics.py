import numba
import numpy as np
import pytest
from scipy import stats
from support import Z, shares_agree

from otpop.jit import lanes
from otpop.jit.streams import branch, derive, normal, uniform
from otpop.jit.threads import share_out


def test_branch_is_splitmix64():
    """The first outputs of the reference generator for the seed 1234567."""
    assert derive(1234567, range(3)).tolist() == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


def test_normal_deviates_have_the_right_tails_down_to_one_in_a_million():
    edges = stats.norm.ppf([1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 0.3, 0.5])
    edges = np.concatenate([edges, -edges[-2::-1]])

    @numba.njit
    def histogram(scale):
        counts = np.zeros(len(edges) + 1, np.int64)
        for index in range(50_000_000):
            counts[np.searchsorted(edges, scale * normal(branch(np.uint64(1), index)))] += 1
        return counts

    expected = np.diff([0, *stats.norm.cdf(edges), 1])
    assert shares_agree(histogram(1.0), expected)
    assert not shares_agree(histogram(1.005), expected)


def test_streams_of_neighbouring_seeds_and_agents_are_uncorrelated():
    draws = uniform(derive(np.arange(4)[:, None, None], np.arange(4)[:, None], np.arange(100_000)))
    correlations = np.corrcoef(draws.reshape(16, -1)) - np.eye(16)
    assert np.abs(correlations).max() < Z / np.sqrt(100_000)


def test_decay_is_the_exponential():
    decay = numba.njit(lambda x: lanes.first_lane(lanes.decay(lanes.spread(x))))
    points = np.concatenate([[0, 1e-300], np.geomspace(1e-9, 700, 5000)])
    np.testing.assert_allclose([decay(x) for x in points], np.exp(-points), rtol=1e-13)
    assert decay(709.0) == decay(1e300) == decay(np.inf) == 0


def test_share_out_covers_the_range_once_and_passes_on_errors():
    parts = []
    share_out(lambda start, stop: parts.extend(range(start, stop)), 11, 3)
    assert sorted(parts) == list(range(11))
    with pytest.raises(ZeroDivisionError):
        share_out(lambda start, stop: 1 / (stop - 11), 11, 3)
